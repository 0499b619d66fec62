"""The objective over a plane: its heights on finer and finer grids, and its summits and saddles."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from em_core.data.arrays import Array
from em_core.lab.why.plane import Plane

SIDES = (21, 49, 97)
MOST_COST = 150_000_000
"""A grid that would cost more is left out, unless it is the first."""
LEVELS = 14
MOST_RIDGES = 300
FLANKS = (0.0007, 0.0015, 0.003, 0.005, 0.008, 0.014)
"""How far beside a ridge there are further lines, as shares of the map."""
LEAST_PROMINENCE = 0.02
"""How far a summit must stand above its saddle, as a share of the drop from the top to the map's median."""


class Landmark(NamedTuple):
    kind: str
    """"summit" or "saddle"."""
    x: float
    y: float
    height: float


class Grid(NamedTuple):
    xs: Array
    ys: Array
    heights: Array
    """(len(ys), len(xs))"""
    levels: list[float]
    landmarks: list[Landmark]


def ridges(plane: Plane) -> tuple[int, Array] | None:
    """If the plane is a location against its own width: which axis is the location, and the rows' values on it."""
    data = plane.surface.data
    for index, (mean, width) in enumerate([(plane.x, plane.y), (plane.y, plane.x)]):
        own = mean.component == width.component and mean.column == width.column
        if mean.is_on_rows and width.kind == "width" and own:
            values = data.observed[mean.column] * data.scale[mean.column] + data.origin[mean.column]
            distinct = sorted(set(values[np.isfinite(values)].tolist()))
            return index, np.array(distinct[:: -(-len(distinct) // MOST_RIDGES)])
    return None


def survey(plane: Plane) -> Generator[Grid | None, None, None]:
    """Yields each grid when it is complete, the coarsest first."""
    sides = [side for side in SIDES if side == SIDES[0] or side**2 * plane.surface.cost <= MOST_COST]
    found = ridges(plane)
    for side in sides:
        xs, ys = (np.linspace(low, high, side) for low, high in plane.box)
        heights = yield from _heights(plane, xs, ys)
        last = side == sides[-1]
        marks = (yield from landmarks(xs, ys, heights)) if last else []
        if found:  # A grid's own summits along a ridge are accidents of its spacing.
            width = 2 - found[0]
            marks = [it for it in marks[:1] if it[width] > np.mean(plane.box[width - 1])]
        grid = Grid(xs, ys, heights, levels(heights), marks)
        yield grid
    if found and len(sides) > 1:
        # A ridge is narrower than any even grid, so this one has a line through each row, and some beside it.
        index, rows = found
        lines = [xs[::2], ys[::2]]
        offsets = plane.sizes[index] * np.array(FLANKS if len(rows) * len(FLANKS) < MOST_RIDGES else FLANKS[2:3])
        flanks = rows[:, None] + np.concatenate([-offsets, [0], offsets])
        lines[index] = np.array(sorted({*(xs, ys)[index].tolist(), *flanks.clip(*plane.box[index]).ravel().tolist()}))
        yield grid._replace(xs=lines[0], ys=lines[1], heights=(yield from _heights(plane, *lines)))


def _heights(plane: Plane, xs: Array, ys: Array) -> Generator[None, None, Array]:
    across, up = np.tile(xs, len(ys)), np.repeat(ys, len(xs))
    heights, size = np.empty(len(across)), plane.batch_size
    for low in range(0, len(heights), size):
        heights[low : low + size] = plane.surface.heights(plane.at(across[low : low + size], up[low : low + size]))
        yield None
    finite = np.isfinite(heights)
    return np.where(finite, heights, heights[finite].min() if finite.any() else 0.0).reshape(len(ys), len(xs))


def levels(heights: Array) -> list[float]:
    """Rising heights for contours. A likelihood falls away steeply, so they are spaced by area and not by height."""
    ordered = np.sort(heights.ravel())
    above = ((np.arange(LEVELS, 0, -1) - 0.2) / (LEVELS + 0.3)) ** 1.9
    chosen = ordered[((1 - above) * (len(ordered) - 1)).astype(np.intp)]
    # On a plateau, contours would only trace the rounding.
    apart = np.diff(chosen, prepend=ordered[0]) > 1e-7 * (ordered[-1] - ordered[len(ordered) // 4])
    return list(chosen[apart].tolist())


def landmarks(xs: Array, ys: Array, heights: Array) -> Generator[None, None, list[Landmark]]:
    """Summits, the highest first, and the saddles that join them. Lower the water, and see where islands meet."""
    padded = np.pad(heights, 1, constant_values=-np.inf)
    width, values = padded.shape[1], padded.ravel().tolist()
    order = np.argsort(-padded.ravel(), kind="stable")[: heights.size * 3 // 4].tolist()
    least = LEAST_PROMINENCE * (values[order[0]] - values[order[heights.size // 2]])
    around = [row * width + column for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]
    island, summits, saddles = dict[int, int](), list[int](), list[tuple[int, int]]()

    def summit_of(cell: int) -> int:
        while island[cell] != cell:
            cell = island[cell]
        return cell

    for count, cell in enumerate(order):
        met = sorted({summit_of(cell + it) for it in around if cell + it in island}, key=lambda it: -values[it])
        island[cell] = met[0] if met else cell
        summits += [] if met else [cell]
        for lower in met[1:]:
            island[lower] = met[0]
            if values[lower] - values[cell] > least:
                saddles.append((lower, cell))
            else:
                summits.remove(lower)
        if not count % 500:
            yield None

    def mark(kind: str, cell: int) -> list[Landmark]:
        """Nothing at the map's edge, where the ground may go on rising."""
        row, column = cell // width - 1, cell % width - 1
        if not (0 < row < len(ys) - 1 and 0 < column < len(xs) - 1):
            return []
        (across, up), height = _stationary(heights[row - 1 : row + 2, column - 1 : column + 2])
        return [
            Landmark(kind, float(xs[column] + across * (xs[1] - xs[0])), float(ys[row] + up * (ys[1] - ys[0])), height)
        ]

    # A crest that is level, where a parameter has no effect, is no summit.
    summits = [it for it in summits if values[it] - max(values[it + step] for step in around) > 1e-7 * least][:4]
    kept = [it for it in summits if mark("summit", it)]
    joins = [cell for lower, cell in saddles if lower in kept]
    return [it for kind, cells in (("summit", kept), ("saddle", joins)) for cell in cells for it in mark(kind, cell)]


def _stationary(patch: Array) -> tuple[tuple[float, float], float]:
    """Where the quadratic through a 3 x 3 patch is level, in cells from its centre, and its height there."""
    (a, b, c), (d, e, f), (g, h, i) = patch.tolist()
    across, up, xx, yy, xy = (f - d) / 2, (h - b) / 2, f - 2 * e + d, h - 2 * e + b, (a + i - c - g) / 4
    determinant = xx * yy - xy * xy
    x, y = ((xy * up - yy * across) / determinant, (xy * across - xx * up) / determinant) if determinant else (9, 9)
    return ((x, y), e + (across * x + up * y) / 2) if max(abs(x), abs(y)) < 2 else ((0, 0), e)
