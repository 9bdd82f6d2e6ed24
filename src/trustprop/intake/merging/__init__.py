"""Several sources as one, with each account, post, act and vote once."""
