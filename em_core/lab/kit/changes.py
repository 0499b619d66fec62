"""Whether a change of settings can be offered."""

from collections.abc import Mapping
from typing import Any

from em_core.families.family import Family
from em_core.settings.applicability import obstacle
from em_core.settings.checked import OPTIONS, Settings


def suits(settings: Settings, changes: Mapping[str, Any]) -> bool:
    """Whether the changes have an effect on this model, and rule out no other part of it."""
    raw = {**settings.values(), **changes}
    choices = (name for name in OPTIONS if isinstance(raw[name], str | bool | Family))
    in_force = (name for name in choices if raw[name] != OPTIONS[name].default)
    blocked = (found for name in in_force if (found := obstacle(name, raw)))
    return not any(obstacle(name, raw) for name in changes) and not any(found.strict for found in blocked)
