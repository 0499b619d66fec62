"""The inputs that the user's functions are tried on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from em_core.algorithms.em import EM
from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.families import bind
from em_core.families.covariance import Matrices, Variances
from em_core.families.moments import Moments
from em_core.lab.code.parameters import GAUSSIAN, Parameters, model, trials_of
from em_core.messages import InputError, Message, Template
from em_core.models.mixture import e_step, m_step
from em_core.runs.beginning import first_state
from em_core.runs.preparation import prepare
from em_core.settings.checked import Settings, make_settings

MOST_ROWS = 2_000
"""Of the figure's points, only the first so many are used, so that their row numbers stay true."""
WORST_CONDITION = 1e6

Figure = tuple[Array, int, Mapping[str, Any] | None]
"""The figure's points, its k, and the parameters on show."""

CASE_FIGURE = Template("the figure's {cut:if first {most:,} |}points")
CASE_TILTED = Template("tilted components of unequal weight")
CASE_3D = Template("points in three dimensions")
CASE_1D = Template("points in one dimension")
CASE_COUNTS = Template("{d:plural column} of counts up to {most:,}")
CASE_FAR = Template("points far from every component")
CASE_OFFSET = Template("points ten million from the origin")


class Case(NamedTuple):
    """`name` can follow the word "on"."""

    name: Message
    x: Array
    mixture: Parameters

    def prepared(self, **settings: Any) -> tuple[Dataset, Settings]:
        checked = _plain_settings(self.mixture.model, self.mixture.k, **settings)
        return prepare(self.x, checked), checked

    def moved(self, by: Array) -> "Case":
        """The points and the components, both shifted."""
        family = self.mixture.family(len(by))
        shifted = bind(replace(family.data, origin=by), family.model)
        return Case(self.name, self.x + by, self.mixture.but(**shifted.describe(family.read(self.mixture.arrays))))

    def responsibilities(self) -> Array:
        """The library's E-step, as (N, K)."""
        em = EM(*self.prepared())
        return e_step(em.family, em.mixture_of(self.mixture.arrays))[0].T

    def refitted(self, resp: Array) -> Parameters:
        """The library's M-step."""
        em = EM(*self.prepared())
        found = m_step(em.family, resp.T, em.mixture_of(self.mixture.arrays))
        return self.mixture.but(weights=found.weights, **em.family.describe(found.components))


def _plain_settings(model: Settings, k: int, **settings: Any) -> Settings:
    return make_settings(k, **{"family": model.family, "trials": trials_of(model), "remedy": "none", **settings})


def _from_moments(model: Settings, weights: Array, moments: Moments) -> Parameters:
    family = Parameters(model, {}).family(moments.means.shape[1])
    return Parameters(model, {"weights": weights, **family.describe(family.from_moments(moments))})


def round_start(means: Any, deviation: float, model: Settings = GAUSSIAN) -> Parameters:
    centres = np.array(means, dtype=np.float64)
    k, d = centres.shape
    return _from_moments(model, np.full(k, 1 / k), Moments(centres, Variances(np.full((k, d), deviation**2))))


def blobs(seed: int, *clusters: tuple[int, list[float], float]) -> Array:
    """Round clusters, each given as its rows, mean and deviation."""
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.normal(mean, deviation, (rows, len(mean))) for rows, mean, deviation in clusters])


def tilted(name: Message, k: int, d: int, model: Settings, origin: float = 0.0) -> Case:
    """Overlapping components that differ in everything, so that no factor of the density cancels."""
    rng = np.random.default_rng(10 * k + d)
    roots = rng.normal(0, 0.4, (k, d, d)) + np.eye(d) * rng.uniform(0.9, 1.5, (k, 1, 1))
    weights, moments = np.arange(1.0, k + 1), Moments(rng.normal(1, 1, (k, d)), Matrices(roots @ roots.swapaxes(1, 2)))
    mixture = _from_moments(model, weights / weights.sum(), moments)
    if "dof" in mixture.arrays:
        mixture = mixture.but(dof=2 + weights)
    return Case(name, rng.normal(1.3, 1.4, (41, d)), mixture).moved(np.full(d, origin))


def counted(k: int, d: int, family: Settings, most: int) -> Case:
    """Overlapping components of counts up to `most`, which is also the number of any trials."""
    rng, weights = np.random.default_rng(10 * k + d), np.arange(5.0, k + 5)
    means = most / 2 + np.sqrt(most) * rng.permuted(np.linspace([-0.45] * d, 0.4, k), axis=0)
    mixture = _from_moments(model(family.family.name, most), weights / weights.sum(), Moments(means, Variances(means)))
    return Case(Message(CASE_COUNTS, d=d, most=most), rng.binomial(most, 0.5, (41, d)).astype(np.float64), mixture)


def ordinary(model: Settings) -> list[Case]:
    if model.family.discrete:
        return [counted(k, d, model, most) for k, d, most in ((3, 2, 10), (4, 1, 12), (2, 6, 1))]
    shapes = [(CASE_TILTED, 3, 2), (CASE_3D, 2, 3), (CASE_1D, 4, 1)]
    return [tilted(Message(name), k, d, model) for name, k, d in shapes if d > 1 or not model.family.conditional]


def extreme(model: Settings) -> list[Case]:
    """Inputs on which a step that is right on paper can fail."""
    if model.family.discrete:
        return [counted(2, 2, model, 100_000)]
    # The last two rows lie far out but near the border, so that to give them to the nearest mean is wrong too.
    x = np.concatenate([blobs(1, (10, [-1, 0], 1), (10, [1, 0], 1)), [[0.3, 60], [-0.6, -900]]])
    far = Case(Message(CASE_FAR), x, round_start([[-1, 0], [1, 0]], 1, model).but(weights=np.r_[0.3, 0.7]))
    return [far, tilted(Message(CASE_OFFSET), 3, 2, model, 1e7)]


def of_figure(figure: Figure | None, model: Settings) -> list[Case]:
    """The figure's points, if a mixture can be fitted to them: with the parameters on show, if those are healthy."""
    if figure is None:
        return []
    points, k, shown = figure
    x = points[:MOST_ROWS]
    name = Message(CASE_FIGURE, cut=len(x) < len(points), most=MOST_ROWS)
    for start in (shown or "points", "points"):
        try:
            settings = _plain_settings(model, k, start=start)
            em = EM(prepare(x, settings), settings)
            before = first_state(em).fit.mixture
        except InputError:
            continue
        after = m_step(em.family, e_step(em.family, before)[0], before)
        # Near a collapse the last digits decide everything, and two right answers would differ.
        variances = np.ones(1)
        if settings.family.width_name:
            variances = np.linalg.eigvalsh(
                np.concatenate([it.components.covariances.matrices for it in (before, after)])
            )
        if variances.min() * WORST_CONDITION > max(1, variances.max()) and after.weights.min() * len(x) > 0.01:
            return [
                Case(name, x, Parameters(model, {"weights": before.weights, **em.family.describe(before.components)}))
            ]
    return []
