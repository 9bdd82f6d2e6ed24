"""The history of a git clone."""

GIT = "git"
