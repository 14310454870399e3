"""A user's right or wrong on a hit, and the examples that evaluation and training make of them."""
