"""Equivalents of names, learned from articles that tell one story in two languages."""
