"""Jobs that fetch, store and describe a community."""
