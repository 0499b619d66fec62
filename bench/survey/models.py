"""A seeded table for every kind of model. Its three groups overlap a little, as real ones do."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import em_core
from em_core.data.arrays import Array

K = 3
COLUMNS = 4
SIZES = (400, 50_000)
SEED = 27


class Logistic(em_core.Family):
    """A reader's own family, which has only a density."""

    parameters = {"centre": "location", "width": "scale"}

    def log_density(self, x: Array, centre: Array, width: Array) -> Array:
        z = np.abs(x - centre) / width
        return np.asarray((-z - 2 * np.log1p(np.exp(-z)) - np.log(width)).sum(axis=1))


class Model(NamedTuple):
    name: str
    points: Array
    settings: dict[str, Any]

    @property
    def is_plain_json(self) -> bool:
        """Whether a scene or the command's flags can hold its settings as they are."""
        simple = all(isinstance(value, str | int) for value in self.settings.values())
        return simple and self.settings.get("family") not in ("categorical", "0 or gamma")


def models(n: int) -> Iterator[Model]:
    """Yield each model with a table of `n` rows. The plain Gaussian mixture is first."""
    rng = np.random.default_rng([n, SEED])
    groups = rng.choice(K, n, p=[0.45, 0.35, 0.2])
    places = np.array([[0.0, 1.0, 0.5, 0.2], [1.0, 0.0, 0.3, 0.9], [0.6, 0.7, 1.0, 0.0]])
    place = places[groups]
    tilts = np.eye(COLUMNS) + 0.25 * rng.normal(size=(K, COLUMNS, COLUMNS))
    offsets = np.einsum("nij,nj->ni", tilts[groups], rng.normal(size=place.shape))
    points = 5 * place + offsets
    gaps = np.where(rng.random(points.shape) < 0.1, np.nan, points)
    gaps[:, 0] = points[:, 0]
    heavy = 5 * place + offsets / np.sqrt(rng.gamma(2, 1 / 2, (n, 1)))
    amounts = rng.gamma(8, (0.2 + 2 * place) / 8)
    answers = rng.binomial(3, 0.15 + 0.7 * np.hstack([place, place])).astype(float)
    x = rng.uniform(-2, 2, n)
    curves = np.column_stack([x, np.choose(groups, [x, -x, 0.2 * x + 2]) + 0.25 * rng.normal(size=n)])
    states = groups[np.arange(n) // 8]

    yield Model("Gaussian", points, {})
    for structure in ("diag", "tied", "VEI", "VEV", "VVE"):
        yield Model(f"covariance {structure}", points, {"covariance": structure})
    yield Model("a prior", points, {"remedy": "prior"})
    yield Model("row weights", points, {"sample_weight": rng.integers(1, 5, n)})
    yield Model("gaps", gaps, {"missing": "keep"})
    yield Model("known labels", points, {"known": [int(it) for it in groups[:9]] + [None] * (n - 9)})
    yield Model("noise", heavy, {"noise": True})
    yield Model("Student-t", heavy, {"family": "student-t"})
    yield Model("Student-t with gaps", heavy + (gaps - points), {"family": "student-t", "missing": "keep"})
    yield Model("lines", curves, {"family": "lines"})
    yield Model("networks", curves, {"family": "networks"})
    for family in ("gamma", "log-normal"):
        yield Model(family, amounts, {"family": family})
    yield Model("exponential", rng.exponential(20**place), {"family": "exponential"})
    yield Model("Poisson", rng.poisson(2 + 12 * place).astype(float), {"family": "poisson"})
    yield Model("binomial", answers, {"family": "binomial", "trials": 3})
    yield Model("negative binomial", rng.poisson(12 * amounts).astype(float), {"family": "negative-binomial"})
    yield Model("latent classes", answers, {"family": "categorical"})
    yield Model(
        "mixed columns", np.hstack([points[:, :2], answers[:, 2:4]]), {"family": {2: "categorical", 3: "poisson"}}
    )
    yield Model("a hurdle", amounts * (rng.random(place.shape) < 0.4 + 0.5 * place), {"family": "0 or gamma"})
    yield Model("an own family", points, {"family": Logistic})
    yield Model("a chain", 3 * places[states, :2] + offsets[:, :2], {"model": "hmm"})
    yield Model(
        "a chain of counts",
        rng.poisson(10 + 15 * places[states, :1]).astype(float),
        {"model": "hmm", "family": "poisson"},
    )
    for algorithm in ("hard-em", "variational", "kmeans", "kmedoids"):
        yield Model(algorithm, points, {"algorithm": algorithm})
