"""Try it, and show it to others."""
