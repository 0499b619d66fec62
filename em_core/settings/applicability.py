"""Which settings go together, and the whole table of them as JSON."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from em_core.data.checks import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from em_core.families import FAMILIES
from em_core.families.family import Family
from em_core.families.parameters import Length
from em_core.families.structures import STRUCTURES
from em_core.settings.options import (
    DEFAULTS_BEFORE_3,
    HOLDING_REMEDIES,
    MAX_K,
    OPTIONS,
    OWN_FAMILY,
    PENALISING_REMEDIES,
    SCENE_VERSION,
    TABLE_FAMILIES,
    Families,
)
from em_core.settings.traits import TRAITS


class Obstacle(NamedTuple):
    """Another setting, whose value is none of those `allowed`."""

    other: str
    allowed: tuple[str | bool, ...]
    strict: bool


def obstacle(name: str, raw: Mapping[str, Any]) -> Obstacle | None:
    """What leaves the setting `name` without effect, or rules out its value."""
    option = OPTIONS[name]
    value = raw.get(name)
    value = option.default if value is None else value
    if isinstance(value, Family):
        value = value.name if value.name in FAMILIES else OWN_FAMILY.value
    choices = (*option.choices, OWN_FAMILY) if name == "family" else option.choices
    chosen = [choice for choice in choices if isinstance(value, str) and value in (choice.value, *choice.aliases)]
    for applies, strict in [(option.applies, option.strict), *((it.applies, it.strict) for it in chosen)]:
        for other, allowed in applies.items():
            found = raw.get(other)
            if found is None or obstacle(other, raw):
                found = OPTIONS[other].default
                # The default may have no effect either, as the floor has none on counts.
                cause = isinstance(found, str) and found in allowed and obstacle(other, {**raw, other: found})
                if cause:
                    return cause._replace(strict=strict)
            if not _allows(allowed, found):
                return Obstacle(other, allowed, strict)
    return None


def _allows(allowed: tuple[str | bool, ...], value: Any) -> bool:
    if isinstance(value, Family):
        return isinstance(allowed, Families) and bool(allowed.admits(value))
    return (value if isinstance(value, str | bool) else "explicit") in allowed


def can_keep_gaps(raw: Mapping[str, Any]) -> bool:
    """Whether a model with these settings can fit and label rows with missing cells."""
    return not obstacle("missing", {**raw, "missing": "keep"})


def applicable(raw: Mapping[str, Any]) -> dict[str, Any]:
    """What was chosen in a form that keeps every control's value: without what has no effect, or was left alone."""
    chosen = {name: value for name, value in raw.items() if (name, value) != ("max_iter", OPTIONS["max_iter"].default)}
    if is_for_table(raw.get("family")):
        from em_core.families.by_column import ByColumn

        raw = {**raw, "family": ByColumn(raw["family"])}
    return {name: value for name, value in chosen.items() if name not in OPTIONS or not obstacle(name, raw)}


def is_for_table(family: Any) -> bool:
    """Tell whether this spells a family that is made for each table."""
    return isinstance(family, Mapping) or (isinstance(family, str) and (family in TABLE_FAMILIES or " or " in family))


def _sizes(family: Family) -> dict[str, None]:
    """Name the settings that give the lengths of a family's axes, each once."""
    axes = (axis for parameter in family.parameters.values() for axis in parameter.axes)
    return dict.fromkeys(axis.attribute for axis in axes if isinstance(axis, Length))


def _plain(value: Any) -> Any:
    if isinstance(value, Length):  # The page looks the setting up.
        return value.attribute
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def describe_family(family: Family) -> dict[str, Any]:
    """Give what the page needs to know of a family, as strict JSON."""
    described = {
        "parameters": family.parameters,
        "discrete": family.discrete,
        "support": family.support,
        "elliptical": family.chooses_structure,
        "width": family.width_name,
        "deviation": family.deviation_name,
        "conditional": family.conditional,
        "curves": family.has_curves,
        "sizes": tuple(_sizes(family)),
        "likelihood": family.likelihood_kind,
    }
    return dict(_plain(described))


def describe_options() -> dict[str, Any]:
    """As strict JSON: the `options`, traits of `algorithms`, `families` and `remedies`, `limits` and `scenes`."""

    families = {name: describe_family(family) for name, family in FAMILIES.items()}
    structures = {name: structure.code for name, structure in STRUCTURES.items()}
    limits = {"rows": MAX_ROWS, "columns": MAX_COLUMNS, "cells": MAX_CELLS, "k": MAX_K}
    remedies = {"holding": HOLDING_REMEDIES, "penalising": PENALISING_REMEDIES}
    traits = {"algorithms": TRAITS, "families": families, "structures": structures, "remedies": remedies}
    scenes = {"version": SCENE_VERSION, "defaults_before_3": DEFAULTS_BEFORE_3}
    own = tuple({option.name: None for family in FAMILIES.values() for option in family.options})
    return dict(_plain({"options": OPTIONS, "own_options": own, **traits, "limits": limits, "scenes": scenes}))
