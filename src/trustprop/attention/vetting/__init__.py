"""Who is this stranger? Facts about one person, and no score."""
