"""The JSON of a Discourse forum."""

DISCOURSE = "discourse"

DIGEST_FOOTER = "Made by trustprop."
"""How our own post ends, in italics. It is a bot's, even under a person's key."""
