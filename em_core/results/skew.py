"""Says when a column is skewed, so that several Gaussians or Poissons may be doing the work of one long tail.

A mixture with unequal weights is skewed too, and skewness alone cannot tell the two apart. So the column is fitted
both ways, on a sample, and BIC decides. Two quick tests come first, and most data fail them.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from em_core.algorithms.em import EM
from em_core.algorithms.loop import iterate
from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.data.checks import column_name
from em_core.data.dataset import Dataset, make_dataset
from em_core.data.inspection import count_distinct
from em_core.families import FAMILIES, bind
from em_core.families.covariance import Variances
from em_core.families.family import Family
from em_core.families.moments import Moments, weighted_moments
from em_core.messages import Message, Template
from em_core.models.mixture import Mixture, e_step, m_step
from em_core.runs.beginning import first_state
from em_core.settings.checked import Settings, make_settings

SKEWED = Template(
    "The values in {column} are skewed, with none below 0, so several Gaussians may stand for one long tail. "
    "A skewed `family` describes them clearly better: try {names:or}{alone:if  on that column alone|}."
)
OVERDISPERSED = Template(
    "The counts in {column} vary clearly more than Poisson counts do, so several components may stand for one group. "
    "Try the `family` {names:or}."
)

MOST_COLUMNS, MOST_ROWS, FEWEST_ROWS = 3, 1_000, 50
FEWEST_VALUES = 15
"""Measurements with fewer different values are codes or small counts, which no density describes."""
LOPSIDED = 1.4
"""How many times farther from the median the top tenth of a skewed column begins than the bottom tenth."""
OVERDISPERSION = 1.5
"""The variance of overdispersed counts, as a multiple of their mean."""
CLEARLY = 10.0
"""A difference in BIC that is very strong evidence."""
MOST_SKEWED, MOST_LIGHT = 3, 5
"""The most components of each kind that are tried."""
STEPS = 25


def skew_notes(em: EM, mixture: Mixture) -> Iterator[Message]:
    """Name at most one column that a skewed family describes clearly better, with the families to try."""
    data, own = em.data, em.settings.family
    if not own.light_tailed or em.settings.noise or data.total < FEWEST_ROWS * data.one_row:
        return
    for column, sample in data.remember(("skewed", own.name), partial(_skewed_columns, data, own.discrete)):
        moments = em.family.moments(mixture.components).outward(data)
        marginal = Moments(moments.means[:, [column]], Variances(moments.covariances.variances[:, [column]]))
        rivals = _rivals(own, sample.low[0])
        if _is_beaten(sample, own, Mixture(mixture.weights, marginal), rivals):
            yield Message(
                OVERDISPERSED if own.discrete else SKEWED,
                column=column_name(column, data.names),
                names=[f'"{family.name}"' for family in rivals],
                alone=_rivals(own, np.nanmin(data.points)) != rivals,
            )
            return


def _skewed_columns(data: Dataset, discrete: bool) -> list[tuple[int, Dataset]]:
    """Find the few columns that look most skewed, each with a sample of its values in the user's units."""
    rounding = 1e-12 * np.abs(data.origin)
    places = np.flatnonzero((data.outward(data.low) >= -rounding) & (data.mean > data.low))
    above_least = (data.mean - data.low)[places]
    skews = data.column_variances[places] / (above_least if discrete else above_least**2)
    found = []
    for column in places[np.argsort(-skews)[:MOST_COLUMNS]].tolist():
        rows, weights = np.arange(data.n), data.row_weights / data.one_row
        if data.n > MOST_ROWS:
            rows, weights = sampling.sample(sampling.stream(0), data.n, data.weights, MOST_ROWS)
        values = data.points[data.row_numbers(rows), column]
        seen = ~np.isnan(values)
        values, weights = values[seen], weights[seen]
        if weights.sum() >= FEWEST_ROWS and (_is_overdispersed if discrete else _is_lopsided)(values, weights):
            found.append((column, _sample_of(values.tobytes(), weights.astype(np.float64).tobytes())))
    return found


