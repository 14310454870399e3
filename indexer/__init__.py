"""Feeds to articles to vectors to a store."""
