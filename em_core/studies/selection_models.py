"""Which models `select` compares. A model is a family and, where it has the choice, a covariance structure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from em_core.families import is_built_in
from em_core.families.family import Family
from em_core.families.structures import STRUCTURES, USUAL_STRUCTURES
from em_core.messages import InputError, Message, Template, message_of, refusal
from em_core.settings.checked import OPTIONS, Settings, check_family, check_value, make_settings
from em_core.settings.options import ORDER_SETTINGS

STRUCTURE_SETS = {"usual": USUAL_STRUCTURES, "all": tuple(STRUCTURES)}
"""Words that stand for several structures."""

SAME_NAME = Template(
    "`family`: two of the families are called {name:quoted}, so their rows could not be told apart. "
    "Give each its own name."
)
NOT_COMPARABLE = Template(
    "`family`: {first} gives {first_kind}, and {second} gives {second_kind}. BIC cannot rank one against the other. "
    "Compare each kind by itself."
)
OTHER_CATEGORIES = Template("`family`: these families take different columns for categories. Compare each by itself.")
FAMILY_LEFT_OUT = Template("The family {family} was left out. {cause}")
STRUCTURES_LEFT_OUT = Template(
    "The {count:one covariance|covariances} {structures:and} {count:one was|were} left out{family}. {cause}"
)


def models_of(k: int, family: Any, covariance: Any, settings: Mapping[str, Any]) -> list[Settings]:
    """Make the settings of each model. `model` may be several too, and the order then reaches only the chains."""
    kinds = dict.fromkeys(check_value(OPTIONS["model"], it or "mixture") for it in _as_list(settings.get("model")))
    models = []
    for kind in kinds:
        unused = ORDER_SETTINGS if kind != "hmm" and len(kinds) > 1 else ()
        own = {name: value for name, value in settings.items() if name not in unused}
        models += _of_one_kind(k, family, covariance, {**own, "model": kind} if settings.get("model") else own)
    return models


def _of_one_kind(k: int, family: Any, covariance: Any, settings: Mapping[str, Any]) -> list[Settings]:
    """Make the settings of each mixture, or of each chain. `family` and `covariance` are each one value or several.

    A setting that only some of the families have reaches only those.
    """
    families = _distinct_families(_as_list(family))
    structures = [name for given in _as_list(covariance) for name in _expanded(given)]
    own_settings = {name for it in families for name in it.option_values()}
    some_choose = any(it.takes_covariance for it in families)
    models: dict[tuple[str, str], Settings] = {}
    for it in families:
        others = own_settings - it.option_values().keys()
        given = {name: value for name, value in settings.items() if name not in others}
        for structure in structures if it.takes_covariance or not some_choose else [None]:
            model = make_settings(k, family=it, covariance=structure, **given)
            models.setdefault((model.family.name, model.covariance), model)
    return list(models.values())


def for_table(points: Any, family: Any, columns: Sequence[str] | None) -> tuple[Any, Any, Sequence[str] | None]:
    """Make the families that need a table. All are fitted to the columns that the first of them keeps."""
    families = _distinct_families(_as_list(family))
    if not any(it.needs_table for it in families):
        return points, family, columns
    from em_core.settings.for_table import settle_columns

    table = None
    for place, asked in enumerate(families):
        if asked.needs_table:
            own, families[place] = settle_columns(points if table is None else table, columns, asked)
            if table is not None and own.levels != table.levels:
                raise refusal(OTHER_CATEGORIES)
            table, columns = own, own.columns
    return table, families, columns


def _as_list(given: Any) -> list[Any]:
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        return [given]
    return list(given) or [None]


def _expanded(structure: Any) -> Sequence[Any]:
    return STRUCTURE_SETS.get(structure, [structure]) if isinstance(structure, str) else [structure]


def _distinct_families(given: Sequence[Any]) -> list[Family]:
    families: dict[str, Family] = {}
    for value in given:
        family = check_family(OPTIONS["family"].default if value is None else value)
        if family.name in families and not is_built_in(family):
            raise refusal(SAME_NAME, name=family.name)
        families.setdefault(family.name, family)
    return list(families.values())


def check_comparable(models: Sequence[Settings]) -> None:
    """Refuse models whose likelihoods are of different things."""
    first = models[0].family
    for family in (model.family for model in models):
        if family.likelihood_kind != first.likelihood_kind:
            kinds = {"first_kind": first.likelihood_kind, "second_kind": family.likelihood_kind}
            raise refusal(NOT_COMPARABLE, first=first.name, second=family.name, **kinds)


def left_out_notes(refused: Mapping[Settings, InputError], kept: Sequence[Settings]) -> list[Message]:
    """Say which models cannot take the data: one note for each family, with the cause of its first refusal."""
    kept_families = {model.family.name for model in kept}
    notes = []
    for family in dict.fromkeys(model.family.name for model in refused):
        models = [model for model in refused if model.family.name == family]
        cause = message_of(refused[models[0]])
        if family in kept_families:
            structures = [model.covariance for model in models]
            where = f" for the family {family}" if len(kept_families) > 1 else ""
            notes.append(
                Message(STRUCTURES_LEFT_OUT, structures=structures, count=len(models), family=where, cause=cause)
            )
        else:
            notes.append(Message(FAMILY_LEFT_OUT, family=family, cause=cause))
    return notes
