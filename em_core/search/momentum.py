"""EM with momentum, for many starts at once.

In a search only the end of a run matters, and not its path. So each step goes some way past that of EM, until the
objective falls (O'Donoghue and Candès, 2015). A start that degenerates is dropped without a diagnosis.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from em_core.algorithms.em import EM
from em_core.algorithms.loop import Algorithm, State, Step, begin, iterate
from em_core.data.arrays import Array, Indices, Mask, Record
from em_core.data.work import Work
from em_core.families.degeneracy import NEAR_LIMIT, STARVED
from em_core.families.structures import STRUCTURES
from em_core.models.mixture import Mixture
from em_core.search.budget import CALL_COST, Budget, batch_size
from em_core.settings.options import DEFAULT_FLOOR

CANCELLATION = 1e8
"""Eight digits are enough to rank starts. The winner is run again in full precision."""
SETTLED = 2e-8
"""A gain for each row that ends a climb."""
REACH = 30
"""How many more gains like its last ones an attempt can hope for."""
REAL_ROWS = 5
BELOW_FLOOR = 1e6
"""With REAL_ROWS times d + 1 rows, a component may have so many times less variance than the default floor."""


class Attempt(NamedTuple):
    """How far the run from `start` has got."""

    start: Mixture
    mixture: Mixture
    objective: float = -np.inf
    gain: float = np.inf
    settled: bool = False
    steps: int = 0
    """How many the search has taken from `start`."""
    is_vetted: bool = False
    """Whether `mixture` is known to have no doubtful component."""


@dataclass(eq=False)
class Runs(Record):
    """The runs of a batch that are still going."""

    places: Indices
    """Which of the attempts each one is."""
    plain: Mixture
    """Where plain EM would go from the best point so far."""
    streaks: Array
    """How many trials in a row were accepted."""
    objectives: Array
    gains: Array


class Batch(NamedTuple):
    going: Runs
    trial: Mixture
    """What is scored next: the runs' `plain`, or a point past it where `leaps` is true."""
    leaps: Mask
    ended: dict[int, Attempt]
    objective: float = 0.0
    """Each run has its own."""


