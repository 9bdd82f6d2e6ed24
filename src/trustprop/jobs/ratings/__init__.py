"""Predict ratings."""
