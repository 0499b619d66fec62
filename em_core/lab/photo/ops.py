"""Redraw a picture's pixels from the colours of a fit to a sample of them."""

from typing import Any, TypedDict

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.data.arrays import Array, Indices, first_largest
from em_core.lab.call import Call
from em_core.lab.protocol import ByteBuffer, Bytes, FloatBuffer, Snapshot, StateRequest
from em_core.messages import Template, refusal

CHANNELS = 3
WITH_POSITION = 5

NOT_PIXELS = Template("These points are not a picture's pixels: red, green and blue, and perhaps a position.")
NO_COLOURS = Template(
    "The components of this model have no colour of their own, so it cannot redraw the picture. "
    "Use a mixture of Gaussians, or k-means."
)


class RedrawRequest(StateRequest):
    """`pixels` are rows of red, green, blue and alpha. `across` and `down` place each of their columns and rows.

    `assigning` shares the pixels among the components, and `state` gives those their colours. The two differ between
    the halves of a step. `only` asks for one component's own pixels, with the others made transparent.
    """

    assigning: Snapshot
    pixels: ByteBuffer
    across: FloatBuffer
    down: FloatBuffer
    soft: bool
    only: int | None


class Redrawn(TypedDict):
    """`palette` has a colour for each component, and then any noise's. `shares` are their mean responsibilities.

    `rms_error` is the root of the mean squared change in a channel. Neither counts transparent pixels.
    """

    pixels: Bytes
    palette: list[list[int]]
    shares: list[float]
    rms_error: float


def redraw(call: Call[RedrawRequest]) -> Redrawn:
    """Give each pixel its likeliest component's colour or, if `soft`, all the colours mixed by its responsibilities."""
    args, algorithm = call.args, call.algorithm
    _check(algorithm)
    palette = _palette(algorithm, call.state(args["state"]).fit)
    assigning = call.state(args["assigning"]).fit
    pixels = np.frombuffer(args["pixels"], dtype=np.uint8).reshape(-1, 4).copy()
    visible = np.flatnonzero(pixels[:, 3])
    shown = pixels.take(visible, axis=0)
    points = _points(algorithm, shown, visible, args)
    counts = np.zeros(len(palette))
    squares = 0.0
    for rows, block in algorithm.responsibilities(assigning, points) if len(points) else ():
        counts += block.sum(axis=1)
        if args["soft"]:
            colours = np.rint(block.T @ palette)
        else:
            labels = first_largest(block)
            colours = palette.take(labels, axis=0)
        change = (colours - shown[rows, :CHANNELS]).ravel()
        squares += float(change @ change)
        if args["only"] is None:
            shown[rows, :CHANNELS] = colours
        else:
            claim = block[args["only"]] if args["soft"] else labels == args["only"]
            shown[rows, 3] = np.rint(shown[rows, 3] * claim)
    pixels.view(np.uint32).put(visible, shown.view(np.uint32))
    n = max(1, len(points))
    return {
        "pixels": pixels,
        "palette": palette.astype(int).tolist(),
        "shares": (counts / n).tolist(),
        "rms_error": (squares / (CHANNELS * n)) ** 0.5,
    }


def _check(algorithm: Clustering[Any]) -> None:
    settings = algorithm.settings
    if algorithm.data.d not in (CHANNELS, WITH_POSITION):
        raise refusal(NOT_PIXELS)
    if settings.family.conditional or settings.family.made_for_table or settings.is_chain:
        raise refusal(NO_COLOURS)


def _palette(algorithm: Clustering[Any], fit: Any) -> Array:
    """Round each mean to a colour that a screen can show. Noise is spread over all colours, so it takes their mean."""
    data = algorithm.data
    means = np.vstack([fit.means, data.mean]) if algorithm.settings.noise else fit.means
    palette: Array = np.rint(np.clip(data.outward(means)[:, :CHANNELS], 0, 255))
    return palette


def _points(algorithm: Clustering[Any], shown: Bytes, places: Indices, args: RedrawRequest) -> Array:
    """Make the rows (n, d) that these pixels would be in the sample. `places` count along the picture's rows."""
    data = algorithm.data
    points = np.empty((len(shown), data.d))
    points[:, :CHANNELS] = shown[:, :CHANNELS]
    if data.d == WITH_POSITION:
        across, down = np.frombuffer(args["across"]), np.frombuffer(args["down"])
        points[:, CHANNELS] = across[places % len(across)]
        points[:, CHANNELS + 1] = down[places // len(across)]
    if algorithm.settings.family.support != "real":
        # The sample may have missed a value, such as 0, for which the family has no density.
        np.clip(points, data.low, data.high, out=points)
    return points
