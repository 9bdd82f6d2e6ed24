"""Downloading communities into files that the readers know."""
