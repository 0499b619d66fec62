"""A family for each column. Within a component the parts are independent, so its density is the product of theirs."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from em_core.data.arrays import Mask
from em_core.data.coded import Levels
from em_core.families import FAMILIES
from em_core.families.bound_mixed import BoundMixed
from em_core.families.categorical import Categorical
from em_core.families.family import Family
from em_core.families.hurdle import Truncated
from em_core.families.parameters import Parameter
from em_core.families.parts import Part
from em_core.messages import Template, refusal

ONE_NUMBER_ONLY = Template("{setting:setting} must be one number where the columns have several families.")
SPIKE_IS_NO_COUNT = Template('`family`: the counts of "{family}" are never {value:g}. Give a whole number from 0 up.')


class Mixed(Family):
    """Columns of the same family are one part. So the Gaussian ones are one block, with the setting `covariance`."""

    made_for_table = True
    bound = BoundMixed
    parts: list[Part]

    def __init__(
        self,
        families: Sequence[str],
        spikes: Sequence[float | None],
        levels: Sequence[Levels | None],
        name: str,
        spellings: Sequence[str],
    ) -> None:
        self.name = self.label = name
        self.column_levels = tuple(levels)
        self.column_families = tuple(spellings)
        self._families = tuple(families)
        self.spikes = np.array(spikes, dtype=np.float64)
        named = [family for name, family in FAMILIES.items() if name in families]
        vars(self)["options"] = tuple(option for family in named for option in family.options)
        if all(family.discrete for family in named):
            self.support = "counts"
        self._declare({})

    def configured(self, values: Mapping[str, Any]) -> Self:
        family = copy(self)
        family._declare(values)
        return family

    def _declare(self, values: Mapping[str, Any]) -> None:
        for option in self.options:
            if isinstance(values.get(option.name), str):
                raise refusal(ONE_NUMBER_ONLY, setting=option.name)
            vars(self)[option.name] = values.get(option.name, option.default)
        self.parts = []
        parameters: dict[str, Parameter] = {}
        for part in self._parts(values):
            stem = part.family.name.replace("-", "_")
            prefixes = ["spike_"] if part.is_switch else ["", f"{stem}_", f"{stem}_{len(self.parts)}_"]
            prefix = next(it for it in prefixes if not any(it + name in parameters for name in part.family.parameters))
            self.parts.append(part._replace(prefix=prefix))
            for name, parameter in part.family.parameters.items():
                noun = "spike probability" if part.is_switch else parameter.noun
                parameters[prefix + name] = parameter._replace(columns=tuple(part.columns), noun=noun, held_by=None)
        self.parameters = parameters

    def _parts(self, values: Mapping[str, Any]) -> Iterator[Part]:
        """List the parts: the Gaussian block, the categories, the other families, and then the spikes."""
        for name in dict.fromkeys(("gaussian", Categorical.name, *FAMILIES)):
            columns = [column for column, own in enumerate(self._families) if own == name]
            if not columns:
                continue
            if name == Categorical.name:
                family: Family = Categorical([self.column_levels[column] or () for column in columns])
            else:
                family = FAMILIES[name].configured(values)
            if family.discrete:
                yield from self._count_parts(family, columns)
            else:
                yield Part(family, columns, self.spikes[columns])
        if spiked := np.flatnonzero(~np.isnan(self.spikes)).tolist():
            yield Part(FAMILIES["binomial"], spiked, self.spikes[spiked], is_switch=True)

    def _count_parts(self, family: Family, columns: list[int]) -> Iterator[Part]:
        """Counts give the spike's value a probability too, so each such value needs a family without it."""
        if plain := [column for column in columns if np.isnan(self.spikes[column])]:
            yield Part(family, plain, self.spikes[plain])
        for spike in sorted({float(self.spikes[column]) for column in columns if column not in plain}):
            if spike % 1 or not 0 <= spike <= family.largest:
                raise refusal(SPIKE_IS_NO_COUNT, family=family.name, value=spike)
            same = [column for column in columns if self.spikes[column] == spike]
            yield Part(Truncated(family, spike), same, self.spikes[same])

    @property
    def takes_covariance(self) -> bool:
        return "gaussian" in self._families

    @property
    def width_name(self) -> str | None:
        return next((part.family.width_name for part in self.parts if part.family.width_name), None)

    @property
    def whole_numbers(self) -> Mask:
        return np.array([name == Categorical.name or FAMILIES[name].discrete for name in self._families])

    @property
    def unscaled(self) -> list[int]:
        return [column for column, name in enumerate(self._families) if name != "gaussian"]

    @property
    def likelihood_kind(self) -> str:
        counts = self.whole_numbers
        spiked = np.flatnonzero(~np.isnan(self.spikes) & ~counts).tolist()
        if self.discrete or not (counts.any() or spiked):
            return super().likelihood_kind
        chances = [f"column {column + 1}" for column in np.flatnonzero(counts).tolist()]
        chances += [f"{self.spikes[column]:g} in column {column + 1}" for column in spiked]
        return f"probabilities for {', '.join(chances)} and a density for the rest"
