"""Mixture models, k-means and k-medoids that can be stepped, and that say when a fit has gone wrong.

What is named here is public, and keeps working in later releases. So are `estimators.GaussianMixture` and
`widget.Lab`. The other submodules are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from em_core.messages import InputError

if TYPE_CHECKING:
    from em_core.data.coded import Coded
    from em_core.families.family import Family
    from em_core.families.parameters import Parameter
    from em_core.io.scikit import scikit_script, to_scikit
    from em_core.result import Result
    from em_core.saved.file import load
    from em_core.saved.model import Model
    from em_core.saved.typed import generate
    from em_core.search.fitting import fit, steps
    from em_core.studies.agreement import adjusted_rand_index, silhouette
    from em_core.studies.bootstrap import Bootstrap, bootstrap
    from em_core.studies.bound import lower_bound
    from em_core.studies.census import Census, census
    from em_core.studies.diagnosis import diagnose
    from em_core.studies.matching import match_components
    from em_core.studies.profiles.profiling import profile
    from em_core.studies.profiles.result import Profiles
    from em_core.studies.ratio_result import RatioTest
    from em_core.studies.ratio_test import likelihood_ratio_test
    from em_core.studies.selection import select
    from em_core.studies.selection_result import Selection

__all__ = [
    "Bootstrap",
    "Census",
    "Coded",
    "Family",
    "InputError",
    "Model",
    "Parameter",
    "Profiles",
    "RatioTest",
    "Result",
    "Selection",
    "adjusted_rand_index",
    "bootstrap",
    "census",
    "diagnose",
    "fit",
    "generate",
    "likelihood_ratio_test",
    "load",
    "lower_bound",
    "match_components",
    "profile",
    "scikit_script",
    "select",
    "silhouette",
    "steps",
    "to_scikit",
]

# Loaded on first use, so that the page's first step and the command's --help wait for nothing they do not need.
_HOMES = {
    "studies.bound": ("lower_bound",),
    "data.coded": ("Coded",),
    "result": ("Result",),
    "families.family": ("Family",),
    "families.parameters": ("Parameter",),
    "io.scikit": ("scikit_script", "to_scikit"),
    "saved.file": ("load",),
    "saved.model": ("Model",),
    "saved.typed": ("generate",),
    "studies.agreement": ("adjusted_rand_index", "silhouette"),
    "studies.diagnosis": ("diagnose",),
    "search.fitting": ("fit", "steps"),
    "studies.matching": ("match_components",),
    "studies.bootstrap": ("Bootstrap", "bootstrap"),
    "studies.census": ("Census", "census"),
    "studies.profiles.profiling": ("profile",),
    "studies.profiles.result": ("Profiles",),
    "studies.ratio_result": ("RatioTest",),
    "studies.ratio_test": ("likelihood_ratio_test",),
    "studies.selection": ("select",),
    "studies.selection_result": ("Selection",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
