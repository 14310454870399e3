"""The article log, and every rule on what replaces what."""
