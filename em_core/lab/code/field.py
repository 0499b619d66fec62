"""The pale field behind the points, from the user's own E-step."""

import math
import timeit

import numpy as np

from em_core.data.arrays import Array
from em_core.lab.code import validation
from em_core.lab.code.parameters import Parameters
from em_core.lab.code.program import Fault, Program
from em_core.lab.protocol import Bytes, Colours, Viewport

CELL_PIXELS = 7
SECONDS = 0.15
"""The time to spend on the grid. An E-step written as a loop over the points gets a coarser one."""
FEWEST_NODES = 300
SPREAD = (np.array([[i, (5 * i) % 13] for i in range(13)]) - 6) / 9
"""Where, in cells, a node near a sharp border is sampled again. Without that the border is drawn as a staircase."""


def field(program: Program, mixture: Parameters, viewport: Viewport) -> Colours:
    """Like the library's field. It is blank where the E-step gives no number, and everywhere if the E-step fails."""
    (left, right, bottom, top), width, height = viewport["box"], viewport["width"], viewport["height"]

    def shares(points: Array) -> Array:
        try:
            resp = validation.e_step(program, points, mixture)
        except validation.Underflow as fault:
            resp = fault.resp
        except Fault:
            resp = np.zeros((len(points), mixture.k))
        return np.clip(np.nan_to_num(resp, posinf=0), 0, 1)

    diagonal = np.linspace([left, bottom], [right, top], FEWEST_NODES)
    probe = max(1e-4, min(timeit.repeat(lambda: shares(diagonal), number=1, repeat=2)))
    cell = max(CELL_PIXELS, math.sqrt(width * height / (FEWEST_NODES * max(1, SECONDS / probe))))
    xs, ys = np.linspace(left, right, int(width / cell) + 3), np.linspace(top, bottom, int(height / cell) + 3)
    nodes = np.stack(np.meshgrid(xs, ys), axis=2)
    values = shares(nodes.reshape(-1, 2)).reshape(len(ys), len(xs), -1)

    sharp = np.abs(np.gradient(values, axis=(0, 1))).max(axis=(0, 3)) > 0.2
    if sharp.any() and probe < SECONDS / 8:
        around = nodes[sharp][:, None] + SPREAD * [xs[1] - xs[0], ys[1] - ys[0]]
        values[sharp] = shares(around.reshape(-1, 2)).reshape(len(around), len(SPREAD), -1).mean(axis=1)
    return {"grid": (len(xs), len(ys)), "field": as_bytes(values.transpose(2, 0, 1))}


def as_bytes(shares: Array) -> Bytes:
    return (np.clip(shares, 0, 1) * 255 + 0.5).astype(np.uint8).ravel()
