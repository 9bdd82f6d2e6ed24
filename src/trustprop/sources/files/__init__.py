"""Opening folders, archives and compressed files, and choosing which files in them to read."""
