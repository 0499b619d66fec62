"""The tab "Choose k"."""
