"""The best of many starts."""
