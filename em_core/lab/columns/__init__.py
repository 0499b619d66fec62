"""The family of each column."""
