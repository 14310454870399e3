"""From what a reader found to the article log."""
