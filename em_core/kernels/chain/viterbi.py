"""The likeliest path of a chain, along all lanes at once."""

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.kernels.chain.arithmetic import BestPath
from em_core.kernels.chain.forward_backward import to_log_evidence
from em_core.kernels.chain.lanes import Lanes
from em_core.kernels.chain.sweeps import lane_ends, sweep_forward


def likeliest_path(lanes: Lanes, log_density: Array, initial: Array, transitions: Array) -> Indices:
    """Find the Viterbi path (T,) of one chain, from `log_density` (K, T)."""
    k = len(initial)
    arithmetic = BestPath(transitions[None])
    evidence = lanes.laid_out(log_density[None])
    to_log_evidence(lanes, evidence, initial[None])
    evidence = evidence.reshape(1, k, lanes.length, lanes.width)
    best = sweep_forward(arithmetic, lanes.breaks, evidence, lane_ends(arithmetic, lanes, evidence)[0])[0][0]
    del evidence

    # A linked lane's last state depends on the next lane. So it is traced back from each state that it could end in.
    each_lane = np.arange(lanes.width)
    endings = np.tile(np.arange(k)[:, None], lanes.width) if lanes.linked else best[:, -1].argmax(axis=0)[None]
    paths = np.empty((len(endings), lanes.length, lanes.width), dtype=np.int16)
    states = endings
    for step in reversed(range(lanes.length)):
        paths[:, step] = states
        ways = best[:, step].T + arithmetic.forwards[0][states]
        states = ways.argmax(axis=-1)
        if (breaks := lanes.breaks[step]) is not None:
            states[:, breaks] = best[:, step, breaks].argmax(axis=0)

    chosen = _linked_endings(states, int(best[:, -1, -1].argmax())) if lanes.linked else 0
    return paths[chosen, :, each_lane].T.ravel()[lanes.cells].astype(np.intp)


def _linked_endings(origins: Indices, last: int) -> Indices:
    """Choose each lane's last state. `origins` (K, width) has the state before each lane, for each that it ends in."""
    endings = [last]
    for origin in origins.T[:0:-1].tolist():
        endings.append(origin[endings[-1]])
    return np.array(endings[::-1], dtype=np.intp)
