"""The two promises: released programs keep working, and what a release stored still opens."""
