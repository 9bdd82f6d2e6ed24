"""A new question, to the people who should answer it."""
