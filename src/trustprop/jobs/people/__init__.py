"""Rank people, and say why."""
