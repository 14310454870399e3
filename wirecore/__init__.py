"""What every other package shares: articles, errors and settings."""
