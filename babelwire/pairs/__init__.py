"""Texts that belong together: read from files and stories, or mined from the index."""