class Momentum(Algorithm[Batch]):
    """Its one step is a step of every run in a batch. It has settled when all of them have ended."""

    def __init__(self, em: EM, attempts: Sequence[Attempt], iterations: int, budget: Budget, bar: float) -> None:
        super().__init__(em.data, replace(em.settings, max_iter=iterations, tol=SETTLED))
        self.em = em
        self.attempts = attempts
        self.budget = budget
        self.bar = bar

    def begin(self) -> State[Batch]:
        batch = Mixture.stack([attempt.mixture for attempt in self.attempts])
        count = len(self.attempts)
        sound = self._sound(batch)
        lowest = np.full(count, -np.inf)
        runs = Runs(np.arange(count), batch, np.zeros(count), lowest, -lowest)[sound]
        return begin(self, Step(Batch(runs, runs.plain, np.zeros(len(runs.places), dtype=bool), {})))

    def step(self, state: State[Batch]) -> Step[Batch]:
        runs, trial, leaps, ended, _ = state.fit
        small = SETTLED * self.data.total
        if not len(runs.places):
            return Step(state.fit)
        heights, image, sound = self._plain_step(trial)
        accepted = ~leaps | (sound & (heights >= runs.objectives))
        plain = image.where(accepted, runs.plain)
        streaks = np.where(accepted, runs.streaks + 1, 0)
        gains = np.where(accepted, heights - runs.objectives, runs.gains)
        heights = np.where(accepted, heights, runs.objectives)
        settled = accepted & (np.abs(runs.gains) < 10 * small) & (np.abs(gains) < small)
        alive = sound | ~accepted
        is_hopeless = heights + REACH * np.maximum(gains, runs.gains) < self.bar
        over = settled | is_hopeless | (state.iteration + 1 == self.settings.max_iter)
        runs, before = runs.but(plain=plain, streaks=streaks, objectives=heights, gains=gains), runs.plain
        going = alive & ~over
        if not going.all():
            ended = ended | self._ends(runs, settled, alive & over, state.iteration + 1)
            self.budget.failed += [] if alive.all() else plain[~alive].unstack()
            runs, before = runs[going], before[going]
        trial, leaps = self._leap(before, runs.plain, runs.streaks)
        return Step(Batch(runs, trial, leaps, ended))

    def has_settled(self, before: State[Batch], after: State[Batch]) -> bool:
        return not len(after.fit.going.places)

    def _ends(self, runs: Runs, settled: Mask, which: Mask, steps: int) -> dict[int, Attempt]:
        figures = (it[which].tolist() for it in (runs.places, runs.objectives, runs.gains, settled))
        each = zip(runs.plain.map(lambda it: it[which]).unstack(), *figures, strict=True)
        return {
            at: Attempt(self.attempts[at].start, mixture, objective, gain, is_settled, self.attempts[at].steps + steps)
            for mixture, at, objective, gain, is_settled in each
        }

    def _plain_step(self, batch: Mixture) -> tuple[Array, Mixture, Mask]:
        """The objectives, where EM goes next, and whether that is sound."""
        em = self.em
        data = self.data
        found = em.kernel.expect_many(batch, CANCELLATION)
        image = em.m_step(found, batch)
        least = found.counts.min(axis=-1) / data.one_row
        # Only a component with enough rows can be a tight cluster that the sums lost, and not a collapse.
        enough = least > (STARVED if self.settings.structure.shared else 1.5)
        redone = enough & em.kernel.lost_digits(found, image.components, 1e4 * CANCELLATION)
        if redone.any():
            exact = (
                em.m_step(em.kernel.expect_exactly(batch[i]), batch[i]) if it else image[i]
                for i, it in enumerate(redone)
            )
            image = Mixture.stack(list(exact))
        exactly = int(found.exact.sum())
        self.budget.spent += CALL_COST + (len(least) - exactly) * em.kernel.cost(self.settings.k)
        self.budget.spent += (exactly + int(redone.sum())) * em.kernel.exact_cost(self.settings.k)
        return found.objective + em.remedy.log_prior(batch.components), image, (least > STARVED) & self._sound(image)

    def _sound(self, batch: Mixture) -> Mask:
        """Which mixtures have no component that has collapsed, or that the remedy would hold up."""
        em = self.em
        data = self.data
        settings = self.settings
        sound = em.is_healthy(batch.components)
        if sound.all():
            return sound
        near = ~sound & ~em.family.degenerate(batch.components).any(axis=-1)
        if near.any():
            limit: Array | float = 1.0 if settings.remedy == "floor" else NEAR_LIMIT
            if settings.remedy == "floor" and settings.strength == DEFAULT_FLOOR:
                real = batch.weights[near] * data.total >= REAL_ROWS * (data.d + 1) * data.one_row
                limit = np.where(real, BELOW_FLOOR, 1.0)
            sound[near] = (em.remedy.pressure(batch.components[near]) < limit).all(axis=-1)
        return sound

    def _leap(self, before: Mixture, plain: Mixture, streaks: Array) -> tuple[Mixture, Mask]:
        """Go on past `plain`, the further the longer it has gone well, if that is still a mixture."""
        # Hard assignment moves in jumps, which have no direction to go on in. And a straight line through
        # covariances leaves a structure that is not linear.
        if self.settings.traits.soft and STRUCTURES[self.settings.covariance].linear:
            pace = np.maximum(streaks - 2, 0) / (streaks + 1)
        else:
            pace = np.zeros(streaks.shape)
        if not pace.any():
            return plain, pace > 0
        trial = plain.beyond(before, pace)
        legal = (trial.weights > 0.3 * plain.weights).all(axis=-1) & self.em.is_healthy(trial.components)
        if self.settings.noise:
            legal &= trial.noise_weight > 0.3 * plain.noise_weight
        return trial.where(legal | (pace == 0), plain), legal & (pace > 0)


def climb(
    em: EM, attempts: Sequence[Attempt], iterations: int, budget: Budget, bar: float = -np.inf
) -> Work[list[Attempt]]:
    """Take each attempt at most so many iterations further, or until the objective `bar` is out of its reach.

    Those that degenerate are left out.
    """
    reached = {index: attempt for index, attempt in enumerate(attempts) if attempt.settled}
    moving = [index for index in range(len(attempts)) if index not in reached]
    size = batch_size(em.data, em.settings)
    for group in (moving[low : low + size] for low in range(0, len(moving), size)):
        algorithm = Momentum(em, [attempts[index] for index in group], iterations, budget, bar)
        for state in iterate(algorithm, algorithm.begin()):
            if state.status != "running":
                reached |= {group[place]: end for place, end in state.fit.ended.items()}
            yield budget.share
    budget.lost += len(attempts) - len(reached)
    return [reached[index] for index in sorted(reached)]
