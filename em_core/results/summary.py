"""What a state amounts to: its criteria and sums of squares."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from em_core.algorithms.clustering import Clustering, snapshot
from em_core.algorithms.em import EM, MixtureFit
from em_core.algorithms.loop import State
from em_core.data.arrays import Array, Indices
from em_core.data.checks import WIDE
from em_core.data.scores import keep_to_known, normalize
from em_core.families.covariance import Covariances, Matrices, Variances
from em_core.families.moments import Moments, weighted_moments
from em_core.messages import Message, Template
from em_core.results.notes import notes_on
from em_core.runs.beginning import em_for
from em_core.settings.checked import Settings
from em_core.settings.options import PENALISING_REMEDIES

COMPONENT_UNCLAIMED = Template(
    "Component {component:component} is slight, and the likeliest for no row. It may fit noise; try a lower k."
)


def objective_name(settings: Settings) -> str:
    return "penalised " * (settings.remedy in PENALISING_REMEDIES) + settings.traits.objective


def softened(algorithm: Clustering[Any]) -> Clustering[Any]:
    """For a mixture, the algorithm whose responsibilities are probabilities, however the mixture was fitted."""
    settings = algorithm.settings
    hard = settings.is_mixture and not settings.traits.soft
    return em_for(algorithm.data, replace(settings, algorithm="em")) if hard else algorithm


def summarize(algorithm: Clustering[Any], state: State[Any], *, quick: bool = False) -> dict[str, Any]:
    """The result without `history` and `labels`: strict JSON, but for its `notes`. A key that does not apply is None.

    `quick` reads no rows. It leaves None in `icl` and `entropy`, in means and covariances that only describe the
    clusters and, except for k-means, in `within_ss` and `variance_explained`.
    """
    data, settings = algorithm.data, algorithm.settings
    entry, plain_start = snapshot(data, state), settings.traits.variational and not state.iteration
    summary: dict[str, Any] = {
        "algorithm": settings.algorithm,
        "covariance": settings.covariance if settings.is_mixture and settings.family.takes_covariance else None,
        "k": settings.k,
        "status": state.status,
        "iterations": state.iteration,
        "n": int(data.total) if data.total.is_integer() else data.total,
        "objective_name": "log-likelihood" if plain_start else objective_name(settings),
        **{key: entry.get(key) for key in ("objective", "weights", "means", "covariances", "log_likelihood")},
        **dict.fromkeys(("n_parameters", "bic", "aic", "icl", "sabic", "entropy", "within_ss", "variance_explained")),
        "medoids": entry.get("medoids"),
        "total_cost": state.objective if settings.traits.medoids else None,
        "degenerate": entry["degenerate"],
        "notes": list(notes_on(algorithm, state)),
    }
    if not settings.has_default_family or settings.noise:
        own = {name: entry[name] for name in (*settings.family.parameters, "noise_weight") if name in entry}
        summary |= {"family": settings.family.name, **own}
    if settings.family.made_for_table:
        summary["levels"] = [levels and list(levels) for levels in settings.family.column_levels]
        summary["column_families"] = list(settings.family.column_families)
    if data.labelling is not None and data.labelling.names:
        summary["cluster_names"] = data.labelling.cluster_names(settings.k)
    if settings.pins is not None:
        summary["pins"] = settings.pins.as_json(settings.family)
    if isinstance(algorithm, EM) and not settings.traits.variational:
        count = algorithm.n_parameters(state.fit)
        summary |= algorithm.model_figures(state.fit)
        deviance = -2 * state.fit.log_likelihood
        summary |= {"n_parameters": count, "bic": deviance + count * math.log(data.total), "aic": deviance + 2 * count}
        summary["sabic"] = deviance + count * math.log((data.total + 2) / 24)  # Sclove (1987).

    # Sums of squares are in the units that k-means would see.
    units = np.ones(data.d) if settings.standardize else data.scale**2
    total = data.total * float(data.column_variances @ units)
    if not quick:
        members, certainty, summary["entropy"] = _memberships(algorithm, state)
        x = data.x if data.gaps is None else imputed(algorithm, state.fit, data.observed, data.known)
        has_own_covariances = settings.is_mixture and settings.family.takes_covariance
        diagonal = data.d > WIDE or has_own_covariances
        counts, clusters = _clusters(x, data.row_weights, members, settings.k, diagonal)
        if settings.noise or data.gaps is not None:  # Of the same rows and cells as the sum within the clusters.
            weight, whole = _clusters(x, data.row_weights, members // settings.k, 1, diagonal=True)
            total = float(weight @ whole.covariances.variances @ units)
        if summary["bic"] is not None:
            summary["icl"] = summary["bic"] - 2 * certainty
            summary["notes"] += unclaimed(state, counts)
        if not has_own_covariances:
            summary["covariances"] = clusters.outward(data).covariances.values.tolist()
        if settings.is_mixture and not has_own_covariances:
            summary["means"] = data.outward(np.where(counts[:, None] > 0, clusters.means, state.fit.means)).tolist()
        summary["within_ss"] = float(counts @ clusters.covariances.variances @ units)
    if settings.algorithm == "kmeans":
        summary["within_ss"] = state.objective
    if settings.family.categories:  # Codes have no squares to sum.
        summary["within_ss"] = None
    if summary["within_ss"] is not None:
        explained = 1 - summary["within_ss"] / total if total else 0.0
        summary["variance_explained"] = explained if abs(explained) > 1e-12 else 0.0
    return summary


def unclaimed(state: State[Any], counts: Array) -> list[Message]:
    """On much data, a component that fits only noise can have the weight of many rows, and be the label of none."""
    ended = state.iteration and state.status != "running" and not state.degenerate
    slight = np.flatnonzero((counts == 0) & (state.fit.weights < 0.01)).tolist() if ended else []
    return [Message(COMPONENT_UNCLAIMED, component=component) for component in slight]


class Memberships(NamedTuple):
    labels: Indices
    """Of the rows that count."""
    certainty: float
    """The log probability of those labels."""
    entropy: float | None
    """The relative entropy: 1 if every row is sure of its component, and 0 if all are equally likely."""


def _memberships(algorithm: Clustering[Any], state: State[Any]) -> Memberships:
    data = algorithm.data
    counted = slice(None) if data.kept is None else data.kept
    if not algorithm.settings.is_mixture:
        return Memberships(algorithm.labels(state.fit)[counted], 0.0, None)
    blocks = softened(algorithm).responsibilities(state.fit)
    found = [(block.argmax(axis=0), block.max(axis=0), _entropies(block)) for _, block in blocks]
    members, largest, entropies = (np.concatenate(parts)[counted] for parts in zip(*found, strict=True))
    classes = algorithm.settings.k + algorithm.settings.noise
    entropy = None
    if classes > 1:
        entropy = max(0.0, 1 - float(entropies @ data.row_weights) / (data.total * math.log(classes)))
    if isinstance(algorithm, EM) and (joint := algorithm.joint_labels(state.fit)):
        return Memberships(joint[0][counted], joint[1], entropy)
    return Memberships(members, float(np.log(largest) @ data.row_weights), entropy)


def _entropies(responsibilities: Array) -> Array:
    """Measure each row's doubt about its component, in nats. `responsibilities` is (K, n)."""
    entropies: Array = -np.einsum("kn,kn->n", responsibilities, np.log(np.maximum(responsibilities, 1e-300)))
    return entropies


