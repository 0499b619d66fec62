"""One iteration as a picture: the objective and the bounds along a slice, and the gap between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array
from em_core.data.work import Work
from em_core.lab.why.axes import Axis
from em_core.lab.why.chain import ChainSurface
from em_core.lab.why.path import between
from em_core.lab.why.surface import MixtureSurface, Surface, repeated
from em_core.models.mixture import Mixture, m_step

FIRST, LAST = -0.8, 2.4
"""How far a slice along a step reaches, in lengths of that step."""
QUICK_COST = 30_000
"""On a surface that costs more, a slice has fewer points."""
MOST_REPEATS = 30


class Slice(NamedTuple):
    """`bounds` has a row for each E-step: the one before, this one, and the next. `old` and `new` index `positions`."""

    positions: Array
    heights: Array
    bounds: Array
    old: int
    new: int


def measure(surface: Surface, batch: Mixture, befores: Sequence[Mixture]) -> Work[tuple[Array, Array]]:
    """The heights of a batch (B,), and there the bound from each of the E-steps (len(befores), B)."""
    if isinstance(surface, ChainSurface):
        return (yield from surface.measure(batch, befores))
    size, earlier = len(batch.weights), Mixture.stack(befores)
    heights, bounds, copies = np.zeros(size), np.zeros((len(befores), size)), Mixture.stack([batch] * len(befores))
    copies = copies.map(lambda values: values.reshape(-1, *values.shape[2:]))
    for piece in surface.pieces(size):
        heights += piece.heights(batch)
        yield None
        bounds += piece.bound(earlier)(copies).reshape(bounds.shape)
        yield None
    return heights, bounds


def split(surface: Surface, earlier: Mixture, old: Mixture, new: Mixture) -> Work[Array]:
    """(3, 2): the bound and the height before the E-step, after it, and after the M-step."""
    heights, bounds = yield from measure(surface, Mixture.stack([old, new]), [earlier, old])
    return np.array([[bounds[0, 0], heights[0]], [bounds[1, 0], heights[0]], [bounds[1, 1], heights[1]]])


def summit(surface: MixtureSurface, old: Mixture) -> Work[tuple[float | None, int]]:
    """Repeat an M-step that only climbs, with the shares of one E-step. Give the bound's height, and the repeats."""
    em = surface.algorithm
    shares = surface.e_step(old[None])[0][0, : surface.settings.k]
    linked = surface.relinked(old) if isinstance(surface, ChainSurface) else old
    reached, repeats = old, MOST_REPEATS if surface.cost < 10 * QUICK_COST else MOST_REPEATS // 6
    for _ in range(repeats):
        found = m_step(em.family, shares, reached)
        components, _, collapsed = em.remedy.enforce(found.components)
        if collapsed.any():  # The bound has no top.
            return None, 0
        reached = linked.but(
            weights=old.weights if surface.settings.fix_weights else found.weights, components=components
        )
        yield None
    _, bounds = yield from measure(surface, Mixture.stack([reached]), [old])
    return (float(bounds[0, 0]), repeats) if np.isfinite(bounds[0, 0]) else (None, 0)


def along_step(surface: Surface, earlier: Mixture, old: Mixture, new: Mixture) -> Work[Slice]:
    count = 20 if surface.cost < QUICK_COST else 10
    positions = np.arange(round(FIRST * count), round(LAST * count) + 1) / count
    found = yield from measure(surface, between(surface, old, new, positions), [earlier, old, new])
    return Slice(positions, *found, round(-FIRST * count), round((1 - FIRST) * count))


def along_axis(surface: Surface, earlier: Mixture, old: Mixture, axis: Axis) -> Work[Slice]:
    """The other parameters stay as they are in `old`, and the step goes to the top of the bound along this one."""

    def placed(values: Array) -> Mixture:
        return surface.legal(axis.move(repeated(old[None], len(values)), values))

    here = float(np.clip(axis.read(old[None])[0], *axis.limits))
    low, high = axis.span_with(old)
    grid = np.linspace(min(low, here), max(high, here), 101 if surface.cost < QUICK_COST else 25)
    near = np.array(sorted({here, *grid.tolist()}))
    for _ in range(4):  # Each round looks closely around the best so far.
        _, (bound,) = yield from measure(surface, placed(near), [old])
        best = int(np.nan_to_num(bound, nan=-np.inf).argmax())
        top, near = float(near[best]), np.interp(best + np.arange(-6, 7) / 6, np.arange(len(near)), near)
    # Beside a narrow component the curves turn sharply, so there are further points around the step.
    close = np.clip(here + np.linspace(-2, 3, 15) * (top - here), grid[0], grid[-1])
    positions = np.array(sorted({here, top, *grid.tolist(), *close.tolist()}))
    found = yield from measure(surface, placed(positions), [earlier, old, placed(np.array([top]))[0]])
    return Slice(positions, *found, *positions.searchsorted([here, top]).tolist())
