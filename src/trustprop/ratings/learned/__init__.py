"""The default model of ratings, which learns from the network's own hidden ratings."""
