"""From a story as it was sent to its language and sentences."""
