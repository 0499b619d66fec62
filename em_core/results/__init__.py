"""What a run amounts to: its summary, its notes and its predictions."""
