"""Networks in the formats of graph tools and collections."""
