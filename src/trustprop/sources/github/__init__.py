"""The issues, pull requests and discussions of GitHub repositories."""

GITHUB = "github"

DIGEST_MARKER = "<!-- trustprop digest -->"
"""How our own comment starts. It is a bot's, even under a person's token."""
