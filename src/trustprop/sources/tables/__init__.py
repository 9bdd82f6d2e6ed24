"""Tables of posts or ratings, and the small tables that go with a request."""
