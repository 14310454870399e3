"""Which encoders' indices exist, and which one is live."""
