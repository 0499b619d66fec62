"""The site builder. It is used from a clone and while a wheel is built, and is never installed."""
