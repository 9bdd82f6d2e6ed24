"""The JSON of a Discourse forum."""
