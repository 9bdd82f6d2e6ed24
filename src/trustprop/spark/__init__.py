"""The same build on a cluster. These modules decide where rows go; the rules are the local ones."""
