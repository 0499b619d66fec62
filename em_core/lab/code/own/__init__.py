"""A family of the user's own in the Code tab. The modules in `templates` are texts for the editor."""
