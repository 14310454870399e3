"""The numbers and lists that a desk reports: count and export."""
