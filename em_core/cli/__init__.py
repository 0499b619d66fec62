"""The `em-lab` command and its local server. Never sent to the browser."""
