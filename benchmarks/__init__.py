"""Measurements of the product, each beside a baseline from the same run. See docs/benchmarks.md."""
