"""The dialog "How sure is the fit?"."""
