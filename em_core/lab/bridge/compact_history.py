"""Many iterations in one reply. With a thousand rows, writing them all as JSON would take a quarter of the time."""

from typing import Any

import numpy as np

from em_core.algorithms.em import MixtureFit
from em_core.algorithms.loop import State
from em_core.data.dataset import Dataset
from em_core.lab.call import snapshot_of
from em_core.lab.protocol import Floats, Snapshot
from em_core.models.mixture import Mixture
from em_core.settings.explicit_start import CHAIN_KEYS


def compact(data: Dataset, states: list[State[Any]]) -> tuple[list[Snapshot | None], Floats]:
    """Snapshots, with None for each that differs from the one before only in its numbers, and a table of those.

    A row is the objective, log-likelihood, gain, and then the parameters in the order of a snapshot.
    web/state/compact-history.js reads it.
    """
    by_column = any(isinstance(it.fit, MixtureFit) and it.fit.family.declared.made_for_table for it in states[:1])
    if by_column:  # The table has no place for ragged parameters.
        return [snapshot_of(data, state) for state in states], np.empty(0)
    plain = [isinstance(state.fit, MixtureFit) and not (state.degenerate or state.events) for state in states]
    omitted = [0 < i < len(states) - 1 and plain[i - 1] and plain[i] for i in range(len(states))]
    snapshots = [
        None if left_out else snapshot_of(data, state) for state, left_out in zip(states, omitted, strict=True)
    ]
    rest = [state for state, left_out in zip(states, omitted, strict=True) if left_out]
    if not rest:
        return snapshots, np.empty(0)
    family, batch = rest[0].fit.family, Mixture.stack([state.fit.mixture for state in rest])
    of_chain = CHAIN_KEYS if data.timeline is not None else ()
    columns = (
        np.array([(state.objective, state.fit.log_likelihood, state.gain) for state in rest]),
        batch.weights,
        *family.describe(batch.components).values(),
        *[batch.noise_weight] * family.model.noise,
        *(np.array([getattr(state.fit.mixture, name) for state in rest]) for name in of_chain),
    )
    return snapshots, np.hstack([column.reshape(len(rest), -1) for column in columns])
