"""Elasticsearch mappings, as JSON."""
