"""Alerts for a community's manager. Each kind has a file, and yields its most pressing first."""
