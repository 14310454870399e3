"""Orders candidates. It never reads the store."""
