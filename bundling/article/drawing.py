"""Numbers as words, table rows and charts. learn.css gives them their look."""

import math
from collections.abc import Iterable

import numpy as np

from em_core.data.arrays import Array
from em_core.studies.census import wilson_interval


def number(value: float, decimals: int = 1) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def score(objective: float) -> str:
    """With as many decimals as the live figures show."""
    return number(objective, 3)


def significant(value: float) -> str:
    """Three digits, as in the live figures' tables."""
    return number(value, max(0, 2 - math.floor(math.log10(abs(value)))))


def listed(words: Iterable[object]) -> str:
    *others, last = map(str, words)
    return f"{', '.join(others)} and {last}"


def percent(share: float) -> str:
    """A half is rounded up, as in the live figures."""
    return f"{int(100 * share + 0.5)}%"


def interval(hits: int, n: int) -> str:
    return " to ".join(map(percent, wilson_interval(hits, n)))


def rate(hits: int, n: int) -> str:
    return f"{hits} ({percent(hits / n)}; 95% interval {interval(hits, n)})"


def row(heading: str, cells: Iterable[str]) -> str:
    return f'<tr><th scope="row">{heading}</th>{"".join(cells)}</tr>'


def share_cell(hits: int, n: int) -> str:
    return f"<td>{percent(hits / n)} <small>{interval(hits, n)}</small></td>"


def rate_row(heading: str, hits: int, n: int) -> str:
    """A dot with its interval, on a scale from 0 to 100%, beside the same in numbers."""
    low, high = wilson_interval(hits, n)
    grid = "".join(f'<line class="grid" x1="{x}%" x2="{x}%" y1="0" y2="100%"/>' for x in range(0, 101, 25))
    reach = f'<line class="reach" x1="{low:.1%}" x2="{high:.1%}" y1="50%" y2="50%"/>'
    dot = f'<circle cx="{hits / n:.1%}" cy="50%" r="4.5"/>'
    return row(
        heading, [f'<td class="track"><svg aria-hidden="true">{grid}{reach}{dot}</svg></td>', share_cell(hits, n)]
    )


def bound_chart(means: Array, likelihood: Array, bound: Array, old: int) -> str:
    """The inside of a 600 x 320 SVG: the log-likelihood against one mean, and the bound that touches it at `old`."""
    new, base = int(bound.argmax()), 290
    low = likelihood[old] - 0.45 * (likelihood.max() - likelihood[old])
    x = np.interp(means, means[[0, -1]], [10, 590])
    top, under = (base - (base - 40) * (it - low) / (likelihood.max() - low) for it in (likelihood, bound))

    def curve(name: str, y: Array) -> str:
        points = " ".join(f"{a:.1f},{min(b, 2 * base):.1f}" for a, b in zip(x, y, strict=True))
        return f'<svg height="{base}" width="600"><polyline class="{name}" points="{points}"/></svg>'

    def text(name: str, left: float, y: float, words: str) -> str:
        return f'<text class="{name}" x="{left:.0f}" y="{y:.0f}">{words}</text>'

    def mark(index: int, y: Array, label: str) -> str:
        dot = f'<circle cx="{x[index]:.1f}" cy="{y[index]:.1f}" r="13"/>'
        return dot + text("mark", x[index], y[index], label)

    def guide(index: int, words: str) -> str:
        line = f'<line class="guide" x1="{x[index]:.1f}" x2="{x[index]:.1f}" y1="{top[index]:.1f}" y2="{base}"/>'
        return line + text("tick", x[index], base + 22, words)

    peak, flank = int(likelihood.argmax()), new + (new - old) * 3 // 4
    parts = [
        f'<line class="axis" x1="0" x2="600" y1="{base}" y2="{base}"/>',
        guide(old, "old mean"),
        guide(new, "new mean"),
        curve("likelihood", top),
        curve("bound", under),
        text("likelihood", x[peak], top[peak] - 14, "log-likelihood"),
        text("bound", x[flank] + 14, under[flank], "lower bound"),
        mark(old, top, "1"),
        mark(new, under, "2"),
        mark(new, top, "3"),
    ]
    return "".join(parts)
