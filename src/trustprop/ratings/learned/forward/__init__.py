"""The default model on dated ratings: each one is learnt from what was known before it."""
