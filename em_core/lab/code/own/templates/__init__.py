"""What the editor begins with. Each file is shown whole, so it is written for a learner, and has no types."""
