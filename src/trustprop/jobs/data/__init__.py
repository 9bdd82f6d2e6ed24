"""Fetch, store and describe a community."""
