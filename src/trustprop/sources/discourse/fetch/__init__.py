"""A Discourse forum, through the JSON behind its pages."""
