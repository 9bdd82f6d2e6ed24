"""Sources cut into pieces, which executors read side by side."""
