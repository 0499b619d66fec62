"""What a search costs. Work is counted and not timed, so that a seed gives the same fit on any machine.

The unit is that of `Kernel.cost`.
"""

from dataclasses import dataclass, field

from em_core.data.dataset import Dataset
from em_core.models.mixture import Mixture
from em_core.runs.beginning import em_for
from em_core.settings.checked import Settings

CALL_COST = 25_000
"""What an iteration costs however small the batch."""
BATCH_COST = 400_000
"""The most that one iteration of a batch should cost, so that the page can do other things between two."""


@dataclass
class Budget:
    """The work that a search may do and has done, and what became of its starts."""

    allowed: float
    spent: float = 0.0
    starts: int = 0
    lost: int = 0
    """Starts that degenerated."""
    failed: list[Mixture] = field(default_factory=list)
    """The latest mixtures that had a degenerate or doubtful component. The rest of each may be good."""

    @property
    def share(self) -> float:
        return min(1.0, self.spent / self.allowed)


def cost_of(data: Dataset, settings: Settings) -> float:
    """One iteration of one mixture in a batch."""
    return em_for(data, settings).kernel.cost(settings.k)


def exact_cost_of(data: Dataset, settings: Settings) -> float:
    """The same by a kernel's exact pass."""
    return em_for(data, settings).kernel.exact_cost(settings.k)


def kmeans_cost_of(data: Dataset, settings: Settings) -> float:
    """One iteration of k-means."""
    return 5_000 + settings.k * data.n * (0.4 + data.d / 50)


def batch_size(data: Dataset, settings: Settings) -> int:
    """How many mixtures to take at once."""
    return int(min(128, max(1, BATCH_COST // cost_of(data, settings))))
