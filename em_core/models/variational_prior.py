"""The prior of variational Bayes on each component's mean and covariance, and its defaults."""

import numpy as np

from em_core.data.arrays import Array
from em_core.data.dataset import Dataset
from em_core.families.degeneracy import FLATNESS
from em_core.messages import Template, refusal
from em_core.models.rough_groups import definite, typical_covariance
from em_core.settings.checked import Settings
from em_core.settings.explicit_start import OUT_OF_PROPORTION
from em_core.settings.options import OPTIONS

SPARE_ROWS = 5
"""The default scatter is that of d rows and so many more. With fewer, chance clumps keep spare components alive."""
MOST_MEAN_PRECISION = 0.01
"""The default where no row is far from the data's mean. It is mclust's shrinkage."""
MOST_PULL = 0.03
"""The most that the default prior on a mean adds to a scatter, as a share of what the prior on covariances adds."""
FARTHEST = 1e100

WRONG_PRIOR_SIZE = Template("`covariance_prior` is {size} x {size}. The data need {d} x {d}.")


def prior_scatter(data: Dataset, settings: Settings) -> Array:
    """`covariance_prior` (d, d) in the data set's coordinates. It is added to the scatter of each component's rows."""
    chosen = settings.covariance_prior
    if not isinstance(chosen, str):
        scatter = _given_scatter(data, chosen)
    elif chosen == "data":
        n = data.total / data.one_row
        scatter = data.covariance * (n / max(n - 1, 1))
    else:
        scatter = data.remember("narrow prior", lambda: _narrowed(data))
    return definite(scatter)


def prior_mean_precision(data: Dataset, scatter: Array) -> float:
    """The default `mean_precision_prior`.

    The prior adds this times its squared distance from the data's mean to a component's scatter. So it is made small
    enough that, even for a component on the farthest row, that is a small share of `scatter` in every column.
    """
    reach = np.maximum(data.high - data.mean, data.mean - data.low)
    farthest = float((reach**2 / scatter.diagonal()).max())
    least, _ = OPTIONS["mean_precision_prior"].range or (0.0, 0.0)
    return max(least, MOST_PULL / max(farthest, MOST_PULL / MOST_MEAN_PRECISION))


def _narrowed(data: Dataset) -> Array:
    """The data's covariance, cut down in each direction to the scatter of a few rows of a typical group."""
    root = np.linalg.cholesky(definite((data.d + SPARE_ROWS) * typical_covariance(data)))
    whitener = np.linalg.inv(root)
    variances, axes = np.linalg.eigh(whitener @ data.covariance @ whitener.T)
    # Beside a very long axis, rounding hides how long the others are.
    kept = np.minimum(np.maximum(variances, FLATNESS * variances[-1]), 1.0)
    half = root @ axes * np.sqrt(kept)
    scatter: Array = half @ half.T
    return scatter


def _given_scatter(data: Dataset, given: "float | Array") -> Array:
    matrix = given if isinstance(given, np.ndarray) else given * np.eye(data.d)
    if len(matrix) != data.d:
        raise refusal(WRONG_PRIOR_SIZE, size=len(matrix), d=data.d)
    sizes = np.sqrt(matrix.diagonal()) / data.scale
    if not 1 / FARTHEST**0.5 <= sizes.min() <= sizes.max() <= FARTHEST**0.5:
        raise refusal(OUT_OF_PROPORTION, name="covariance_prior", limit=FARTHEST)
    return matrix / data.area
