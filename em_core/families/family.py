"""How a kind of component is declared. The library's families and a user's own are declared in the same way."""

from collections.abc import Mapping, Sequence
from copy import copy
from random import Random
from typing import Any, ClassVar, Literal, Self, TypeAlias, get_args

import numpy as np

from em_core.data.arrays import Array, Mask
from em_core.data.checks import column_name
from em_core.data.row_values import GivenColumn
from em_core.families.option import Option
from em_core.families.parameters import ROLES, Length, Parameter
from em_core.messages import Message, Template, refusal

Support: TypeAlias = Literal["real", "non-negative", "positive", "counts"]
Entries: TypeAlias = Mapping[str, Array]
"""One component's parameters, by name."""

LARGEST_COUNT = 10**9
RESERVED = (
    *("algorithm", "aic", "bic", "columns", "covariance", "degenerate", "deviations", "events", "family", "floored"),
    *("gain", "history", "icl", "iteration", "iterations", "k", "labels", "log_likelihood", "medoids", "n", "notes"),
    *("noise_weight", "objective", "reseeds", "status", "weights"),
    *("model", "initial", "transitions", "stationary", "expected_stays"),
)
"""Keys that every result or entry of a history has, so that no parameter can have them as its name."""

NOT_A_COUNT = Template(
    "{points}, {rows:rows}, {column}: {value} is not a count. This family needs whole numbers from 0 up. "
    'For measurements, use the family "gaussian".'
)
COUNT_TOO_LARGE = Template(
    '{points}, {rows:rows}, {column}: {value:,.15g} is above {limit:,}. For such counts, use the family "gaussian".'
)
OUTSIDE_SUPPORT = Template(
    '{points}, {rows:rows}, {column}: the family "{family}" needs numbers {positive:if above 0|from 0 up}, and this is '
    "{value}. Leave such rows out, or use another `family`."
)
UNKNOWN_SUPPORT = Template('The family "{family}" has the support {found!r}. Use {known:or}.')
NO_PARAMETERS = Template(
    'The family "{family}" declares no parameters. '
    'Add them with their roles, as in parameters = {{"centre": "location", "width": "scale"}}.'
)
BAD_PARAMETER_NAME = Template(
    'The family "{family}" cannot have a parameter named {name!r}: it must be a Python name that results do not '
    "already use. Rename it."
)
UNKNOWN_ROLE = Template('The family "{family}" gives its parameter "{name}" the role {found!r}. Use {known:or}.')
BAD_AXES = Template(
    'The family "{family}" gives its parameter "{name}" the axes {found!r}. '
    'Each must be "d", "p", a whole number from 1, or the name of an attribute that holds one.'
)
NO_DENSITY = Template(
    'The family "{family}" has no method log_density. Add one that takes x and each parameter by name.'
)
NO_SAMPLER = Template('The family "{family}" has no method {method}, so no rows can be drawn from it. Add one.')
NO_CURVE = Template(
    'The family "{family}" predicts the last column, and has no method moments_given. Add one that takes the other '
    "columns and each parameter by name, and returns the last column's mean and variance."
)


