"""Kinds of component, one file each, and what they are built from."""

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


def is_built_in(family: Family) -> bool:
    return type(family) in _TABLE or family.made_for_table


def bound_class(family: Family, gaps: bool = False) -> type[BoundFamily[Any]]:
    kind: type[BoundFamily[Any]] = (gaps and family.bound_with_gaps) or family.bound or BoundDensity
    return kind


def bind(data: Dataset, model: ModelSettings) -> BoundFamily[Any]:
    """The model's family, at work on a data set."""
    return bound_class(model.family, data.gaps is not None)(data, model)
