"""`blend`: a small learned model over many signals."""
