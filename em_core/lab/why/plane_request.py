"""The plane that a request about the map names."""

from collections.abc import Iterator

from em_core.data import sampling
from em_core.lab.call import Call
from em_core.lab.protocol import SessionRequest, Snapshot, Timed
from em_core.lab.why.axes import Axis
from em_core.lab.why.choices import axes_of
from em_core.lab.why.plane import Plane
from em_core.lab.why.surface import Surface, surface_of
from em_core.messages import Template, refusal
from em_core.runs.beginning import algorithm_for

MOST_ROWS, MOST_MEDOID_ROWS = 1_000, 400
"""With more rows, a sample stands for them."""

ONLY_ONE_PARAMETER = Template("A map needs two parameters, and this model has only one. Raise k.")
MAP_WITH_PINS = Template("A map starts runs from anywhere on it, which pins do not allow. Lift the pins to see it.")
MAP_OF_CHAIN = Template(
    "A chain has no map. A map scores thousands of parameters on a sample of the rows, and a sample would break up "
    "their order. Bound shows a slice along any one parameter, and Restarts shows the optima."
)


class PlaneRequest(SessionRequest, Timed):
    """A plane through `anchor`, for a run that began at `first`. With no anchor it is where that run is heading.

    `x` and `y` are ids of axes. One that is not known gets a default: two places or, with `ridges`, a mean and width.
    """

    first: Snapshot
    anchor: Snapshot | None
    x: str
    y: str
    ridges: bool
    plotted: list[int]


def _sampled(call: Call[PlaneRequest]) -> Surface:
    if call.settings.pins is not None:
        raise refusal(MAP_WITH_PINS)
    data, most = call.data, MOST_MEDOID_ROWS if call.settings.traits.medoids else MOST_ROWS
    if data.n > most:
        whole = data
        data = whole.remember(
            ("map sample", most),
            lambda: whole.sampled(*sampling.sample(sampling.stream(0), whole.n, whole.weights, most)),
        )
    return surface_of(algorithm_for(data, call.settings))


def refuse_chain(call: Call[PlaneRequest]) -> None:
    if call.settings.is_chain:
        raise refusal(MAP_OF_CHAIN)


def plane_of(call: Call[PlaneRequest], anchor: Snapshot | None, thin: int | None = None) -> tuple[Plane, list[Axis]]:
    """Also returns all the axes to choose from. `thin` is a component that is about to collapse."""
    refuse_chain(call)
    args, surface = call.args, _sampled(call)
    first, through = (surface.place(call.algorithm.restore(it)) for it in (args["first"], anchor or args["first"]))
    axes = axes_of(surface, through, args["plotted"])
    everything = list(axes.values())

    def pairs() -> Iterator[tuple[Axis, Axis]]:
        """The best first."""
        if args["x"] in axes:
            others = sorted(everything, key=lambda it: (it.id != args["y"], it.kind != axes[args["x"]].kind))
            yield from ((axes[args["x"]], it) for it in others)
        if args["ridges"] or thin is not None:
            widths = sorted((it for it in everything if it.kind == "width"), key=lambda it: it.component != thin)
            for width in widths:
                own = (it for it in everything if (it.component, it.column) == (width.component, width.column))
                yield from ((it, width) for it in own if it.kind == "place")
        x = everything[0]
        yield from ((x, it) for it in sorted(everything, key=lambda it: it.kind != x.kind))

    x, y = next((pair for pair in pairs() if not pair[0].clashes(pair[1])), (None, None))
    if not x or not y:
        raise refusal(ONLY_ONE_PARAMETER)
    return Plane(surface, through, x, y, (x.span_with(first, through), y.span_with(first, through))), everything
