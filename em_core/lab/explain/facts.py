"""What is measured about an iteration before it is explained."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import MixtureFit
from em_core.algorithms.loop import State, advance
from em_core.data.arrays import Array, Indices
from em_core.data.scores import harden, normalize
from em_core.families.bound import BoundFamily
from em_core.families.degeneracy import Degeneracy
from em_core.lab.kit.fading import in_use
from em_core.lab.user_steps import ReportedEM
from em_core.messages import Template
from em_core.runs.beginning import algorithm_for

LOOKAHEAD = 3
"""How many iterations are tried in advance, to see a collapse coming."""
LOOKAHEAD_CELLS = 200_000
"""Rows x components x columns above which that would slow the run itself."""
SURE = 0.9
SLIGHT = 0.5
"""A row that counts for less than this is worth a sentence."""

COMPONENTS_IN_USE = Template("{used} of the {k} components {used:one is|are} in use.")


def widths_of(family: BoundFamily[Any], components: Any) -> Array:
    """Each component's width where it is thinnest, in the user's units; 0 for one that has none."""
    one_unit = family.data.scale[family.declared.modelled] ** -2.0
    widths: Array = family.pressure(components, one_unit) ** -0.5
    return widths


def influence_of(algorithm: Clustering[Any], fit: Any, points: Array) -> "Array | None":
    """(K, n): how much each point counts for each component's mean, in a family that counts far points less."""
    if not isinstance(fit, MixtureFit):
        return None
    return fit.family.influence(algorithm.data.coordinates_of(points), fit.mixture.components)


def coinciding(algorithm: Clustering[Any], state: State[Any]) -> list[int]:
    """Two components of a mixture that are the same. Faded ones all rest on the prior, which is no fault."""
    used = in_use(algorithm, state)
    pair = (
        state.fit.family.twins(state.fit.mixture.components[used])
        if algorithm.settings.is_mixture and len(used) > 1
        else None
    )
    return [int(used[place]) for place in pair or ()]


@dataclass
class Facts:
    """An iteration, and the one before it on the same points. `measure` fills in the fields from `counts` on."""

    algorithm: Clustering[Any]
    state: State[Any]
    previous: State[Any] | None
    iteration: int
    """As the page counts it, through all changes of the points."""
    before: float | None = None
    """If the points have just changed, the objective on the earlier ones."""
    half: str | None = None
    """The half step just taken, "E" or "M", when they are taken apart."""

    counts: Array = field(init=False)
    """Each component's weighted sum of responsibilities, and then that of any noise."""
    labels: Indices = field(init=False)
    """Noise is k, and a row that is left out of the fit is k + 1."""
    switched: Indices = field(init=False)
    """The rows whose label has changed."""
    unsure: int = 0
    """How many rows have no responsibility of SURE or more."""
    contested: int | None = None
    """The row whose two best components are closest to a tie."""
    slightest: tuple[float, int] | None = None
    """Where far rows count for less, the least that any counts, and that row."""
    upcoming: tuple[Degeneracy, ...] = ()
    """What the library would find after `steps_left` more iterations."""
    steps_left: int = 0
    reseeded: tuple[Degeneracy, ...] = ()
    """What was wrong with the components that were just reseeded."""

    def __post_init__(self) -> None:
        self.data, self.settings = self.algorithm.data, self.algorithm.settings
        self.traits = self.settings.traits
        self.by_user = isinstance(self.algorithm, ReportedEM)

    @cached_property
    def deviations(self) -> Array:
        return self.deviations_of(self.state)

    def deviations_of(self, state: State[Any]) -> Array:
        """Each component's width, in the sense of `Family.width`."""
        return widths_of(state.fit.family, state.fit.mixture.components)

    def components_with(self, event_kind: str) -> list[int]:
        return [event.component for event in self.state.events if event.kind == event_kind]

    def measure(self) -> Generator[None, None, "Facts"]:
        """Read the rows, a block at a time."""
        data, k, fit = self.data, self.settings.k, self.state.fit
        n, groups = len(data.points), k + self.settings.noise
        weights = np.zeros(n)
        weights[data.row_numbers(np.arange(data.n))] = data.row_weights
        self.labels, self.counts, margins = np.empty(n, dtype=np.intp), np.zeros(groups), np.zeros(n)
        influence = np.ones(n)
        for rows, block in self.algorithm.scores(fit):
            if groups > 1:
                second, first = np.partition(block, -2, axis=0)[-2:]
                margins[rows] = first - second
            block = fit.responsibilities[:, rows] if self.by_user else block
            self.labels[rows] = block.argmax(axis=0)
            if not self.by_user:
                (normalize if self.traits.soft else harden)(block)
            self.counts += block @ weights[rows]
            self.unsure += int(((block.max(axis=0) < SURE) & (weights[rows] > 0)).sum())
            if (each := influence_of(self.algorithm, fit, data.points[rows])) is not None:
                influence[rows] = (block[:k] * each).sum(axis=0)
            yield
        left_out = weights == 0
        self.labels[left_out], margins[left_out], influence[self.labels >= k] = k + 1, np.inf, 1.0
        self.contested = int(margins.argmin()) if groups > 1 else None
        if influence.min() < SLIGHT and not self.by_user:
            self.slightest = float(influence.min()), int(influence.argmin())
        changed = np.zeros(n, dtype=bool)
        blocks = self.algorithm.responsibilities if self.by_user else self.algorithm.scores
        for rows, block in blocks(self.previous.fit) if self.previous else ():
            changed[rows] = block.argmax(axis=0) != self.labels[rows]
            yield
        self.switched = np.flatnonzero(changed & ~left_out)
        if self.traits.mixture and not self.traits.variational and n * k * data.d <= LOOKAHEAD_CELLS:
            yield from self._try_steps()
        return self

    def _try_steps(self) -> Generator[None, None, None]:
        # A reseed hides the collapse that caused it, so these steps are taken without one.
        settings = replace(self.settings, remedy="none") if self.settings.remedy == "reseed" else self.settings
        plain = algorithm_for(self.data, settings)
        if self.previous and self.components_with("reseed"):
            self.reseeded = advance(plain, self.previous).degenerate
        state = self.state
        while self.steps_left < LOOKAHEAD and state.status == "running" and not state.degenerate:
            state = advance(plain, state)
            self.upcoming, self.steps_left = state.degenerate, self.steps_left + 1
            yield
