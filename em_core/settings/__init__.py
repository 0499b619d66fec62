"""The table of settings, their checks, and explicit starts."""
