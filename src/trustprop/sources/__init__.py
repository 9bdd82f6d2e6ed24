"""Users' files as records. Each platform is a folder here, listed in `platforms.PLATFORMS`."""
