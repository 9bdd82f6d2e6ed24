"""Find what needs doing."""
