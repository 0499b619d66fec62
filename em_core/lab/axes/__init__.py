"""The axes of a plot of many columns."""
