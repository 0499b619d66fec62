"""Contact sheets of every tab, dialog and article figure: `python build.py screenshots`."""
