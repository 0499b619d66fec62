"""The one loop, and a file for each algorithm."""
