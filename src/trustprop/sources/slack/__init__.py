"""The export of a Slack workspace."""

SLACK = "slack"