@lru_cache(MOST_COLUMNS)
def _sample_of(values: bytes, weights: bytes) -> Dataset:
    """A sample remembers its own fits. Those for one k and structure then serve all the others on the same table."""
    return make_dataset(np.frombuffer(values)[:, None], np.frombuffer(weights), "none", None)


def _is_overdispersed(counts: Array, weights: Array) -> bool:
    mean = np.average(counts, weights=weights)
    return bool(np.average((counts - mean) ** 2, weights=weights) > OVERDISPERSION * mean)


def _is_lopsided(values: Array, weights: Array) -> bool:
    order = values.argsort()
    ordered, shares = values[order], weights[order].cumsum() / weights.sum()
    low, median, high = ordered[shares.searchsorted([0.1, 0.5, 0.9])]
    return bool(high - median > LOPSIDED * (median - low) and np.count_nonzero(np.diff(ordered)) >= FEWEST_VALUES)


def _rivals(own: Family, least: float) -> list[Family]:
    """List the skewed families for the same kind of data as `own`, which take values down to `least`."""
    skewed = [family for family in FAMILIES.values() if family.skewed and family.discrete == own.discrete]
    return [family for family in skewed if least > 0 or (least == 0 and family.support != "positive")]


def _is_beaten(sample: Dataset, own: Family, fitted: Mixture, rivals: Sequence[Family]) -> bool:
    """Tell whether a rival clearly beats both the `fitted` moments and every small mixture of the family `own`."""
    k = len(fitted.weights)
    family = bind(sample, _plain_settings(k, own.name))
    with np.errstate(all="ignore"):
        shares, log_likelihood, _ = e_step(family, Mixture(fitted.weights, family.from_moments(fitted.components)))
        rough = {it: min(_bic_of_groups(sample, it, shares), _bic_of_one(sample, it)) for it in rivals}
        best = min(rough.values(), default=math.inf)
        if not best < _bic(log_likelihood, family.n_parameters(k) + k - 1, sample) - CLEARLY:
            return False
        target = _least_bic(sample, own, MOST_LIGHT) - CLEARLY
        return best < target or _least_bic(sample, min(rough, key=rough.__getitem__), MOST_SKEWED) < target


@lru_cache(64)
def _plain_settings(k: int, family: str) -> Settings:
    return make_settings(k, family=family)


def _bic_of_groups(sample: Dataset, declared: Family, shares: Array) -> float:
    """Score one M-step from the groups that `shares` (K, n) make."""
    k = len(shares)
    family = bind(sample, _plain_settings(k, declared.name))
    start = Mixture(np.ones(k), family.from_moments(weighted_moments(sample.x, shares, diagonal=True)))
    return _bic(e_step(family, m_step(family, shares, start))[1], family.n_parameters(k) + k - 1, sample)


def _bic_of_one(sample: Dataset, family: Family) -> float:
    return sample.remember(
        ("BIC of one", family.name), lambda: _bic_of_groups(sample, family, sample.row_weights[None])
    )


def _least_bic(sample: Dataset, family: Family, most: int) -> float:
    """Add components while BIC falls, with a short run for each. A run that collapses does not count."""

    def search() -> float:
        least = _bic_of_one(sample, family)
        for k in range(2, count_distinct(sample.x, most) + 1):
            em = EM(sample, make_settings(k, family=family.name, start="kmeans", max_iter=STEPS, tol=1e-3))
            last = deque(iterate(em, first_state(em)), maxlen=1)[0]
            bic = math.inf if last.degenerate else _bic(last.objective, em.family.n_parameters(k) + k - 1, sample)
            if least < bic < math.inf:
                break
            least = min(least, bic)
        return least

    return sample.remember(("least BIC", family.name), search)


def _bic(log_likelihood: float, parameters: int, sample: Dataset) -> float:
    return parameters * math.log(sample.total) - 2 * log_likelihood
