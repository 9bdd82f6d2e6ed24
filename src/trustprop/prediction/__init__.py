"""What all models of ratings share, and the simplest of them."""
