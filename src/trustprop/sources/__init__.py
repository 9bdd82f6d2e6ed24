"""Users' files as records. Each source is a folder here, listed in `reading.SOURCES`."""
