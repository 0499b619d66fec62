"""All that is doubtful about a state."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import EM, MixtureFit
from em_core.algorithms.loop import State
from em_core.data.arrays import Array, Mask
from em_core.data.checks import column_name
from em_core.data.dataset import Dataset
from em_core.data.scores import normalize
from em_core.families import bind
from em_core.families.degeneracy import Degeneracy
from em_core.messages import Message, Template
from em_core.models.mixture import Mixture
from em_core.models.widening import notes_on_added_rows, widening_notes
from em_core.results.skew import skew_notes
from em_core.settings.checked import Settings
from em_core.settings.options import HOLDING_REMEDIES, PENALISING_REMEDIES

COMPONENT_EMPTY = Template(
    "{group:capital} {component:component} is empty: it is responsible for no row. Try another start, or a lower k."
)
STATE_NEVER_VISITED = Template(
    "State {state:component} is never visited: it is responsible for no row. Try another start, or a lower k."
)
COMPONENT_HELD = Template(
    "Component {component:component} is held up by the {remedy}, at whose scale it sits on {place}. The likelihood "
    "depends on the strength, so do not compare it with others. If that is a real, tight cluster, lower the strength."
)
COMPONENT_COLLAPSED = Template(
    "Component {component:component} collapsed onto {place}. There the likelihood grows without "
    "bound.{ended:if  The parameters shown are the last finite ones.|} Try a wider start, a lower k or the remedy "
    '"prior".'
)
PLACE_OF_COLLAPSE = Template("{shape}, {count:plural row} in all: {rows:rows}")
ONE_POINT = Template("one point")
A_LONE_VALUE = Template("{value:.10g}, its only value beside the spike in {column}")
A_LINE = Template("a line")
A_CURVE = Template("a curve")
A_LINE_OR_PLANE = Template("a line or plane")
RECOVERED_FROM_FLOOR = Template(
    "The floor held up component {components:and component} on the way, but no longer does."
)
COMPONENT_RESEEDED = Template(
    "A collapsed component was reseeded {times:plural time}, which can lower the "
    "objective.{spent:if  That is the limit: they keep collapsing.|}"
)
CENTRE_RELOCATED = Template("A centre with no rows was moved to the row that was fitted worst, {times:plural time}.")
COMPONENT_DOUBTFUL = Template(
    "Component {component:component} rests on the weight of only {rows:.1f} rows, and may be an accident of this "
    'sample. Try a lower k, or the remedy "prior".'
)
TRY_WEAKER_PRIOR = Template(
    'Its scale is that of all the data, gaps included. Lower `strength`, or use the remedy "floor".'
)
TRY_FEWER_ADDED_ROWS = Template(
    "It adds rows that are spread like all the data. Lower `strength`, or leave `remedy` out."
)
TWIN_COMPONENTS = Template(
    "Components {components:and component} are practically the same, so this is a fit with fewer components. "
    "Try a lower k, or another start."
)
COLUMNS_UNSEEN = Template(
    "The rows of component {component:component} have no value in {columns:and}. "
    "Its mean and spread there, and the values that it fills in, are arbitrary."
)
COMMON_VALUE = Template(
    "In {column}, {share:.0%} of the rows have the one value {value:.10g}, and a component collapses onto it. "
    "Leave that column out, or fit the rows with {value:.10g} and the other rows separately.{offer}"
)
OFFER_SPIKE = Template(' To model that value apart from the column\'s others, set its `family` to "{spelling}".')
NOT_CONVERGED = Template("The run had not converged after {iterations:plural iteration}. Raise `max_iter` to go on.")
RIDGE_FELL = Template("The objective fell in the last iteration. A ridge can do that; a floor or a prior cannot.")
COLUMNS_STANDARDISED = Template(
    "Columns were standardised. Means and covariances are in the original units, distances are not."
)


def notes_on(algorithm: Clustering[Any], state: State[Any]) -> Iterator[Message]:
    """Those on the settings, then on the data, then on the fit."""
    data, settings = algorithm.data, algorithm.settings
    yield from (*settings.notes, *data.notes)
    yield from (_fault_note(algorithm, fault, state) for fault in state.degenerate)
    yield from _common_values(data, settings, state.degenerate)
    if unidentified := why_unidentified(algorithm):
        yield unidentified
    if isinstance(algorithm, EM) and not settings.traits.variational:
        yield from _mixture_notes(algorithm, state)
    if state.reseeds and not settings.is_mixture:
        yield Message(CENTRE_RELOCATED, times=state.reseeds)
    if state.status == "max_iter" and state.iteration and settings.tol > 0:
        yield Message(NOT_CONVERGED, iterations=state.iteration)
    if settings.remedy == "ridge" and (state.gain or 0.0) < -1e-9 * data.total:
        yield Message(RIDGE_FELL)
    yield from algorithm.notes(state)
    if settings.standardize:
        yield Message(COLUMNS_STANDARDISED)


def why_unidentified(algorithm: Clustering[Any]) -> Message | None:
    """Say so if the model has more parameters than any number of such rows could determine."""
    return algorithm.unidentified() if isinstance(algorithm, EM) else None


def _common_values(data: Dataset, settings: Settings, faults: Sequence[Degeneracy]) -> Iterator[Message]:
    """Name each value that many rows have in a column, and that a component has collapsed onto."""
    if not faults:
        return
    from em_core.results.spikes import spikes_under  # The page's first step does without this.

    for column, value, share, hurdle in spikes_under(data, settings, faults):
        offer = Message(OFFER_SPIKE, spelling=hurdle) if hurdle else ""
        name = column_name(column, data.names)
        yield Message(COMMON_VALUE, column=name, value=value, share=min(share, 0.99), offer=offer)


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
    found = em.family.doubtful(mixture.weights, components, _support(em, mixture))
    return [component for component in found if not (settings.held.widths | settings.held.weights)[component]]


def _mixture_notes(em: EM, state: State[MixtureFit]) -> Iterator[Message]:
    faulty, mixture = {fault.component for fault in state.degenerate}, state.fit.mixture
    if recovered := [component for component in state.floored if component not in faulty]:
        yield Message(RECOVERED_FROM_FLOOR, components=recovered)
    if state.reseeds:
        yield Message(COMPONENT_RESEEDED, times=state.reseeds, spent=state.reseeds >= em.remedy.reseeds)
    if state.status in ("converged", "max_iter") and not faulty:
        for component in doubts(em, mixture):
            yield Message(COMPONENT_DOUBTFUL, component=component, rows=float(_support(em, mixture)[component]))
    if state.status != "running":
        yield from em.family.notes(mixture.components)
    if state.status in ("converged", "max_iter") and not faulty:
        yield from _unseen(em, mixture)
        if state.iteration and em.settings.remedy in PENALISING_REMEDIES and not em.settings.held.parameters:
            yield from _widened(em, mixture)
    if state.status in ("converged", "max_iter") and state.iteration and not em.settings.is_chain:
        yield from skew_notes(em, mixture)
    if state.status == "converged" and (pair := em.family.twins(mixture.components)):
        yield Message(TWIN_COMPONENTS, components=pair)


def _widened(em: EM, mixture: Mixture) -> Iterator[Message]:
    """Name the components whose width is more the prior's than their rows'."""
    data, settings, components = em.data, em.settings, mixture.components
    if settings.family.has_covariances:
        rows = em.kernel.expect(mixture)
        yield from widening_notes(em.family, components, rows.components, rows.counts, Message(TRY_WEAKER_PRIOR))
        return
    shares = np.empty((settings.k, data.n))
    for places, block in em.kernel.own_scores(mixture):
        normalize(block)
        shares[:, places] = block[: settings.k] * data.row_weights[places]
    unpenalised = bind(data, replace(settings, remedy="none"))
    yield from notes_on_added_rows(unpenalised, components, shares, Message(TRY_FEWER_ADDED_ROWS))


def _unseen(em: EM, mixture: Mixture) -> Iterator[Message]:
    """Where a component's rows all lack a column, the likelihood is the same whatever its mean is there."""
    if (gaps := (data := em.data).gaps) is None:
        return
    seen = _shared_out(em, mixture, ~gaps.T)
    for component in np.flatnonzero((lacking := (seen < 0.5) & gaps.any(axis=1)).any(axis=1)).tolist():
        columns = [column_name(column, data.names) for column in np.flatnonzero(lacking[component]).tolist()]
        yield Message(COLUMNS_UNSEEN, component=component, columns=columns)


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
    for rows, block in em.kernel.own_scores(mixture):
        normalize(block)
        totals += block[: len(totals)] @ values[rows]
    return totals


