"""The two papers' methods, exact and under their own names."""
