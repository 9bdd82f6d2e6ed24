"""The tables of accounts, posts and acts, and what a platform declares."""
