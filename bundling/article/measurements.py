"""What the article's experiments hand to the page."""

from dataclasses import dataclass, field


@dataclass
class Measurements:
    values: dict[str, str] = field(default_factory=dict)
    """HTML for each placeholder."""
    claims: dict[str, bool] = field(default_factory=dict)
    """Words from the article, and whether the results support them. A test checks each one."""

    def quote(self, **values: object) -> None:
        self.values |= {name: str(value) for name, value in values.items()}

    def claim(self, words: str, holds: object) -> None:
        self.claims[words] = bool(holds)
