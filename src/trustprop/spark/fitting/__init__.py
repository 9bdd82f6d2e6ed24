"""The stages that are fitted in several tasks. Each leaves its model in the workspace."""
