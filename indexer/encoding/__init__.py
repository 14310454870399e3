"""From the article log to a generation's vectors."""
