"""A photograph, redrawn from the colours of a fit."""
