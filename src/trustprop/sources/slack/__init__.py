"""The export of a Slack workspace."""

SLACK = "slack"
ARCHIVES = "https://slack.com/archives/"
