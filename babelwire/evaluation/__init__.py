"""Measures rerankers side by side."""
