"""Merging several sources, so that each account, post, act and vote appears once."""
