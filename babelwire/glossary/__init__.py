"""The glossary as users edit it: singly, or from a table."""
