"""The explorer, its HTTP API, the members' server and the one-file report."""
