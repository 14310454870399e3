"""Servers, tiny models and invented articles that tests share."""
