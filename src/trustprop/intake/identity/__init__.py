"""Which person stands behind an account, and how someone is erased."""
