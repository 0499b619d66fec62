"""The dialogs "Label a file" and "Least likely rows"."""