def _place_of_collapse(data: Dataset, settings: Settings, fault: Degeneracy) -> Message:
    if settings.family.made_for_table:
        from em_core.results.spikes import lone_value

        if found := lone_value(data, settings, fault):
            column, value, rows = found
            shape = Message(A_LONE_VALUE, value=value, column=column_name(column, data.names))
            return Message(PLACE_OF_COLLAPSE, shape=shape, count=len(rows), rows=rows)
    flat = A_CURVE if settings.family.has_curves else A_LINE if data.d == 2 else A_LINE_OR_PLANE
    shape = Message(ONE_POINT if fault.kind == "point" else flat)
    return Message(PLACE_OF_COLLAPSE, shape=shape, count=len(fault.rows), rows=fault.rows)


def _fault_note(algorithm: Clustering[Any], fault: Degeneracy, state: State[Any]) -> Message:
    settings, collapsed = algorithm.settings, state.status == "collapsed"
    if fault.kind == "empty" and settings.is_chain:
        return Message(STATE_NEVER_VISITED, state=fault.component)
    if fault.kind == "empty":
        return Message(COMPONENT_EMPTY, group=settings.traits.group, component=fault.component)
    place = _place_of_collapse(algorithm.data, settings, fault)
    if is_held(settings, state):
        return Message(COMPONENT_HELD, component=fault.component, remedy=settings.remedy, place=place)
    return Message(COMPONENT_COLLAPSED, component=fault.component, place=place, ended=collapsed)
