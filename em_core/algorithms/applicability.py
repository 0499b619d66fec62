"""Which settings go together, and the whole table of them as JSON."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from em_core.algorithms.options import (
    DEFAULTS_BEFORE_3,
    HOLDING_REMEDIES,
    MAX_K,
    OPTIONS,
    PENALISING_REMEDIES,
    SCENE_VERSION,
)
from em_core.algorithms.traits import TRAITS
from em_core.data.checks import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from em_core.families import FAMILIES


class Obstacle(NamedTuple):
    """Another setting, whose value is none of those `allowed`."""

    other: str
    allowed: tuple[str | bool, ...]
    strict: bool


def obstacle(name: str, raw: Mapping[str, Any]) -> Obstacle | None:
    """What leaves the setting `name` without effect, or rules out its value."""
    option, value = OPTIONS[name], raw.get(name)
    chosen = [choice.applies for choice in option.choices if isinstance(value, str) and choice.value == value]
    for applies, strict in ((option.applies, option.strict), *((it, True) for it in chosen)):
        for other, allowed in applies.items():
            found = OPTIONS[other].default if raw.get(other) is None or obstacle(other, raw) else raw[other]
            if (found if isinstance(found, str | bool) else "explicit") not in allowed:
                return Obstacle(other, allowed, strict)
    return None


def applicable(raw: Mapping[str, Any]) -> dict[str, Any]:
    """What was chosen in a form that keeps every control's value: without what has no effect, or was left alone."""
    chosen = {name: value for name, value in raw.items() if (name, value) != ("max_iter", OPTIONS["max_iter"].default)}
    return {name: value for name, value in chosen.items() if name not in OPTIONS or not obstacle(name, raw)}


def describe_options() -> dict[str, Any]:
    """As strict JSON: the `options`, traits of `algorithms`, `families` and `remedies`, `limits` and `scenes`."""

    def plain(value: Any) -> Any:
        value = value._asdict() if hasattr(value, "_asdict") else value
        if isinstance(value, Mapping):
            return {name: plain(item) for name, item in value.items()}
        return [plain(item) for item in value] if isinstance(value, tuple) else value

    families = {
        name: {
            "parameters": it.parameters,
            "discrete": it.discrete,
            "elliptical": it.structure is None,
            "width": it.width,
            "conditional": it.modelled != slice(None),
        }
        for name, it in FAMILIES.items()
    }
    limits = {"rows": MAX_ROWS, "columns": MAX_COLUMNS, "cells": MAX_CELLS, "k": MAX_K}
    remedies = {"holding": HOLDING_REMEDIES, "penalising": PENALISING_REMEDIES}
    traits = {"algorithms": TRAITS, "families": families, "remedies": remedies}
    scenes = {"version": SCENE_VERSION, "defaults_before_3": DEFAULTS_BEFORE_3}
    return dict(plain({"options": OPTIONS, **traits, "limits": limits, "scenes": scenes}))
