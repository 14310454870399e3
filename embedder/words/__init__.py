"""Words, and how they compare across languages."""
