"""One whole iteration on a small table, laid out to be checked against pencil work."""

import math
from collections.abc import Iterator
from typing import Any, Literal, TypedDict

from em_core.algorithms import loop
from em_core.data.arrays import Array
from em_core.data.scores import normalize
from em_core.lab.call import Call, snapshot_of
from em_core.lab.homework.arithmetic import Equation
from em_core.lab.homework.m_step import MStep, Sum, words
from em_core.lab.homework.rows import Rows
from em_core.lab.protocol import StateRequest
from em_core.models.remedies import Prior, Ridge


class RowColumn(TypedDict):
    """A number for each row. Of the `kind` "log", they are logarithms, as no float may hold the numbers themselves.

    Null is a missing cell, or the logarithm of 0. Columns with one `title` stand together, one for each `component`.
    """

    title: str
    component: int | None
    kind: Literal["given", "number", "log", "share"]
    values: list[float | None]
    total: float | None


class Worksheet(TypedDict):
    """The E-step's `columns` end with the responsibilities. `rows` count from 0.

    `equations` has the M-step's lines for each component, and then for any noise. They use the `constants`.
    """

    rows: list[int]
    columns: list[RowColumn]
    sums: list[Sum]
    constants: dict[str, float]
    equations: list[list[Equation]]
    e_notes: list[str]
    m_notes: list[str]


def sheet(call: Call[StateRequest]) -> Worksheet:
    before, algorithm = call.args["state"], call.algorithm
    state = call.state(before)._replace(status="running")
    following = loop.advance(algorithm, state)
    after = None if following.fit is state.fit else snapshot_of(call.data, following)
    rows = Rows(algorithm, state)
    step = MStep(rows, before, after)
    return {
        "rows": rows.numbers.tolist(),
        "columns": list(_columns(rows)),
        "sums": step.sums,
        "constants": step.constants,
        "equations": step.equations,
        "e_notes": list(_e_notes(rows)),
        "m_notes": list(_m_notes(step, following)),
    }


def _column(title: str, kind: Any, values: Array, component: int | None = None, summed: bool = False) -> RowColumn:
    numbers = [value if math.isfinite(value) else None for value in values.tolist()]
    total = float(values.sum()) if summed else None
    return {"title": title, "component": component, "kind": kind, "values": numbers, "total": total}


def _columns(rows: Rows) -> Iterator[RowColumn]:
    data, traits = rows.data, rows.settings.traits

    def each(title: str, kind: str, values: Array) -> list[RowColumn]:
        return [_column(title, kind, it, j) for j, it in enumerate(values)]

    yield from (_column(rows.symbol(a), "given", values) for a, values in enumerate(rows.points.T))
    if data.weights is not None:
        yield _column("w", "number" if rows.settings.relative_weights else "given", data.weights)
    if not traits.mixture:
        title = words("distance", squared=not traits.medoids)
        yield from each(title, "number", -rows.scores)
        yield _column(words("least"), "number", -rows.scores.max(axis=0) * data.row_weights, summed=True)
    else:
        discounted = traits.variational and rows.state.iteration > 0
        yield from each(
            words("product", discrete=rows.settings.family.discrete, discounted=discounted), "log", rows.scores
        )
        logs = normalize(rows.scores.copy())
        yield _column(words("sum"), "log", logs)
        if not discounted:
            title = words("log", weighted=data.weights is not None)
            yield _column(title, "number", logs * data.row_weights, summed=True)
    if rows.influence is not None:
        yield from each("u", "number", rows.influence)
    yield from each(words("share", soft=traits.soft), "share", rows.responsibilities)


def _e_notes(rows: Rows) -> Iterator[str]:
    data, settings, traits = rows.data, rows.settings, rows.settings.traits
    symbols = [(rows.symbol(a), name) for a, name in enumerate(data.names or ())]
    if renamed := [words("is", symbol=symbol, name=name) for symbol, name in symbols if not _same(symbol, name)]:
        yield words("names", items=renamed)
    if not traits.mixture:
        yield words("nearest", centre=traits.centre, standardised=settings.standardize)
    else:
        yield words("soft" if traits.soft else "hard")
        yield words("discount" if traits.variational and rows.state.iteration else "likelihood")
    cases = {
        "response": rows.is_regression,
        "noise": settings.noise,
        "u": rows.influence is not None,
        "observed": data.gaps is not None,
        "row_weights": data.weights is not None,
        "left_out": data.n < len(data.points),
    }
    yield from (words(code, relative=settings.relative_weights) for code, applies in cases.items() if applies)


def _same(symbol: str, name: str) -> bool:
    return name == symbol.translate(str.maketrans("₁₂₃₄", "1234"))


def _m_notes(step: MStep, following: loop.State[Any]) -> Iterator[str]:
    settings, data, after = step.settings, step.data, step.after
    if after is None:
        faults = [fault.component for fault in following.degenerate]
        yield words("collapses", js=faults, count=len(faults))
    if settings.traits.medoids:
        assert after
        swapped = [(old, new) for old, new in zip(step.before["medoids"], after["medoids"], strict=True) if old != new]
        yield words("medoids")
        yield from [words("swap", old=old + 1, new=new + 1) for old, new in swapped] or [words("no_swap")]
    if not settings.is_mixture or settings.family.discrete:
        return
    shaped = settings.family.chooses_structure and not settings.fix_covariances
    cases = {
        "about_new": shaped and "κ" not in step.constants,
        "scale": step.rows.influence is not None,
        "symmetric": shaped and data.d > 1 and settings.covariance in ("full", "tied"),
        "tied": shaped and settings.covariance == "tied",
        "diag": shaped and data.d > 1 and settings.covariance == "diag",
        "spherical": shaped and data.d > 1 and settings.covariance == "spherical",
        "units": "v₁" in step.constants,
        "ridge": isinstance(step.remedy, Ridge) and not settings.fix_covariances,
        "prior": isinstance(step.remedy, Prior) and not settings.fix_covariances,
        "variational": step.variational,
        "shrinkage": "κ" in step.constants,
        "filled": data.gaps is not None,
    }
    yield from (words(code) for code, applies in cases.items() if applies)
