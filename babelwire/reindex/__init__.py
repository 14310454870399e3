"""Changing the encoder: build, judge, switch, and go back."""
