"""The search engines. Only this package knows their dialects."""
