"""The word index, and the equivalents that come from the archive and its users."""
