"""A chain's recursions without a loop over all its steps. A mixture imports none of this.

`lanes` cuts the steps into stretches that lie side by side, and `sweeps` runs along all of them at once in any
`arithmetic`. `forward_backward` and `viterbi` are made of sweeps, and `kernel` gives their sums to EM.
"""
