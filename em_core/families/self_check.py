"""Try a user's own family on the data before any fit, so that a mistake in it gets an error and not a wrong answer."""

import numpy as np

from em_core.data.arrays import Array
from em_core.data.dataset import spaced_rows
from em_core.data.inspection import constant_columns
from em_core.families.climbing import IMPOSSIBLE, Coordinates
from em_core.families.covariance import Variances
from em_core.families.density import BoundDensity
from em_core.families.family import Entries
from em_core.families.guessing import guesses
from em_core.families.moments import Moments
from em_core.families.parameters import NamedArrays
from em_core.messages import InputError, Template, refusal

TOTAL_SLACK = 0.05
"""How far from 1 the numerical integral of a density may be."""
LARGEST_MASS = 0.02
"""A density with a greater share of its total at one point of the grid is too sharp to be added up on it."""
MOST_COUNTS = 200_000
PLANE_KNOTS, PLANE_REACH = 141, 7.0
"""The grid in two columns: its knots a side, and the inverse sinh of how many deviations it reaches."""
NUDGE = 0.3
LEAPS = (-1e6, 1e6)
"""Moves that take an edge of any density past the data."""

NO_POSSIBLE_ROW = Template(
    'log_density of the family "{family}" is NaN or infinite at every row, for parameters such as {entries}. '
    "Check the formula, and the roles of the parameters."
)
NO_EFFECT = Template(
    'log_density of the family "{family}" does not change with its parameter "{name}". Use it, or leave it out.'
)
ONLY_MOVES_EDGES = Template(
    'log_density of the family "{family}" is flat in its parameter "{name}" until it jumps to a density of 0, as a '
    "uniform one is. There is no slope to climb. Give the family a method maximize, or give the density soft edges."
)
WRONG_TOTAL = Template(
    'The density of the family "{family}" adds up to {total:.3g} and not to 1, for {entries}. '
    "A term is probably missing, such as a constant or the logarithm of a scale. For whole numbers, set "
    'support = "counts". If it is a density on some other set, set checks_total = False.'
)
MAXIMIZE_FALLS = Template(
    'maximize of the family "{family}" returned parameters that are less likely than those that it was given. '
    "Check that it uses the weights, or leave it out, and the library will climb by itself."
)


def check_own_family(family: BoundDensity) -> None:
    """Raise InputError for the first mistake that shows."""
    data, name = family.data, family.declared.name
    rows = spaced_rows(data.x).T
    with np.errstate(all="ignore"):
        suggested = list(guesses(family.declared.parameters, data.mean, data.variance))
        if family.declared.has_curves:
            suggested = [family.from_moments(Moments(data.mean[None], Variances(data.variance[None])))[0].as_dict()]
            family.moments_given(rows, NamedArrays.stack([NamedArrays(**suggested[0])]), np.zeros(len(rows), np.intp))
        entries = max(suggested, key=lambda it: family.evaluate(rows, it).sum())
        if (family.evaluate(rows, entries) <= IMPOSSIBLE).all():
            raise refusal(NO_POSSIBLE_ROW, family=name, entries=_shown(entries))
        # Two parameters can hide a mistake where they are 0 or 1, as the guesses are, so all are moved a little.
        coordinates = Coordinates(family.declared.parameters, entries, float(data.spread.min()))
        # The steps differ, since only the differences among some numbers count, as among those of a softmax.
        moved = coordinates.at(NUDGE * np.linspace(1, 0.5, coordinates.size))
        at_moved = family.evaluate(rows, moved)
        for parameter in entries:
            others = {**moved, parameter: entries[parameter]}
            if (at_moved > IMPOSSIBLE).any() and np.array_equal(family.evaluate(rows, others), at_moved):
                _check_flat_parameter(family, rows, moved, parameter)
        if family.declared.checks_total and (
            data.d == 1 or family.has_independent_columns or family.declared.has_curves
        ):
            _check_total(family, entries)
            _check_total(family, moved)
        elif family.declared.checks_total and data.d == 2 and family.declared.support == "real":
            _check_total_of_plane(family, entries)
            _check_total_of_plane(family, moved)
        _check_maximize(family, rows, entries)


