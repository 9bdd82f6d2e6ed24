"""Jobs that say what needs doing."""
