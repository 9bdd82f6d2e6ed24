"""The view for members, whose ratings of each other are confidential."""
