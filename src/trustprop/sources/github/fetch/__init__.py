"""A GitHub repository, in the layout of python-github-backup."""
