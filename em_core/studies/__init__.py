"""What is learnt from many fits, or by holding a fit against the truth: the census, choosing k, the bootstrap."""
