"""Jobs that predict ratings."""
