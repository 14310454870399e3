"""One search, from its options to a page of hits."""
