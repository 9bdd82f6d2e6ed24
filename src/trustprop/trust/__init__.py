"""The default ranking. `method.py` shows the whole of it."""