def imputed(algorithm: Any, fit: MixtureFit, x: Array, known: "Indices | None" = None) -> Array:
    """(d, n) with each NaN replaced by its expected value. Noise expects the middle of its box."""
    data, k, blocks = algorithm.data, len(fit.weights), []
    for rows, shares in algorithm.kernel.log_joint(x, fit.mixture):
        normalize(keep_to_known(shares, known, rows))
        largest = algorithm.family.declared.largest_by_row(x[:, rows])
        middle = data.noise_bounds.mean(axis=0)[:, None] if largest is None else largest / 2
        noise = shares[k:].sum(axis=0) * middle
        noise[algorithm.family.declared.categories] = 0.0  # It favours no level.
        blocks.append(algorithm.kernel.impute(x[:, rows], fit.mixture, shares[:k]) + noise)
    return np.where(np.isnan(x), np.concatenate(blocks, axis=1), x)


def filled(algorithm: Clustering[Any], fit: MixtureFit, points: Array, known: "Indices | None" = None) -> Array:
    """The same for rows (n, d) in the user's units. Observed cells keep every digit."""
    expected = algorithm.data.outward(imputed(algorithm, fit, algorithm.data.coordinates_of(points), known).T)
    return np.where(np.isnan(points), expected, points)


def described_clusters(algorithm: Clustering[Any], state: State[Any], diagonal: bool) -> Covariances:
    """The covariances of the rows that have each label, in the user's units."""
    data = algorithm.data
    x = data.x if data.gaps is None else imputed(algorithm, state.fit, data.observed, data.known)
    members = _memberships(algorithm, state).labels
    return _clusters(x, data.row_weights, members, algorithm.settings.k, diagonal)[1].outward(data).covariances


def _clusters(x: Array, weights: Array, members: Indices, k: int, diagonal: bool) -> tuple[Array, Moments]:
    """The weight and the moments of each of the first k clusters."""
    d, counts = len(x), np.bincount(members, weights, k)[:k].astype(np.float64)
    found = Moments(np.zeros((k, d)), Variances(np.zeros((k, d))) if diagonal else Matrices(np.zeros((k, d, d))))
    order = members.astype(np.min_scalar_type(k)).argsort(kind="stable")  # Small integers sort in one pass.
    each = np.split(order, np.bincount(members, minlength=k).cumsum()[:k])
    for cluster in np.flatnonzero(counts).tolist():
        rows = each[cluster]
        own = weighted_moments(x.take(rows, axis=1), weights[rows][None], diagonal)
        found.means[cluster], found.covariances.values[cluster] = own.means[0], own.covariances.values[0]
    return counts, found
