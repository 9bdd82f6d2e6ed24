"""Stack Exchange dumps, and their download from the Internet Archive."""
