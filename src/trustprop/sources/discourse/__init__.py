"""The JSON of a Discourse forum."""

DISCOURSE = "discourse"
