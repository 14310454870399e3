"""Training on the user's pairs and archive."""
