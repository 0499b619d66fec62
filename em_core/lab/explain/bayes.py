"""How one row is assigned, as a table to read across."""

import math
from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import EM
from em_core.algorithms.loop import State
from em_core.data.arrays import Array
from em_core.lab.explain.facts import influence_of
from em_core.lab.explain.formatter import Sentence, say, sentence, together
from em_core.lab.user_steps import ReportedFit
from em_core.messages import Message
from em_core.settings.checked import Settings

UNDERFLOW = math.log(5e-324)


class Working(TypedDict):
    """Each number is a natural logarithm, because no float may hold the number itself. None is that of 0.

    For each component, and then any noise, `cells` has the prior, the density, the discount of variational Bayes, and
    their product; or else the distance. `shares` has how much of the row each gets. `total` is the sum of the products.
    A row that is left out of the fit has only a `remark`.
    """

    cells: list[list[float | None]]
    shares: list[float | None]
    total: float | None
    remark: Sentence


def work_through(algorithm: Clustering[Any], state: State[Any], row: int) -> Working:
    data = algorithm.data
    if data.kept is not None and row not in data.kept:
        return {"cells": [], "shares": [], "total": None, "remark": sentence(say("left_out"))}
    [(_, block)] = algorithm.scores(state.fit, data.points[row : row + 1])
    with np.errstate(divide="ignore", invalid="ignore"):
        if isinstance(algorithm, EM):
            return _by_bayes(block[:, 0], algorithm, state, row)
        return _by_distance(-block[:, 0], algorithm.settings)


def _by_bayes(products: Array, em: EM, state: State[Any], row: int) -> Working:
    settings, fit, point = em.settings, state.fit, em.data.points[row : row + 1]
    best, priors = int(products.argmax()), np.log([*fit.weights, *[fit.mixture.noise_weight] * settings.noise])
    [(_, plain)] = EM.scores(em, fit, point)
    densities, gaps = plain[:, 0] - priors, products - products[best]
    discounts = [products - plain[:, 0]] * settings.traits.variational
    excess = math.log(np.exp(gaps).sum())
    if isinstance(fit, ReportedFit):
        shares, rule = np.log(fit.responsibilities[:, row]), say("bayes_user")
    elif settings.traits.soft:
        shares, rule = gaps - excess, say("bayes_soft")
    else:
        shares, rule = _all_to(best, len(products)), say("bayes_hard", j=best, noise=best == settings.k)
    caution = say("density") if densities.max() > 0 and not em.settings.family.discrete else None
    # A faded component's discount is always beyond a float, and has its own sentence.
    if (densities if discounts else products).min() < UNDERFLOW:
        caution = say("all_underflow" if products[best] < UNDERFLOW else "some_underflow")
    return {
        "cells": [_finite(logs) for logs in np.column_stack([priors, densities, *discounts, products])],
        "shares": _finite(shares),
        "total": _finite(products + excess)[best],
        "remark": sentence(together(rule, *_of_the_model(em, state, point, best), caution)),
    }


def _of_the_model(em: EM, state: State[Any], point: Array, best: int) -> Iterator[Message]:
    """What the table's numbers mean, where that is not what they mean for Gaussians."""
    settings, family = em.settings, em.settings.family
    if settings.traits.variational:
        yield say("discount" if state.iteration else "no_discount")
    if family.discrete:
        yield say("of_counts", d=em.data.d)
    if family.conditional:
        yield say("of_response", others=em.data.d - 1)
    if missing := int(np.isnan(point).sum()):
        yield say("of_observed", n=missing)
    if settings.noise:
        yield say("of_noise", discrete=family.discrete)
    influence = influence_of(em, state.fit, point)
    if influence is not None and best < settings.k and not isinstance(state.fit, ReportedFit):
        yield say("influence", j=best, influence=influence[best, 0])


def _by_distance(costs: Array, settings: Settings) -> Working:
    best, traits = int(costs.argmin()), settings.traits
    facts = {"centre": traits.centre, "squared": not traits.medoids, "standardised": settings.standardize}
    return {
        "cells": [[log] for log in _finite(np.log(costs) / (1 if traits.medoids else 2))],
        "shares": _finite(_all_to(best, len(costs))),
        "total": None,
        "remark": sentence(say("nearest", j=best, cost=costs[best], **facts)),
    }


def _all_to(component: int, k: int) -> Array:
    return np.where(np.arange(k) == component, 0.0, -np.inf)


def _finite(logarithms: Array) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in logarithms.tolist()]
