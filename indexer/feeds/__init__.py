"""Readers: bytes from a file, a folder or a URL to articles."""
