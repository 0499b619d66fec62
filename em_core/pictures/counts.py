"""Components for counts: over a bar chart for one column, and as profiles across the columns for more."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from em_core.messages import plural
from em_core.pictures.drawing import Drawing
from em_core.pictures.style import ink, pale, shortened
from em_core.results.colours import colour

MOST_BARS = 80
MOST_NAMES = 24


class Counts(Drawing):
    def legend(self) -> list[str]:
        rows = plural(round(self.result.n), "row")
        if len(self.names) == 1:
            return [rows, "bars are observed, and curves expected", "the dashed curve is the whole mixture"]
        return [rows, "each component's profile across the columns"]

    def draw(self, figure: Figure) -> Axes:
        self.panel(axes := figure.add_subplot(self.beside_charts(figure)))
        return axes

    def panel(self, axes: Axes) -> None:
        (self._bars if len(self.names) == 1 else self._profiles)(axes)

    def _bars(self, axes: Axes) -> None:
        result, values = self.result, self.points[:, 0]
        low, high = values.min(), values.max()
        width = np.ceil((high - low + 1) / MOST_BARS)
        heights = np.bincount(((values - low) // width).astype(int), self.row_weights)
        axes.bar(low + (width - 1) / 2 + width * np.arange(len(heights)), heights, 0.86 * width, color=pale(axes))
        # A component may be much narrower than a bar, so its own neighbourhood is looked at too.
        moments = self.run.last.fit.moments
        near = moments.means + moments.deviations * np.linspace(-4, 4, 33)
        x = np.unique(np.clip(np.append(np.linspace(low, high, 400), near), low, high).round())
        curves = result.n * width * result.predict_proba(x).T * np.exp(result.score_samples(x))
        top = min(1.15 * max(heights.max(), curves.sum(axis=0).max()), 3 * heights.max())
        for component, curve in enumerate(curves):
            axes.plot(x, curve, color=self.palette[component], linewidth=1.6, marker="o", markersize=4 * (len(x) < 50))
            if component < result.k:
                self.number(axes, component, x[curve.argmax()], min(curve.max() + 0.05 * top, 0.95 * top))
        axes.plot(x, curves.sum(axis=0), color=ink(axes), linewidth=0.9, linestyle=(0, (3, 2)))
        axes.set(xlabel=self.names[0], ylabel="rows", ylim=(0, top))
        axes.xaxis.set_major_locator(MaxNLocator(12 if high < 1e4 else 5, integer=True, min_n_ticks=1))

    def _profiles(self, axes: Axes) -> None:
        """A family with one number for each column shows that. Any other shows its means."""
        d, parameters = len(self.columns), self.run.settings.family.parameters
        name, parameter = next(iter(parameters.items()))
        if len(parameters) == 1 and tuple(parameter.axes) in (("d",), ("p",)):
            profiles, is_share = getattr(self.result, name)[:, self.columns], parameter.high == 1
        else:
            name, profiles, is_share = "mean", self.run.last.fit.means[:, self.columns], False
        for component, profile in enumerate(profiles):
            axes.plot(profile, color=colour(component), linewidth=1.4, marker="o", markersize=4 * (d <= MOST_NAMES))
            clearest = int(abs(np.delete(profiles, component, axis=0) - profile).min(axis=0, initial=np.inf).argmax())
            self.number(axes, component, clearest, profile[clearest])
        step = -(-d // MOST_NAMES)
        names = [shortened(self.names[column], 16) for column in self.columns[::step]]
        axes.set_xticks(range(0, d, step), names, rotation=90 * (d > 6), parse_math=False)
        axes.set(ylabel=name)
        high = 1.0 if is_share else axes.get_ylim()[1]
        axes.set_ylim(-0.04 * high, 1.04 * high)
