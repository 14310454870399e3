"""A word's counterparts in other languages, and where they come from."""
