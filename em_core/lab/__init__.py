"""What the page asks of Python: the bridge, and one folder for each feature. Nothing here is public."""
