"""Points from a mixture that was typed, so that a fit can be held against the truth."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from em_core.data.arrays import Array, Indices
from em_core.data.checks import as_numbers
from em_core.families.family import Family
from em_core.families.parameters import columns_in
from em_core.messages import InputError, Template, message_of, refusal
from em_core.runs.preparation import WRONG_BOUNDS_COUNT, check_size
from em_core.saved.parameters import Outline, predictor_of
from em_core.saved.typed_table import family_of_mixture
from em_core.settings.checked import OPTIONS, Settings, check_family, check_value, make_settings
from em_core.settings.explicit_start import WORDED_FOR_STARTS, read_start

MIXTURE_LACKS = Template(
    'mixture has no {names:names}. The family "{family}" needs an entry of that for each component.'
)
OTHER_FAMILY = Template('mixture is of the family "{found}", and `family` is "{family}". Give the same one.')
NOT_A_LIST = Template('mixture, "{name}": give a list with an entry for each component.')
MEANINGLESS_SETTING = Template(
    '{name:setting} has no meaning for the family "{family}". Leave it out, or give another `family`.'
)
FAULT_AS_START = Template("mixture is written like a start, and has a fault as one: {cause}")
NOISE_NEEDS_BOUNDS = Template("Noise needs a box to fill. Give `bounds`, with a low and a high for each column.")
BOUNDS_NOT_COUNTS = Template("`bounds` must be counts that the family can give: whole, from 0 up to any `trials`.")
ONE_FOR_ALL_ROWS = Template("To generate rows, {name:setting} must be one number for all of them.")


def generate(
    mixture: Mapping[str, Any],
    n: int,
    *,
    seed: int = 0,
    family: str | Mapping[Any, str] | Family = "gaussian",
    trials: int | None = None,
    dof: float | None = None,
    hidden_units: int | None = None,
    bounds: Any = None,
) -> tuple[Array, Indices]:
    """Draw `n` points (n, d) from `mixture`, which is written like a start. Returns them with their true groups.

    It needs all the parameters of its family; the weights are equal unless given. `bounds` has a low and a high for
    each column. Noise is uniform within them, and so are the predictors of a regression.
    A `family` that is a mapping must name every column, in order. Categories take their names from the mixture's
    `levels`, if it has them.
    With `transitions`, and `initial` if it is not the weights, the points are one sequence of a hidden Markov model.
    """
    settings, parameters = typed_mixture(mixture, family=family, trials=trials, dof=dof, hidden_units=hidden_units)
    if given := settings.family.given_column:
        raise refusal(ONE_FOR_ALL_ROWS, name=given.setting)
    d = _width(parameters, settings)
    box = None if bounds is None else check_value(OPTIONS["bounds"], bounds)
    if box is None and settings.noise:
        raise refusal(NOISE_NEEDS_BOUNDS)
    if box is not None and len(box) == d - 1 and settings.family.conditional and not settings.noise:
        box = np.vstack([box, [0.0, 1.0]])  # Only noise reads those of the response.
    if box is not None and len(box) != d:
        raise refusal(WRONG_BOUNDS_COUNT, count=len(box), d=d)
    predictor = predictor_of(parameters, settings, Outline(np.zeros(d), np.ones(d), box=box))
    if box is not None and settings.noise:
        try:
            predictor.fit.family.check(box.T, None)
        except InputError:
            raise refusal(BOUNDS_NOT_COUNTS) from None
    points, groups = predictor.sample(n, seed, predictors="box")
    return predictor.decoded(points), groups


def typed_mixture(mixture: Mapping[str, Any], **model: Any) -> tuple[Settings, dict[str, Array]]:
    """The settings of a typed mixture, and its parameters with the `weights`, checked and shaped as in a result."""
    declared = check_family(model["family"])
    if declared.needs_table:
        declared = model["family"] = family_of_mixture(declared, mixture if isinstance(mixture, Mapping) else {})
    family, needed = declared.name, declared.parameters
    first = next(iter(needed))
    if not isinstance(mixture, Mapping) or mixture.get(first) is None:
        raise refusal(MIXTURE_LACKS, names=[first], family=family)
    if mixture.get("family") not in (None, family) and not declared.made_for_table:
        raise refusal(OTHER_FAMILY, found=mixture["family"], family=family)
    entries = mixture[first][0] if needed[first].levels else mixture[first]
    k = next(iter(as_numbers(entries, f'mixture, "{first}"').shape), 0)
    if not k:
        raise refusal(NOT_A_LIST, name=first)
    if mixture.get("transitions") is not None:
        model["model"] = "hmm"
    settings = make_settings(k, noise=mixture.get("noise_weight") is not None, **model)
    for note in settings.notes:  # There is no result to carry a note on what was ignored.
        raise refusal(MEANINGLESS_SETTING, name=note.parameters["name"], family=family)
    if declared.made_for_table:
        mixture = {name: it for name, it in mixture.items() if name not in ("levels", "column_families")}
    try:
        start = read_start(mixture, k, settings.family, settings.noise, "mixture")
    except InputError as error:
        if message_of(error).template not in WORDED_FOR_STARTS:
            raise
        raise refusal(FAULT_AS_START, cause=message_of(error)) from None
    given = {**start.parameters, **{name: np.full(k, value) for name, value in settings.family.fixed().items()}}
    if lacking := [name for name in needed if name not in given]:
        raise refusal(MIXTURE_LACKS, names=lacking, family=family)
    parameters = {name: given[name] for name in needed}
    check_size(settings, _width(parameters, settings))
    weights = given.get("weights", np.full(k, 1 / k))
    if settings.is_chain:
        parameters |= {"initial": weights, **start.chain}
    return settings, {"weights": weights * (1 - (start.noise_weight or 0.0)) / weights.sum(), **parameters}


def _width(parameters: Mapping[str, Array], settings: Settings) -> int:
    return len(settings.family.column_families) or columns_in(settings.family.parameters, parameters) or 1
