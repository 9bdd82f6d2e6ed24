"""Accounts, posts and acts, and the rules that merge, clean and number them."""
