"""Routing: finding the people who should answer a new question."""
