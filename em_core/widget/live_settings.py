"""The dict that `Lab.settings` returns."""

from collections.abc import Callable, Mapping
from typing import Any


class LiveSettings(dict[str, Any]):
    """A plain copy would let `lab.settings["k"] = 4` pass without a word, and change nothing."""

    def __init__(self, settings: Mapping[str, Any], apply: Callable[[dict[str, Any]], None]) -> None:
        super().__init__(settings)
        self._apply = apply

    def update(self, *others: Any, **changes: Any) -> None:
        self._apply({**self, **dict(*others, **changes)})
        super().update(*others, **changes)

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __delitem__(self, name: str) -> None:
        self.pop(name)

    def pop(self, name: str, *default: Any) -> Any:
        if name in self:
            self._apply({other: value for other, value in self.items() if other != name})
        return super().pop(name, *default)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is an ordinary dict."""
        return dict, (dict(self),)
