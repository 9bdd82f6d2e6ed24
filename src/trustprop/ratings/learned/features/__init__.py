"""What the known ratings say about a pair, as columns to learn from."""
