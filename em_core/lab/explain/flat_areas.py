"""What a collapse means in the picture, when the points are a photograph's pixels."""

import numpy as np

from em_core.data.arrays import Array
from em_core.lab.explain.facts import Facts
from em_core.messages import Message, Template

CHANNELS = ("red", "green", "blue")
MOST_AREAS = 3

ONE_COLOUR = Template(
    "In the picture, component {j:component} is a flat area: {n:plural pixel} of the sample, or {share:.0%}, are "
    "exactly {colour}. A blown-out sky, a deep shadow or a painted background has no spread for a variance to measure."
)
ONE_CHANNEL = Template(
    "In the picture, the pixels of component {j:component} are flat in one channel: all have {channel} at {level}."
    "{clipped:if  A picture stores only 0 to 255, and whatever lay beyond was cut off there.|}"
)
ONLY_GREYS = Template(
    "In the picture, the pixels of component {j:component} are pure greys, with equal red, green and blue. "
    "Those all lie on one line."
)
FEW_COLOURS = Template(
    "In the picture, component {j:component} is a nearly flat area, whose pixels have only {n:plural colour}."
)


def flat_areas(facts: Facts) -> list[Message]:
    """Describe the pixels of the first few thin components, where they are enough to be an area."""
    colours = facts.data.points[:, : len(CHANNELS)]
    faults = [fault for fault in facts.state.degenerate or facts.upcoming if len(fault.rows) > facts.data.d + 1]
    areas = [_describe(fault.component, colours[list(fault.rows)], colours) for fault in faults]
    return [area for area in areas if area is not None][:MOST_AREAS]


def _describe(j: int, own: Array, colours: Array) -> Message | None:
    constant = np.flatnonzero(own.min(axis=0) == own.max(axis=0))
    if len(constant) == len(CHANNELS):
        # While the run goes on, a fault lists only some of its rows.
        n = int((colours == own[0]).all(axis=1).sum())
        colour = "#" + "".join(f"{round(level):02x}" for level in own[0].tolist())
        return Message(ONE_COLOUR, j=j, n=n, share=n / len(colours), colour=colour)
    if len(constant):
        level = round(float(own[0, constant[0]]))
        return Message(ONE_CHANNEL, j=j, channel=CHANNELS[constant[0]], level=level, clipped=level in (0, 255))
    if (own == own[:, :1]).all():
        return Message(ONLY_GREYS, j=j)
    distinct = len(set(map(tuple, own.tolist())))
    return Message(FEW_COLOURS, j=j, n=distinct) if 2 * distinct < len(own) else None
