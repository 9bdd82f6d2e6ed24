"""Each folder's people, and CODEOWNERS files."""
