"""Tables of posts: with parents, in numbered threads, or spread over several files."""
