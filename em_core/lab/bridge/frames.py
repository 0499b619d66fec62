"""The colours of one iteration: responsibilities for the points, and the posterior field behind them."""

import math
from typing import Any

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import State
from em_core.data.arrays import Array, Indices, Mask
from em_core.kernels.base import Blocks, as_bytes
from em_core.lab.protocol import Bytes, Colours, Viewport
from em_core.results.summary import filled

CELL_PIXELS = 6
MOST_SCORES = 90_000
MOST_EXPECTED = 2_000
LEAST_GAP = -9
"""A component whose score is this far below the best has a share that rounds to 0 in a byte."""


def frame(algorithm: Clustering[Any], state: State[Any], of_points: bool, viewport: Viewport | None) -> Colours:
    """The colours of the points, if they are asked for, and of the field out to the very edges of the viewport."""
    data, settings = algorithm.data, algorithm.settings
    colours: Colours = {}
    k = settings.k + settings.noise
    if settings.is_chain:
        # A place has no posterior of its own, so there is no field. A step with no value still has a state.
        if of_points:
            colours["responsibilities"] = algorithm.responsibility_bytes(state.fit)
            colours["path"] = algorithm.labels(state.fit).astype(np.uint8)
        return colours
    if of_points:
        if settings.is_mixture and settings.family.robust:
            colours["influence"] = np.empty(len(data.points), dtype=np.float32)
            blocks = _noting_influence(algorithm, state.fit, colours["influence"])
            colours["responsibilities"] = as_bytes(blocks, k, len(data.points))
        else:
            colours["responsibilities"] = algorithm.responsibility_bytes(state.fit)
        if data.dropped is not None:
            colours["responsibilities"][:, data.dropped] = 0
        if data.gaps is not None and data.gaps.any():  # A series may lack only whole rows.
            lacking = data.row_numbers(np.flatnonzero(data.gaps.any(axis=0)))
            lacking = lacking[:: len(lacking) // MOST_EXPECTED + 1]
            known = None if data.given_known is None else data.given_known[lacking]
            colours["gap_rows"] = lacking.astype(np.int32)
            colours["expected"] = filled(algorithm, state.fit, data.points[lacking], known)
    if viewport and not settings.family.made_for_table:  # Between levels, or beside a spike, there is no field.
        xs, ys = _grid(viewport, k)
        points = np.stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))], axis=1)
        inside, possible = _supported(algorithm, points)
        scores = [block for _, block in algorithm.scores(state.fit, inside)]
        planes = np.maximum(np.concatenate(scores, axis=1), -1e150).reshape(k, len(ys), len(xs))
        soft = settings.traits.soft
        colours["grid"] = len(xs), len(ys)
        colours["field"] = _posterior(planes, soft)
        colours["edges"] = np.empty(0) if soft else _borders(planes, xs, ys)
        if not possible.all():
            colours["field"] *= possible.reshape(planes.shape[1:])
            edges = colours["edges"].reshape(-1, 4)
            colours["edges"] = edges[_supported(algorithm, edges[:, 2:])[1]]
    return colours


def _supported(algorithm: Clustering[Any], points: Array) -> tuple[Array, Mask]:
    """Move points (n, d) to values that the family has a density for, and say which of them are to be coloured."""
    data, family = algorithm.data, algorithm.settings.family
    if family.discrete:  # A count that cannot occur has no probability, so the field stays within the data's range.
        inside = np.clip(points, data.low, data.high)
        return inside, np.asarray((np.abs(inside - points) <= 0.5).all(axis=1))
    if family.support == "real":
        return points, np.ones(len(points), dtype=bool)
    return np.where(points > 0, points, data.low), np.asarray((points > 0).all(axis=1))


def _noting_influence(algorithm: Any, fit: Any, out: Any) -> Blocks:
    """The responsibilities. On the way it writes to `out` how much each row pulls on the components."""
    x = algorithm.data.coordinates_of(None)
    for rows, block in algorithm.responsibilities(fit):
        each = algorithm.family.influence(x[:, rows], fit.mixture.components)
        out[rows] = (block[: len(each)] * each).sum(axis=0)
        yield rows, block


def _grid(viewport: Viewport, k: int) -> tuple[Array, Array]:
    (left, right, bottom, top), width, height = viewport["box"], viewport["width"], viewport["height"]
    cell = max(CELL_PIXELS, math.sqrt(width * height * k / MOST_SCORES))
    return np.linspace(left, right, int(width / cell) + 3), np.linspace(top, bottom, int(height / cell) + 3)


def _posterior(planes: Array, soft: bool) -> Bytes:
    """A border sharper than the grid is widened to about a cell, or it would be drawn as a staircase."""
    gaps = np.subtract(planes, planes.max(axis=0), order="C")
    wins = gaps == 0
    # Only a component that wins nearby may spread: a collapsed one would otherwise streak across the whole plot.
    near = wins.copy()
    for _ in range(2):
        near[:, 1:] |= near[:, :-1].copy()
        near[:, :-1] |= near[:, 1:].copy()
        near = near.swapaxes(1, 2)
    spreading = np.flatnonzero(near & ~wins)
    gaps.ravel()[spreading] /= np.maximum(_steepness(planes, wins, spreading) / 2.5, 1.0 if soft else 1e-150)
    shares = np.exp(gaps, out=np.zeros_like(gaps), where=(gaps > LEAST_GAP) & (near | soft))
    shares *= 255 / shares.sum(axis=0)
    shares += 0.5
    return np.asarray(shares, dtype=np.uint8)


def _steepness(planes: Array, wins: Mask, places: Indices) -> Array:
    """How much the gap to the winner changes from cell to cell, at some flat indices of the planes."""
    _, height, width = planes.shape
    cells, won = places % (height * width), np.flatnonzero(wins)[::-1]
    winners = np.zeros(height * width, dtype=np.intp)
    winners[won % (height * width)] = won
    both, steepness = np.stack([places, winners[cells]]), np.zeros(len(places))
    for stride, length in ((width, height), (1, width)):
        position = cells // stride % length
        before, after = np.minimum(position, 1), np.minimum(length - 1 - position, 1)
        own, best = planes.take(both + stride * after) - planes.take(both - stride * before)
        steepness += np.abs(own - best) / (before + after)
    return steepness


def _borders(planes: Array, xs: Array, ys: Array) -> Array:
    """Rows of x1, y1, x2, y2. In each cell, every point where a border crosses a side is joined to their centre."""
    best = planes.argmax(axis=0)
    corner = best[:-1, :-1]
    rows, columns = np.nonzero((corner != best[1:, :-1]) | (corner != best[:-1, 1:]) | (corner != best[1:, 1:]))
    # The four sides of each such cell, as (4, cells) arrays of the corners that they run from and to.
    row, column = rows + np.array([[0], [0], [1], [1]]), columns + np.array([[0], [1], [1], [0]])
    next_row, next_column = row[[1, 2, 3, 0]], column[[1, 2, 3, 0]]
    here, there = best[row, column], best[next_row, next_column]
    lead = planes[here, row, column] - planes[there, row, column]
    lag = planes[there, next_row, next_column] - planes[here, next_row, next_column]
    share, crossed = lead / np.maximum(lead + lag, 1e-300), here != there
    x, y = xs[column] + share * (xs[next_column] - xs[column]), ys[row] + share * (ys[next_row] - ys[row])
    centres = [np.broadcast_to((axis * crossed).sum(axis=0) / crossed.sum(axis=0), axis.shape) for axis in (x, y)]
    return np.stack([axis[crossed] for axis in (x, y, *centres)], axis=1)
