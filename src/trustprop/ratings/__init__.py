"""The defaults for ratings: standing over time, and the learned model."""
