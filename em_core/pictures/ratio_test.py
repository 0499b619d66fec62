"""The picture of a likelihood-ratio test."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from em_core.data.arrays import Array
from em_core.pictures.style import ALARM, GREY, Picture

BINS = 20


def ratio_picture(title: str, simulated: Array, observed: float) -> Picture:
    def draw(figure: Figure) -> Axes:
        panel(axes := figure.add_subplot())
        return axes

    def panel(axes: Axes) -> None:
        axes.hist(simulated, BINS, range=(0, simulated.max(initial=1.0)), color=GREY, label="simulated")
        axes.axvline(observed, color=ALARM, label="observed")
        axes.set(xlabel="twice the gain in log-likelihood", ylabel="tables")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend()

    return Picture(title, (6, 3.6), draw, panel)
