"""A mixture of any family, and its E-step and M-step as they stand in the textbook."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from em_core.data.arrays import Array, Mask, Record, along
from em_core.data.scores import keep_to_known, share_out
from em_core.families.bound import BoundFamily
from em_core.families.moments import LEAST_WEIGHT, counts_of


@dataclass(eq=False)
class Mixture(Record):
    """Weights (K,), and the parameters of the K components. Any noise component has the weight that is left."""

    weights: Array
    components: Any

    @property
    def noise_weight(self) -> Array:
        left: Array = np.maximum(1 - self.weights.sum(axis=-1), LEAST_WEIGHT)
        return left

    def reordered(self, order: list[int]) -> Self:
        """Number the components in another order."""
        return self[order]

    def beyond(self, before: Self, pace: Array) -> Self:
        """Go on from `before` past each mixture of this batch, by `pace` times the way between them."""
        return self.map(lambda new, old: new + along(pace, new) * (new - old), before)


def log_noise(family: BoundFamily[Any], mixture: Mixture, observed: "Mask | None" = None) -> "Array | None":
    """ln(weight x density) of the noise, if the model has any. `observed` (..., d) says which cells a row has.

    The noise is uniform on the box around the data, in the columns that the family models.
    """
    if not family.model.noise:
        return None
    widths = np.log(noise_box(family) * family.data.scale[family.declared.modelled])
    if family.model.noise_density:
        widths -= (np.log(family.model.noise_density) + widths.sum()) / len(widths)
    logs: Array = np.log(mixture.noise_weight) - (
        widths.sum() if observed is None else observed[..., family.declared.modelled] @ widths
    )
    return logs


def log_noise_at(family: BoundFamily[Any], mixture: Mixture, x: Array) -> Any:
    """The same for the rows `x` (d, n). Where each row has its own largest count, the noise is uniform up to that."""
    declared = family.declared
    largest = family.declared.largest_by_row(x)
    if largest is None or family.model.noise_density:
        return log_noise(family, mixture, None if family.data.gaps is None else ~np.isnan(x.T))
    cells = (~np.isnan(x[declared.modelled])).sum(axis=0)
    return np.log(mixture.noise_weight) - cells * np.log1p(np.nan_to_num(largest))


def noise_box(family: BoundFamily[Any]) -> Array:
    """The box's width in each modelled column: for counts, how many whole numbers it spans."""
    low, high = family.data.noise_bounds
    widths = high - low + family.declared.whole_numbers
    return np.where(widths > 0, widths, 1.0)[family.declared.modelled]


def log_joint(family: BoundFamily[Any], x: Array, mixture: Mixture) -> Array:
    """ln(weight x density) as (K, n), for the rows `x` (d, n). A noise component adds a last row."""
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        scores = family.log_density(x, mixture.components)
    scores += np.log(mixture.weights)[:, None]
    if family.model.noise:
        return np.vstack([scores, np.broadcast_to(log_noise_at(family, mixture, x), x.shape[1])])
    return scores


def e_step(
    family: BoundFamily[Any], mixture: Mixture, rows: slice = slice(None), hard: bool = False
) -> tuple[Array, float, float]:
    """Share the rows among the components by Bayes' rule or, if `hard`, give each wholly to the likeliest.

    Returns the shares (K, n), which are the responsibilities times the rows' weights, then the log-likelihood, and
    then the objective. That is the log-likelihood again or, if `hard`, that of the rows with their labels.
    """
    data = family.data
    shares = keep_to_known(log_joint(family, data.observed[:, rows], mixture), data.known, rows)
    weights = None if data.weights is None else data.weights[rows]
    log_likelihood, objective = share_out(shares, weights, hard)
    return shares[: len(mixture.weights)], float(log_likelihood), float(objective)


def m_step(family: BoundFamily[Any], shares: Array, previous: Mixture) -> Mixture:
    """Refit each component to its share of the rows."""
    return Mixture(counts_of(shares) / family.data.total, family.maximize(shares, previous.components))
