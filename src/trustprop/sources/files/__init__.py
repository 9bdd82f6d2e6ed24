"""Folders, archives and compressed files: opening them, and telling which files count."""
