"""Sentence and Word Mover's Distance."""
