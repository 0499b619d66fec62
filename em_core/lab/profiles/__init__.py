"""The dialog "Cluster profiles"."""
