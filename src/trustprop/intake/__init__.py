"""From what the readers found to a dataset: merge, keep what is public, erase, and clean."""
