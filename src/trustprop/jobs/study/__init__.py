"""Study the methods."""