def _check_flat_parameter(family: BoundDensity, rows: Array, entries: Entries, parameter: str) -> None:
    """Refuse a parameter that changes nothing nearby, unless it moves an edge and the family's own M-step fits it."""
    declared, name = family.declared.parameters[parameter], family.declared.name
    possible = family.evaluate(rows, entries) > IMPOSSIBLE
    far = [np.clip(entries[parameter] + leap * family.data.spread.max(), declared.low, declared.high) for leap in LEAPS]
    if all(np.array_equal(family.evaluate(rows, {**entries, parameter: it}) > IMPOSSIBLE, possible) for it in far):
        raise refusal(NO_EFFECT, family=name, name=parameter)
    if family.own_maximum(rows, np.full(len(rows), 1 / len(rows)), entries) is None:
        raise refusal(ONLY_MOVES_EDGES, family=name, name=parameter)


def _check_total(family: BoundDensity, entries: Entries) -> None:
    """Add up the density of the first column, or of the response at the first row's predictors.

    One that does not die away, such as that of an angle, is let pass.
    """
    column = family.data.d - 1 if family.declared.has_curves else 0
    if family.data.d > 1 and not column:
        entries = {name: values[:1] for name, values in entries.items()}
    values, widths = _grid(family, column)
    rows = np.column_stack([np.tile(family.data.x[:column, 0], (len(values), 1)), values])
    try:
        masses = np.exp(family.evaluate(rows, entries)) * widths
    except InputError:  # It was not written for values far beyond the data.
        return
    total, tenth = float(masses.sum()), len(masses) // 10
    is_resolved = family.declared.discrete or masses.max() < LARGEST_MASS * total
    if abs(total - 1) > TOTAL_SLACK and is_resolved and masses[-tenth:].sum() < 1e-3 * total:
        raise refusal(WRONG_TOTAL, family=family.declared.name, total=total, entries=_shown(entries))


def _check_total_of_plane(family: BoundDensity, entries: Entries) -> None:
    """Add up a density of two columns that depend on each other. The sum counts only if a coarser grid agrees."""
    steps = np.linspace(-PLANE_REACH, PLANE_REACH, PLANE_KNOTS)
    axes = family.data.mean[:, None] + np.outer(np.sqrt(family.data.variance), np.sinh(steps))
    rows = np.column_stack([np.repeat(axes[0], PLANE_KNOTS), np.tile(axes[1], PLANE_KNOTS)])
    try:
        densities = np.exp(family.evaluate(rows, entries)).reshape(PLANE_KNOTS, PLANE_KNOTS)
    except InputError:  # It was not written for values far beyond the data.
        return
    masses = densities * np.outer(np.gradient(axes[0]), np.gradient(axes[1]))
    total, edge = float(masses.sum()), PLANE_KNOTS // 20
    is_resolved = abs(4 * masses[::2, ::2].sum() - total) < 0.01 * total and masses.max() < LARGEST_MASS * total
    if abs(total - 1) > TOTAL_SLACK and is_resolved and masses[edge:-edge, edge:-edge].sum() > 0.999 * total:
        raise refusal(WRONG_TOTAL, family=family.declared.name, total=total, entries=_shown(entries))


def _grid(family: BoundDensity, column: int) -> tuple[Array, Array]:
    """Values that cover the support, densest around the data, and the stretch that each stands for."""
    data, support = family.data, family.declared.support
    if support == "counts":
        values = np.arange(min(MOST_COUNTS, 1_000 + 20 * data.high[column]))
        return values, np.ones(len(values))
    steps, deviation = np.linspace(-25, 25, 20_001), np.sqrt(data.variance[column])
    values = data.mean[column] + deviation * np.sinh(steps) if support == "real" else deviation * np.exp(2 * steps)
    return values, np.gradient(values)


def _check_maximize(family: BoundDensity, rows: Array, entries: Entries) -> None:
    """Weights that favour one end of the data show a formula that leaves them out."""
    weights = np.exp(-4 * rows[:, 0].argsort().argsort() / len(rows))
    found = family.own_maximum(rows, weights / weights.sum(), entries)
    if found is None or constant_columns(family.data):  # There the likeliest width is 0, which has no density.
        return
    gain = (family.evaluate(rows, found) - family.evaluate(rows, entries)) @ weights
    likelier = family.climbed(rows, weights / weights.sum(), found)
    again = family.own_maximum(rows, weights / weights.sum(), likelier) or likelier
    second_gain = (family.evaluate(rows, again) - family.evaluate(rows, likelier)) @ weights
    if min(gain, second_gain) < -1e-6 * weights.sum():
        raise refusal(MAXIMIZE_FALLS, family=family.declared.name)


def _shown(entries: Entries) -> str:
    return ", ".join(f"{name} = {values.flat[0]:.3g}" for name, values in entries.items())
