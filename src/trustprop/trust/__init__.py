"""The default ranking of posts, routing, and the table of methods. Start at `answers.py`."""
