"""Families of the user's own, under the names by which the page asks for them.

Only a Python that has run the user's code holds any: the Code tab's, or a notebook's kernel.
"""

from typing import Any

from em_core.families.family import RESERVED, Family
from em_core.lab.protocol import Snapshot
from em_core.messages import Template, refusal
from em_core.settings.applicability import describe_family
from em_core.settings.options import OPTIONS, Families

OWN = "own"
"""What a scene calls a family whose code has not been run. With a colon and a key, it names one that has."""

PAGE_NAMES = sorted({*RESERVED, *Snapshot.__annotations__, "mixed", "segment"})
"""The page keeps these beside the parameters, so no parameter can have them."""
MOST_PARAMETERS, LONGEST_AXIS = 20, 100

PAGE_CANNOT_SHOW = Template(
    'The lab cannot show the parameter "{name}". It takes up to {most} parameters, each of at most two axes of up to '
    "{longest} numbers, and keeps a few names for itself. Rename it or make it smaller, or use em_core.fit."
)
NOT_LOADED = Template("This family is Python code that has not been run here. Run it, or choose another family.")

_loaded: dict[str, Family] = {}


def is_own(name: object) -> bool:
    return isinstance(name, str) and name.partition(":")[0] == OWN


def register(family: Family, key: str) -> str:
    """Keep a checked family, and return its name. Raises InputError for one that the page could not show."""
    for place, (noun, parameter) in enumerate(family.parameters.items()):
        is_large = len(parameter.axes) > 2 or any(isinstance(it, int) and it > LONGEST_AXIS for it in parameter.axes)
        if noun in PAGE_NAMES or place >= MOST_PARAMETERS or is_large:
            raise refusal(PAGE_CANNOT_SHOW, name=noun, most=MOST_PARAMETERS, longest=LONGEST_AXIS)
    name = f"{OWN}:{key}"
    _loaded[name] = family
    return name


def name_of(family: object) -> str | None:
    return next((name for name, known in _loaded.items() if known is family), None)


def resolve(name: Any) -> Any:
    """Give the family that such a name stands for. Any other value of the setting `family` stays as it is."""
    if not is_own(name):
        return name
    if name not in _loaded:
        raise refusal(NOT_LOADED)
    return _loaded[name]


def declaration(family: Family) -> dict[str, Any]:
    """Describe a family to the page. `takes` lists its settings and choices, of those that only some families have."""
    tests = [(name, option.applies) for name, option in OPTIONS.items()]
    tests += [(choice.value, choice.applies) for option in OPTIONS.values() for choice in option.choices]
    takes = [
        name
        for name, applies in tests
        if isinstance(allowed := applies.get("family"), Families) and allowed.admits(family)
    ]
    described = describe_family(family)
    for name, parameter in family.parameters.items():
        axes = parameter.axes
        described["parameters"][name]["axes"] = [axis if isinstance(axis, str) else int(axis) for axis in axes]
    return described | {"label": str(family.label), "takes": takes}
