"""From parameters to something that predicts, with no rows at hand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import Array
from em_core.data.dataset import Dataset, Scatter
from em_core.results.prediction import Predictor, predictor_for
from em_core.runs.beginning import algorithm_for
from em_core.settings.checked import Settings


class Outline(NamedTuple):
    """All that a model needs to know of its data. `mean` and `covariance` are those of `(row - origin) / scale`."""

    origin: Array
    scale: Array
    mean: "Array | None" = None
    covariance: "Array | None" = None
    box: "Array | None" = None
    """(d, 2): each column's low and high, in the user's units."""
    n: float = 1.0
    names: Sequence[str] | None = None


def predictor_of(
    parameters: Mapping[str, Array], settings: Settings, outline: Outline, iteration: int = 1
) -> Predictor:
    """`parameters` are checked ones, in the user's units. At `iteration` 0 a variational fit is a plain mixture."""
    origin, scale, d = outline.origin, outline.scale, len(outline.origin)
    # The algorithms are written for a data set. This one has the coordinates, and no real rows but any medoids.
    points = parameters["means"] if settings.traits.medoids else _stand_in(settings, outline)[None]
    low, high = (np.zeros(d), np.ones(d)) if outline.box is None else (outline.box.T - origin) / scale
    data = Dataset(
        points=points,
        kept=None,
        origin=origin,
        scale=scale,
        x=np.ascontiguousarray(((points - origin) / scale).T),
        weights=None,
        total=outline.n,
        mean=np.zeros(d) if outline.mean is None else outline.mean,
        column_variances=np.ones(d) if outline.covariance is None else outline.covariance.diagonal(),
        scatter=Scatter(np.zeros((d, 1)), None, np.zeros(d))
        if outline.covariance is None
        else Scatter.given(outline.covariance),
        low=low,
        high=high,
        spread=np.ones(d),
        names=None if outline.names is None else tuple(outline.names),
    )
    if settings.is_chain:
        from em_core.data.timeline import make_timeline

        data = replace(data, timeline=make_timeline(np.ones(1, dtype=bool), None))
    settings = replace(settings, remedy="none")  # It takes no more steps.
    entry: dict[str, Any] = {"iteration": iteration, "objective": 0.0, "log_likelihood": 0.0}
    entry |= {**parameters, "medoids": list(range(settings.k))}
    return predictor_for(data, settings, algorithm_for(data, settings).restore(entry))


def _stand_in(settings: Settings, outline: Outline) -> Array:
    """Make up a row that the family can give. The origin may be outside its support, and the data's mean is not."""
    if outline.mean is None or not settings.is_mixture:
        return outline.origin
    mean = outline.origin + outline.mean * outline.scale
    return mean.round() if settings.family.discrete else mean
