"""Spark itself: the session, tasks and shuffles, and the folder that they share."""
