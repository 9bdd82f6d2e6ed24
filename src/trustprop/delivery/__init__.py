"""Sending a digest to the services where a community works."""
