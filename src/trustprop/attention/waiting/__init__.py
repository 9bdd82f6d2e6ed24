"""What waits for the community: which messages ask, which replies answer, and whose turn it is."""
