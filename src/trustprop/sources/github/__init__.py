"""The issues, pull requests and discussions of GitHub repositories."""

GITHUB = "github"