class Family:
    """A kind of component. Subclass it, name the `parameters` with their roles, and write `log_density`.

    That is enough to fit it. The other methods are optional: they make a fit quicker, or let it draw samples.
    Each describes one component, and takes that component's parameters by name, in the units of the data.
    """

    parameters: Mapping[str, Any] = {}
    """For each name, a role or a whole `Parameter`. With a role alone, it is one number for each column."""
    support: Support = "real"
    """The values that a cell can have. Others are refused before any fit."""
    name = ""
    """What results and saved models call it. By default the name of its class."""
    label = ""
    help = ""
    relative_width = False
    """Whether its width is a share of the value, as a coefficient of variation is, and so has no unit."""
    checks_total = True
    """Whether to refuse it if its density does not add up to 1 over its support."""
    predicts = False
    """Whether its density is that of the last column, the response, given the others. It then needs `moments_given`."""
    climbs = False
    """Whether its `maximize` only improves the parameters, and may stop short of the likeliest ones."""

    # The rest of these are for the library's own families.

    completed_by: ClassVar[str] = ""
    """The subclass that has its methods, as "module:Class", if that is to be imported only when it is chosen."""
    options: ClassVar[tuple[Option, ...]] = ()
    """Settings that only this family has. Their values become attributes of the same names."""
    structure: ClassVar[str | None] = "diag"
    """The structure of its components' covariances. None leaves that to the setting `covariance`."""
    modelled: ClassVar[slice] = slice(None)
    """The columns that it gives a density for."""
    conjugate: ClassVar[bool] = False
    """Whether its means and covariances have a conjugate prior, which variational Bayes needs."""
    robust: ClassVar[bool] = False
    """Whether a far row hardly moves a component."""
    least_relative_width: ClassVar[float] = 1e-5
    """A `relative_width` below this is lost in the rounding of its log density, and counts as a collapse."""
    light_tailed: ClassVar[bool] = False
    """Whether a fit should say so when a `skewed` family describes a column clearly better."""
    deviation_name: ClassVar[str] = "sd"
    """What tables call the root of a covariance's diagonal."""
    made_for_table: ClassVar[bool] = False
    """Whether its parameters depend on one table's columns and levels. Such a family is in no table of families."""
    needs_table: ClassVar[bool] = False
    """Whether it only stands for such a family, until the table is seen."""
    column_levels: tuple[tuple[str, ...] | None, ...] = ()
    column_families: tuple[str, ...] = ()
    """If it is made for a table: each column's levels, or None for numbers; and each column's family, as spelled."""
    bound: ClassVar[Any] = None
    bound_with_gaps: ClassVar[Any] = None
    """Kinds of `BoundFamily` that work on all its components at once, if `log_density` is not to be used."""

    def log_density(self, x: Array, /, *entries: Any, **parameters: Any) -> Array:
        """The natural logarithm of the density at each row of `x` (n, d), as (n,). It must have all its constants."""
        raise refusal(NO_DENSITY, family=self.name)

    def maximize(self, x: Array, weights: Array, /, *entries: Any, **parameters: Any) -> Entries | None:
        """The likeliest parameters for the rows `x` (n, d), when row i counts `weights[i]` times. Or likelier ones.

        It is given the present parameters. Without it, the library climbs towards the likeliest ones numerically.
        """
        return None

    def sample(self, rng: Random, n: int, /, *entries: Any, **parameters: Any) -> Array:
        """`n` random rows (n, d), made with the standard library's generator `rng`."""
        raise refusal(NO_SAMPLER, family=self.name, method="sample")

    def moments(self, /, *entries: Any, **parameters: Any) -> tuple[Array, Array] | None:
        """The mean and the variance of each column. Without it, they are estimated from the rows that it explains."""
        return None

    def from_moments(self, mean: Array, variance: Array, /) -> Entries | None:
        """Parameters with about this mean and variance in each column. Without it, starts come from the roles."""
        return None

    def start(self, rng: Random, x: Array, mean: Array, variance: Array, /) -> Entries | None:
        """Draw parameters to begin with, near this mean and variance of each column. `x` has rows of the data.

        It takes the place of `from_moments`, where a start needs randomness or the rows.
        """
        return None

    def moments_given(self, predictors: Array, /, *entries: Any, **parameters: Any) -> tuple[Array, Array]:
        """If it `predicts`: give the response's mean and variance at each row of `predictors` (n, d - 1)."""
        raise refusal(NO_CURVE, family=self.name)

    def sample_given(self, rng: Random, predictors: Array, /, *entries: Any, **parameters: Any) -> Array:
        """If it `predicts`: draw a response for each row of `predictors`. It takes the place of `sample`."""
        raise refusal(NO_SAMPLER, family=self.name, method="sample_given")

    def width(self, /, *entries: Any, **parameters: Any) -> "Array | None":
        """What goes to 0 when a component collapses onto a point. By default the first parameter that is a scale."""
        return next((parameters[name] for name in self.named("scale")), None)

    def with_width(self, width: Array, /, *entries: Any, **parameters: Any) -> Entries:
        """The parameters of a component at the same place, which has this width."""
        return parameters | {self.named("scale")[0]: width}

    # What follows from the declaration.

    @property
    def discrete(self) -> bool:
        return self.support == "counts"

    @property
    def skewed(self) -> bool:
        """Whether a component may have a long tail of large values, as those that begin at 0 do."""
        return self.support in ("positive", "non-negative")

    @property
    def conditional(self) -> bool:
        """Whether its density is that of some columns, given the others."""
        return self.modelled != slice(None)

    @property
    def is_regression(self) -> bool:
        """Whether it is conditional, and models only the last column: the response."""
        return self.modelled == slice(-1, None)

    @property
    def has_curves(self) -> bool:
        """Whether it is a regression that is known only by its declaration, so that it need not be straight."""
        return self.is_regression and self.bound is None

    @property
    def given_column(self) -> GivenColumn | None:
        """The option that has a value for each row, if one has. Those values are the last column of the data."""
        named = ((option, value) for option, value in self.option_values().items() if isinstance(value, str))
        return next((GivenColumn(*it) for it in named), None)

    @property
    def likelihood_kind(self) -> str:
        """What its likelihood is made of. Only likelihoods of one kind can be compared."""
        measure = "probabilities of counts" if self.discrete else "a density"
        if not self.conditional:
            return f"{measure} for whole rows"
        return f"{measure} for the response alone" if self.is_regression else f"{measure} given the last column"

    @property
    def chooses_structure(self) -> bool:
        """Whether its components have means and covariances, whose structure the user chooses."""
        return self.structure is None

    @property
    def takes_covariance(self) -> bool:
        """Whether the setting `covariance` applies: to all its columns, or to a Gaussian block among them."""
        return self.chooses_structure

    @property
    def categories(self) -> list[int]:
        """The columns whose cells are codes of levels. They have no order, and no mean."""
        return [column for column, levels in enumerate(self.column_levels) if levels is not None]

    @property
    def whole_numbers(self) -> "bool | Mask":
        """Whether the cells are whole numbers: for all the columns, or for each."""
        return self.discrete

    @property
    def unscaled(self) -> list[int]:
        """The columns that stay in the user's units, though the others are centred and scaled."""
        return []

    @property
    def width_name(self) -> str | None:
        """If its components can collapse, the name of what then goes to 0. Counts have no density to grow for ever."""
        return next((self.parameters[name].noun for name in self.named("scale") if not self.discrete), None)

    @property
    def has_covariances(self) -> bool:
        """Whether some parameters are variances or covariances, which the setting `fix_covariances` can hold."""
        return bool(self.held_by("fix_covariances"))

    @property
    def fills_gaps(self) -> bool:
        """Whether its E-step estimates missing cells. Otherwise they are simply left out of its sums."""
        return self.bound_with_gaps is not None

    @property
    def largest(self) -> float:
        """The largest value that a component can give."""
        return np.inf

    def largest_by_row(self, x: Array) -> "Array | None":
        """(n,): the same for each of the rows `x` (d, n), if it differs among them. Noise is uniform up to it."""
        return None

    def named(self, role: str) -> list[str]:
        """The parameters that have a role."""
        return [name for name, parameter in self.parameters.items() if parameter.role == role]

    def held_by(self, setting: str) -> list[str]:
        """The parameters that a setting keeps from changing."""
        return [name for name, parameter in self.parameters.items() if parameter.held_by == setting]

    def option_values(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in self.options}

    def fixed(self) -> dict[str, float]:
        """The parameters that its options give one value in all components, with that value."""
        given = self.option_values().items()
        return {name: value for option, value in given if value is not None for name in self.held_by(option)}

    def check(self, points: Array, names: Sequence[str] | None) -> None:
        """Refuse rows (n, d), in the user's units, that the family cannot have made. A missing cell is NaN."""
        if self.has_curves:  # The support is that of the response alone.
            points = np.where(np.arange(points.shape[1]) == points.shape[1] - 1, points, np.nan)
        if self.discrete:
            refuse_cells(NOT_A_COUNT, (points < 0) | (points > np.floor(points)), points, names)
            refuse_cells(COUNT_TOO_LARGE, points > LARGEST_COUNT, points, names, limit=LARGEST_COUNT)
        elif self.support != "real":
            outside = points <= 0 if self.support == "positive" else points < 0
            facts = {"family": self.name, "positive": self.support == "positive"}
            refuse_cells(OUTSIDE_SUPPORT, outside, points, names, **facts)

    def uninformative(self, gaps: Mask) -> Mask:
        """Find the rows of `gaps` (n, d) with no density: they lack all that it models, or a cell that is given."""
        modelled = gaps[:, self.modelled]
        return np.asarray(modelled.all(axis=1) | (gaps.sum(axis=1) > modelled.sum(axis=1)))

    def unidentified(self, k: int, weights: int, d: int) -> Message | None:
        """Say so if no number of rows of d columns could determine k components and so many free `weights`."""
        return None

    def configured(self, values: Mapping[str, Any]) -> Self:
        """A copy with its declaration checked and completed, and with these values of its options."""
        family = copy(self)
        family.name = self.name or type(self).__name__
        family.label = self.label or family.name
        if self.support not in get_args(Support):
            raise refusal(UNKNOWN_SUPPORT, family=family.name, found=self.support, known=get_args(Support))
        if not isinstance(self.parameters, Mapping) or not self.parameters:
            raise refusal(NO_PARAMETERS, family=family.name)
        vars(family).update({option.name: values.get(option.name, option.default) for option in self.options})
        if self.predicts:
            vars(family).update(modelled=slice(-1, None), structure="full")
        family.parameters = {name: family._declared(name, given) for name, given in self.parameters.items()}
        return family

    def _declared(self, name: str, given: Any) -> Parameter:
        parameter = given if isinstance(given, Parameter) else Parameter(given)
        roles = [role for role in ROLES if role != "covariance" or self.chooses_structure]
        reserved = RESERVED if self.chooses_structure else (*RESERVED, "means", "covariances")
        if not isinstance(name, str) or not name.isidentifier() or name.startswith("_") or name in reserved:
            raise refusal(BAD_PARAMETER_NAME, family=self.name, name=name)
        if parameter.role not in roles:
            raise refusal(UNKNOWN_ROLE, family=self.name, name=name, found=parameter.role, known=roles)
        if not isinstance(parameter.axes, str):
            parameter = parameter._replace(axes=tuple(Length.of(axis, self) for axis in parameter.axes))
        if not all(axis in ("d", "p") or (isinstance(axis, int) and axis > 0) for axis in parameter.axes):
            raise refusal(BAD_AXES, family=self.name, name=name, found=parameter.axes)
        return parameter.completed(name)


def refuse_cells(template: Template, cells: Mask, points: Array, names: Sequence[str] | None, **facts: Any) -> None:
    """If any of `cells` (n, d) is true, refuse the first of them, by its row, its column and its value."""
    if cells.any():
        row, column = divmod(int(cells.argmax()), points.shape[1])
        value = float(points[row, column])
        place = {"rows": [row], "column": column_name(column, names), "largest": np.fmax.reduce(points, axis=None)}
        raise refusal(template, value=int(value) if value.is_integer() else value, **place, **facts)
