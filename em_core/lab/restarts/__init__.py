"""The Restarts tab."""
