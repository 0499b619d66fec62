"""Kinds of component, one file each, and what they are built from."""

from importlib import import_module
from typing import Any

from em_core.data.dataset import Dataset
from em_core.families.bound import BoundFamily, ModelSettings
from em_core.families.density import BoundDensity
from em_core.families.family import Family

# The table of families, in the order of the menus. To be imported here is all that a family needs.
# ruff: noqa: F401
# isort: off
from em_core.families.gaussian import Gaussian
from em_core.families.student_t import StudentT
from em_core.families.lines import Lines
from em_core.families.network_declaration import NetworkDeclaration
from em_core.families.exponential import Exponential
from em_core.families.gamma import Gamma
from em_core.families.log_normal import LogNormal
from em_core.families.binomial import Binomial
from em_core.families.poisson import Poisson
from em_core.families.negative_binomial import NegativeBinomial
# isort: on

_CLASSES = [it for it in globals().values() if isinstance(it, type)]
_TABLE = [it for it in _CLASSES if issubclass(it, Family) and it is not Family]
FAMILIES: dict[str, Family] = {family.name: family().configured({}) for family in _TABLE}
"""The families that a name can choose."""


def family_named(name: str) -> Family:
    """Fetch a family of the table, with any methods that were left to be imported when it is chosen."""
    module, _, subclass = FAMILIES[name].completed_by.partition(":")
    family: Family = getattr(import_module(module), subclass)().configured({}) if module else FAMILIES[name]
    return family


def is_built_in(family: Family) -> bool:
    kind = type(family)
    return kind in _TABLE or family.made_for_table or family.completed_by == f"{kind.__module__}:{kind.__name__}"


def bound_class(family: Family, gaps: bool = False) -> type[BoundFamily[Any]]:
    if family.has_curves:
        from em_core.families.regression import BoundRegression

        return BoundRegression
    kind: type[BoundFamily[Any]] = (gaps and family.bound_with_gaps) or family.bound or BoundDensity
    return kind


def bind(data: Dataset, model: ModelSettings) -> BoundFamily[Any]:
    """The model's family, at work on a data set."""
    return bound_class(model.family, data.gaps is not None)(data, model)
