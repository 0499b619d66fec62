"""The look that all pictures share."""

import io
import warnings
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

INK, GREY, PALE, ALARM = "#22262b", "#6b727c", "#dfe3e8", "#c0262d"
STYLE: dict[str, Any] = {
    "text.parse_math": False,  # Names of files and columns are text, whatever dollar signs they hold.
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 8),
    "xtick.color": GREY,
    "ytick.color": GREY,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "em-lab",
}


def ink(axes: Axes, opacity: float = 1.0) -> tuple[float, float, float, float]:
    """The colour of the axes' own label, so that marks can be seen on a caller's dark axes too."""
    return to_rgba(axes.xaxis.label.get_color(), opacity)


def pale(axes: Axes) -> tuple[float, float, float, float]:
    return ink(axes, 0.14)


def shortened(name: str, most: int = 32) -> str:
    name = "".join(character if character.isprintable() else " " for character in name)
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}"


class Picture(NamedTuple):
    title: str
    size: tuple[float, float]
    """In inches."""
    draw: Callable[[Figure], Axes]
    """Draws the whole picture, and returns its main axes."""
    panel: Callable[[Axes], None]
    """Draws only the main part."""

    def render(self, source: str, kind: str) -> bytes:
        """A file of `kind` png, svg or pdf. `source` names the data."""
        with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure(self.size, layout="constrained")
            self._fill(figure, f"{shortened(PurePath(source).name)}: {self.title}")
            file = io.BytesIO()
            figure.savefig(file, format=kind, dpi=150)
        return file.getvalue()

    def show(self, axes: Axes | None) -> Axes:
        """The main part on the caller's axes, or else the whole in a new figure of pyplot's."""
        if axes is None:
            from matplotlib import pyplot

            # Outside the style: a notebook's first figure turns interactive mode on, and leaving would undo that.
            figure = pyplot.figure(figsize=self.size, layout="constrained", facecolor="white")
            with matplotlib.style.context(["default", STYLE]):
                return self._fill(figure, self.title)
        with matplotlib.style.context({**STYLE, "text.color": ink(axes)}):
            self.panel(axes)
        for text in (axes.xaxis.label, axes.yaxis.label):  # These were made before the style was set.
            text.set_parse_math(False)
        return axes

    def _fill(self, figure: Figure, title: str) -> Axes:
        figure.suptitle(title, x=0.012, ha="left", fontsize=11.5, linespacing=1.5)
        return self.draw(figure)
