"""All that is doubtful about a state."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import EM, MixtureFit
from em_core.algorithms.loop import State
from em_core.data.arrays import Array, Mask
from em_core.data.checks import column_name
from em_core.data.dataset import Dataset
from em_core.data.inspection import common_value
from em_core.data.scores import normalize
from em_core.families.degeneracy import Degeneracy, doubtful
from em_core.messages import Message
from em_core.models.mixture import Mixture
from em_core.models.widening import widening_notes
from em_core.settings.checked import Settings
from em_core.settings.options import HOLDING_REMEDIES, PENALISING_REMEDIES


def notes_on(algorithm: Clustering[Any], state: State[Any]) -> Iterator[Message]:
    """Those on the settings, then on the data, then on the fit."""
    data, settings = algorithm.data, algorithm.settings
    yield from (*settings.notes, *data.notes)
    yield from (_fault_note(algorithm, fault, state) for fault in state.degenerate)
    yield from _common_values(data, state.degenerate)
    if unidentified := why_unidentified(algorithm):
        yield unidentified
    if isinstance(algorithm, EM) and not settings.traits.variational:
        yield from _mixture_notes(algorithm, state)
    if state.reseeds and not settings.is_mixture:
        yield Message("fit.relocated", times=state.reseeds)
    if state.status == "max_iter" and state.iteration and settings.tol > 0:
        yield Message("fit.not_converged", iterations=state.iteration)
    if settings.remedy == "ridge" and (state.gain or 0.0) < -1e-9 * data.total:
        yield Message("fit.ridge_fell")
    yield from algorithm.notes(state)
    if settings.standardize:
        yield Message("fit.standardised")


def why_unidentified(algorithm: Clustering[Any]) -> Message | None:
    """Say so if the model has more parameters than any number of such rows could determine."""
    if not isinstance(algorithm, EM):
        return None
    settings = algorithm.settings
    free_weights = 0 if settings.fix_weights else settings.k - 1 + settings.noise
    varying = int((algorithm.data.high > algorithm.data.low).sum())  # A constant column says nothing.
    return settings.family.unidentified(settings.k, free_weights, varying)


def _common_values(data: Dataset, faults: Sequence[Degeneracy]) -> Iterator[Message]:
    """Name each value that many rows have in a column, and that a component has collapsed onto."""
    found = (common_value(data, fault.rows) for fault in faults)
    for column, value, share in dict.fromkeys(filter(None, found)):
        yield Message("fit.common_value", column=column_name(column, data.names), value=value, share=min(share, 0.99))


def is_held(settings: Settings, state: State[Any]) -> bool:
    """Whether the remedy is what keeps the state's thin components from vanishing."""
    return state.status != "collapsed" and settings.remedy in HOLDING_REMEDIES


def doubts(em: EM, mixture: Mixture) -> list[int]:
    """The components that may be accidents of a few rows, where covariances are free to be so."""
    settings, components = em.settings, mixture.components
    if settings.fix_covariances or settings.fix_weights or settings.remedy == "prior":
        return []
    if settings.traits.variational or not settings.family.width_name:
        return []
    return doubtful(mixture.weights, em.family.moments(components), _support(em, mixture), settings.structure)


def _mixture_notes(em: EM, state: State[MixtureFit]) -> Iterator[Message]:
    faulty, mixture = {fault.component for fault in state.degenerate}, state.fit.mixture
    if recovered := [component for component in state.floored if component not in faulty]:
        yield Message("fit.recovered", components=recovered)
    if state.reseeds:
        yield Message("fit.reseeded", times=state.reseeds, spent=state.reseeds >= em.remedy.reseeds)
    if state.status in ("converged", "max_iter") and not faulty:
        for component in doubts(em, mixture):
            yield Message("fit.doubtful", component=component, rows=float(_support(em, mixture)[component]))
    if state.status != "running":
        yield from em.family.notes(mixture.components)
    if state.status in ("converged", "max_iter") and not faulty:
        yield from _unseen(em, mixture)
        can_widen = em.settings.family.has_covariances and not em.settings.fix_covariances
        if state.iteration and em.settings.remedy in PENALISING_REMEDIES and can_widen:
            rows = em.kernel.expect(mixture)
            yield from widening_notes(
                em.family, mixture.components, rows.components, rows.counts, Message("fit.weaker_prior")
            )
    if state.status == "converged" and (pair := em.family.twins(mixture.components)):
        yield Message("fit.twins", components=pair)


def _unseen(em: EM, mixture: Mixture) -> Iterator[Message]:
    """Where a component's rows all lack a column, the likelihood is the same whatever its mean is there."""
    if (gaps := (data := em.data).gaps) is None:
        return
    seen = _shared_out(em, mixture, ~gaps.T)
    for component in np.flatnonzero((lacking := (seen < 0.5) & gaps.any(axis=1)).any(axis=1)).tolist():
        columns = [column_name(column, data.names) for column in np.flatnonzero(lacking[component]).tolist()]
        yield Message("fit.unseen", component=component, columns=columns)


def _support(em: EM, mixture: Mixture) -> Array:
    """How many rows each component rests on. A few rows can line up by chance, whatever weight they are given."""
    data = em.data
    by_weight = mixture.weights * (data.total / data.one_row)
    if data.copies is None:
        return by_weight
    # A collapsed mixture has no responsibilities, and then `fmin` goes by weight.
    with np.errstate(invalid="ignore"):
        result: Array = np.fmin(by_weight, _shared_out(em, mixture, data.copies))
    return result


def _shared_out(em: EM, mixture: Mixture, values: "Array | Mask") -> Array:
    """For each component, the sum of the rows' `values` (N, ...) times its responsibilities."""
    totals = np.zeros((len(mixture.weights), *values.shape[1:]))
    for rows, block in em.kernel.log_joint(em.data.observed, mixture):
        normalize(block)
        totals += block[: len(totals)] @ values[rows]
    return totals


def _fault_note(algorithm: Clustering[Any], fault: Degeneracy, state: State[Any]) -> Message:
    settings, collapsed = algorithm.settings, state.status == "collapsed"
    if fault.kind == "empty":
        return Message("fit.empty", group=settings.traits.group, component=fault.component)
    shape = Message(f"fit.{'point' if fault.kind == 'point' else 'line' if algorithm.data.d == 2 else 'flat'}")
    place = Message("fit.place", shape=shape, count=len(fault.rows), rows=fault.rows)
    if is_held(settings, state):
        return Message("fit.held", component=fault.component, remedy=settings.remedy, place=place)
    return Message("fit.collapsed", component=fault.component, place=place, ended=collapsed)
