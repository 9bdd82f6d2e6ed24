"""The explorer: a file for each page, with its routes and its entry in the menu."""
