"""How one row is assigned, as a table to read across."""

import math
from collections.abc import Iterator
from typing import Any, NotRequired, TypedDict

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.em import EM
from em_core.algorithms.loop import State
from em_core.data.arrays import Array
from em_core.lab.explain.factors import Factor, factors_of
from em_core.lab.explain.facts import influence_of
from em_core.lab.explain.formatter import Sentence, sentence, together
from em_core.lab.user_steps import ReportedFit
from em_core.messages import Message, Template
from em_core.settings.checked import Settings

UNDERFLOW = math.log(5e-324)

BAYES_SOFT = Template("Each responsibility is that component's product divided by the sum.")
BAYES_HARD = Template(
    "Hard EM gives the whole point to the largest product, that of {noise:if the noise|{j:component}}."
)
BAYES_KNOWN = Template(
    "This point is known to come from {j:component}, which takes all of it. Bayes' rule alone would give it "
    "{share:digits 2}. The log-likelihood counts that one product, and not the sum."
)
BAYES_USER = Template(
    "The last column is from your E-step. By Bayes' rule it would be each product divided by the sum."
)
ALL_UNDERFLOW = Template(
    "Every product here would round to 0 as a float, and 0/0 is no answer, so EM works in logarithms."
)
SOME_UNDERFLOW = Template("The smallest is beyond a float, and is worked out from its logarithm.")
DENSITY_ABOVE_ONE = Template("A density is not a probability: it can be far above 1.")
MEANING_OF_DISCOUNT = Template(
    "The discount is for a component's uncertain parameters: the fewer its points, the less it claims."
)
NO_DISCOUNT = Template("The start is an ordinary mixture, so nothing is discounted yet.")
PROBABILITY_OF_COUNTS = Template("Each probability is that of exactly {d:one this count|these counts}.")
PRODUCT_OF_FACTORS = Template(
    "Each {discrete:if probability|density} is the product of its factors: within a component they are independent."
)
DENSITY_OF_RESPONSE = Template("Each density is that of the last column, given the {others:one first|others}.")
DENSITY_OF_OBSERVED = Template(
    "This row lacks {n:plural cell}, so each {discrete:if probability|density} is that of the cells that it has."
)
DENSITY_OF_NOISE = Template("The noise gives every point the same {discrete:if probability|density}.")
INFLUENCE_ON_MEAN = Template(
    "By its distance from {j:component}, its share there counts {influence:digits 2} times for the mean."
)
ROW_LEFT_OUT = Template("This row is left out of the fit.")
NEAREST_TAKES_ALL = Template(
    "There are no probabilities here: the nearest {centre}, {j:component}, takes the whole point. "
    "{squared:if The square of that|That} distance, {cost:digits 3}, is its part of the "
    "total.{standardised:if  Distances are between standardised columns.|}"
)


class Working(TypedDict):
    """Each number is a natural logarithm, because no float may hold the number itself. None is that of 0.

    For each component, and then any noise, `cells` has the prior, the density, the discount of variational Bayes, and
    their product; or else the distance. `shares` has how much of the row each gets. `total` is the sum of the products.
    A row that is left out of the fit has only a `remark`. Where the columns have families of their own, the density is
    the product of the `factors`.
    """

    cells: list[list[float | None]]
    shares: list[float | None]
    total: float | None
    remark: Sentence
    factors: NotRequired[list[Factor]]


def work_through(algorithm: Clustering[Any], state: State[Any], row: int) -> Working:
    data = algorithm.data
    if data.kept is not None and row not in data.kept:
        return {"cells": [], "shares": [], "total": None, "remark": sentence(Message(ROW_LEFT_OUT))}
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
    known = -1 if em.data.given_known is None else int(em.data.given_known[row])
    discounts = [products - plain[:, 0]] * settings.traits.variational
    excess = math.log(np.exp(gaps).sum())
    if isinstance(fit, ReportedFit):
        shares, rule = np.log(fit.responsibilities[:, row]), Message(BAYES_USER)
    elif known >= 0:
        shares = _all_to(known, len(products))
        rule = Message(BAYES_KNOWN, j=known, share=math.exp(gaps[known] - excess))
    elif settings.traits.soft:
        shares, rule = gaps - excess, Message(BAYES_SOFT)
    else:
        shares, rule = _all_to(best, len(products)), Message(BAYES_HARD, j=best, noise=best == settings.k)
    caution = Message(DENSITY_ABOVE_ONE) if densities.max() > 0 and not em.settings.family.discrete else None
    # A faded component's discount is always beyond a float, and has its own sentence.
    if (densities if discounts else products).min() < UNDERFLOW:
        caution = Message(ALL_UNDERFLOW if products[best] < UNDERFLOW else SOME_UNDERFLOW)
    working: Working = {
        "cells": [finite(logs) for logs in np.column_stack([priors, densities, *discounts, products])],
        "shares": finite(shares),
        "total": finite(products + excess)[best],
        "remark": sentence(together(rule, *_of_the_model(em, state, point, best), caution)),
    }
    if factors := factors_of(em.family, fit.mixture, point[0]):
        working["factors"] = factors
    return working


def _of_the_model(em: EM, state: State[Any], point: Array, best: int) -> Iterator[Message]:
    """What the table's numbers mean, where that is not what they mean for Gaussians."""
    settings, family = em.settings, em.settings.family
    if settings.traits.variational:
        yield Message(MEANING_OF_DISCOUNT if state.iteration else NO_DISCOUNT)
    if family.made_for_table:
        yield Message(PRODUCT_OF_FACTORS, discrete=family.discrete)
    elif family.discrete:
        yield Message(PROBABILITY_OF_COUNTS, d=len(point[family.modelled]))
    if family.is_regression:
        yield Message(DENSITY_OF_RESPONSE, others=em.data.d - 1)
    if missing := int(np.isnan(point).sum()):
        yield Message(DENSITY_OF_OBSERVED, n=missing, discrete=family.discrete)
    if settings.noise:
        yield Message(DENSITY_OF_NOISE, discrete=family.discrete)
    influence = influence_of(em, state.fit, point)
    if influence is not None and best < settings.k and not isinstance(state.fit, ReportedFit):
        yield Message(INFLUENCE_ON_MEAN, j=best, influence=influence[best, 0])


def _by_distance(costs: Array, settings: Settings) -> Working:
    best, traits = int(costs.argmin()), settings.traits
    facts = {"centre": traits.centre, "squared": not traits.medoids, "standardised": settings.standardize}
    return {
        "cells": [[log] for log in finite(np.log(costs) / (1 if traits.medoids else 2))],
        "shares": finite(_all_to(best, len(costs))),
        "total": None,
        "remark": sentence(Message(NEAREST_TAKES_ALL, j=best, cost=costs[best], **facts)),
    }


def _all_to(component: int, k: int) -> Array:
    return np.where(np.arange(k) == component, 0.0, -np.inf)


def finite(logarithms: Array) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in logarithms.tolist()]
