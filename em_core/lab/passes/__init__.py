"""The forward pass and the backward pass of a chain's E-step."""
