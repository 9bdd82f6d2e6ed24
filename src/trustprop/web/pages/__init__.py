"""What each page of the explorer says: a function from a community and a view to a `Page`."""
