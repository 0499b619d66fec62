"""The model file, which docs/reference/models.md describes. `model_text` and `read_model` touch no disk, for the page.

Every later release must read what this one writes. A change that an older release would misread raises `VERSION`.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from em_core.algorithms.clustering import snapshot
from em_core.algorithms.variational import Variational
from em_core.data.arrays import Array
from em_core.data.checks import LARGEST_VALUE, MAX_COLUMNS
from em_core.data.dataset import Dataset
from em_core.families import bound_class, is_built_in
from em_core.families.family import Family
from em_core.families.parameters import Parameter, check_parameter, read_entries
from em_core.io.writing import write_file
from em_core.messages import InputError, Message, Template, message_of, refusal
from em_core.results.fitted import Fitted, run_of
from em_core.runs.beginning import algorithm_for
from em_core.runs.preparation import check_size
from em_core.saved.model import Model
from em_core.saved.parameters import Outline, predictor_of
from em_core.saved.table_family import read_table_family, written_table
from em_core.settings.applicability import obstacle
from em_core.settings.checked import OPTIONS, Settings, check_family, make_settings
from em_core.settings.explicit_start import CHAIN_KEYS, MOMENTS
from em_core.settings.options import ORDER_SETTINGS

FORMAT, VERSION = "em-lab-model", 1
MAX_BYTES = 400_000_000
"""Room for the most covariance entries that a fit may have."""
SMALLEST, LARGEST = 1e-300, 1e300
UNSTATED_MEAN_PRECISION = 1.0
"""That of every variational model whose file gives none."""

OWN_METRIC = Template("metric is a function or a matrix, which a model file cannot hold. Use a metric's name.")
SAME_NAMES = Template("Two columns are named {column:quoted}, and a saved model finds its columns by name. Rename one.")
TOO_COLLAPSED_TO_SAVE = Template(
    'This fit has collapsed too far to be saved: {cause} Fit again with the remedy "floor" or "prior".'
)
FILE_TOO_LARGE = Template("{name} is larger than {limit:,} MB, so it is not a saved model.")
NOT_JSON = Template(
    "{name} is not a saved model: it is not JSON. "
    "Write one with em-lab fit --save, with a result's save method, or with the page's Export."
)
OTHER_FORMAT = Template(
    '{name} is not a saved model: it has no "format": "em-lab-model". '
    "Write one with em-lab fit --save, with a result's save method, or with the page's Export."
)
IS_A_RESULT = Template(
    "{name} is a result as JSON, which lacks the columns' names and the scaling of a saved model. "
    "Write one with em-lab fit --save, with a result's save method, or with the page's Export."
)
NEWER_VERSION = Template(
    "{name} is a model of version {version}, from a newer EM Lab. This one reads version {known}. Upgrade EM Lab."
)
NEEDS_FAMILY = Template(
    "{name} is a model of {family:quoted}, a family that its author wrote. "
    "A model file holds no code, so give that family again: load(path, family=...) in Python, "
    "or --family FILE.py:CLASS in the command."
)
OTHER_FAMILY = Template(
    "{name} is a model of the family {family:quoted}, and `family` is {given:quoted} with other parameters or another "
    "name. Give the family that it was fitted with."
)
BROKEN_JSON = Template("{name} is damaged: it is cut short, or no longer JSON ({cause}). Save the model again.")
FILE_DAMAGED = Template("{name} is damaged: {cause} Save the model again.")
KEY_MUST = Template("{key:quoted} must {need}.")
NEED_WHOLE = Template("be a whole number from 1")
NEED_OBJECT = Template("be a JSON object")
NEED_SETTING = Template("be among the settings, as one word or number")
NEED_NAMES = Template("be null, or {count:plural different name}")
NEED_CLUSTER_NAMES = Template("be {count:plural name}, one for each component")
NEED_WIDTH = Template("have a number for each column")
NEED_NUMBER = Template("be a number")
NEED_NUMBERS = Template("be an array of {shape} numbers")
NEED_ARRAY = Template("be an array of numbers")
NEED_RANGE = Template("lie from {low:g} to {high:g}")
NEED_SHARES = Template("add up to 1")
NEED_UNSCALED = Template("leave the values as they are, for this family")
NEED_PAIRS = Template("have each column's low before its high")
NEED_DEFINITE = Template("be symmetric and positive definite")


def save(result: Fitted, path: "str | PathLike[str]") -> None:
    write_file(path, [model_text(result)])


def load(path: "str | PathLike[str]", *, family: str | Family | None = None) -> Model:
    """The model that `Result.save` or `em-lab fit --save` wrote. Any other file raises InputError.

    A file holds no code, and none is run. For a model of your own `family`, give that family again.
    """
    with Path(path).open("rb") as file:
        # A megabyte at a time, since one read would first set aside the whole limit.
        pieces = islice(iter(partial(file.read, 10**6), b""), MAX_BYTES // 10**6 + 1)
        return read_model(b"".join(pieces), str(path), family)


def model_text(result: Fitted, note: str = "") -> str:
    """Write the model as JSON. A `note` is for people who read the file, and has no effect."""
    data, settings, *_ = run_of(result)
    if not isinstance(settings.metric, str):
        raise refusal(OWN_METRIC)
    if data.names and len(set(data.names)) < data.d:
        raise refusal(SAME_NAMES, column=next(name for name in data.names if data.names.count(name) > 1))
    if isinstance(algorithm := algorithm_for(data, settings), Variational):  # Its default depends on the rows.
        settings = replace(settings, mean_precision_prior=algorithm.mean_precision)
    entry = snapshot(data, run_of(result).last)
    names = ["weights", *_parameters(settings), *["noise_weight"] * settings.noise]
    if settings.is_chain:
        names += CHAIN_KEYS
    content = {
        "format": FORMAT,
        "version": VERSION,
        **({"note": note} if note else {}),
        "columns": data.names,
        **({"cluster_names": result.cluster_names} if result.cluster_names else {}),
        "settings": _effective(settings),
        **({} if is_built_in(settings.family) else {"own_family": _declaration(settings.family)}),
        **({"table": written_table(settings.family)} if settings.family.made_for_table else {}),
        "scaling": _scaling(data, settings),
        "parameters": {name: entry[name] for name in names},
        "fit": {name: getattr(result, name) for name in ("n", "iterations", "status", "log_likelihood")},
    }
    try:
        _model(content, settings.family)  # A file that cannot be read should fail now, and not next month.
    except InputError as error:
        raise refusal(TOO_COLLAPSED_TO_SAVE, cause=message_of(error)) from None
    return _laid_out(content) + "\n"


def read_model(text: str | bytes, name: str, family: str | Family | None = None) -> Model:
    """The model in a file that messages call `name`."""
    if len(text) > MAX_BYTES:
        raise refusal(FILE_TOO_LARGE, name=name, limit=MAX_BYTES // 10**6)
    try:
        content = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError) as error:
        start = text[:200] if isinstance(text, str) else text[:200].decode("latin-1")
        raise refusal(BROKEN_JSON if FORMAT in start else NOT_JSON, name=name, cause=error) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        is_result = isinstance(content, dict) and "history" in content
        raise refusal(IS_A_RESULT if is_result else OTHER_FORMAT, name=name)
    version = content.get("version")
    if type(version) is int and version > VERSION:
        raise refusal(NEWER_VERSION, name=name, version=version, known=VERSION)
    if isinstance(content.get("settings"), dict):
        family = _family_of(content, content["settings"], family, name)
    try:
        return _model(content, family)
    except InputError as error:
        raise refusal(FILE_DAMAGED, name=name, cause=message_of(error)) from None


def _parameters(settings: Settings) -> Mapping[str, Parameter]:
    return settings.family.parameters if settings.is_mixture else {"means": MOMENTS["means"]}


def _effective(settings: Settings) -> dict[str, Any]:
    """Without those that hold rows or parameters: the weights, the bounds, a matrix and an explicit start."""
    values = settings.values()
    named = values | {"known": None} | settings.family.option_values() | {"family": settings.family.name}
    named |= {name: values[name].name for name in ORDER_SETTINGS if values[name]}
    if not settings.is_chain:  # The first release knows no other model, and can then still read the file.
        del named["model"]
    plain = {name: value for name, value in named.items() if isinstance(value, str | int | float)}
    return {name: value for name, value in plain.items() if not obstacle(name, values)}


def _declaration(family: Family) -> dict[str, Any]:
    """What a file says of a family that is the user's own. It holds no code."""
    return {name: [parameter.role, list(parameter.axes)] for name, parameter in family.parameters.items()}


def _family_of(content: Mapping[str, Any], chosen: Mapping[str, Any], given: Any, source: str) -> Any:
    """A family's name or, if it is the user's own, the `given` one once it is known to have the same parameters."""
    name = chosen.get("family")
    family = None if given is None else check_family(given)
    if "own_family" not in content and (family is None or family.name == (name or OPTIONS["family"].default)):
        return name
    if family is None:
        raise refusal(NEEDS_FAMILY, name=source, family=str(name))
    if family.name != name or _declaration(family) != content.get("own_family"):
        raise refusal(OTHER_FAMILY, name=source, family=str(name), given=family.name)
    return family


def _scaling(data: Dataset, settings: Settings) -> dict[str, Any]:
    # The origin is the columns' medians, which may be a row. A round number near each keeps as many digits. Distances
    # to medoids often tie, and only the very same origin breaks the ties as the fit did.
    step = 2.0 ** np.floor(np.log2(data.spread * data.scale))
    origin = data.origin if settings.traits.medoids and settings.standardize else (data.origin / step).round() * step
    scaling = {"origin": origin, "scale": data.scale, "mean": data.mean + (data.origin - origin) / data.scale}
    if settings.family.conditional:
        scaling["covariance"] = data.covariance
    if settings.noise:
        scaling["box"] = data.outward(data.noise_bounds).T
    return {name: (value + 0.0).tolist() for name, value in scaling.items()}


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each key."""
    if not isinstance(value, dict):
        return json.dumps(value, allow_nan=False)
    lines = (f'{indent}  "{name}": {_laid_out(item, indent + "  ")}' for name, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _model(content: Mapping[str, Any], family: Any) -> Model:
    if type(content.get("version")) is not int or content["version"] < 1:
        raise _fault("version", NEED_WHOLE)
    chosen, scaling, given, fit = (_section(content, name) for name in ("settings", "scaling", "parameters", "fit"))
    for name, value in {"k": None, "algorithm": None, **chosen}.items():
        if not isinstance(value, str | int | float):
            raise _fault(name, NEED_SETTING)
    chosen = chosen | ({"family": family} if "own_family" in content else {})
    if "table" in content:
        width = len(_numbers(scaling, "origin").ravel())
        chosen["family"] = read_table_family(content["table"], str(chosen.get("family")), width)
    settings = make_settings(**chosen)
    if settings.family.needs_table:
        raise _fault("table", NEED_OBJECT)
    if settings.traits.variational and settings.mean_precision_prior is None:
        chosen = {**chosen, "mean_precision_prior": UNSTATED_MEAN_PRECISION}
        settings = make_settings(**chosen)
    outline = _outline(scaling, settings)._replace(n=float(_numbers(fit, "n", (), SMALLEST)))
    k, d, names = settings.k, len(outline.origin), content.get("columns", ())
    check_size(settings, d)
    if names is not None and not (
        isinstance(names, list | tuple)
        and all(isinstance(it, str) for it in names)
        and len(names) == len({*names}) == d
    ):
        raise _fault("columns", NEED_NAMES, count=d)

    parameters = {"weights": _numbers(given, "weights", (k,), 0.0, 1.0 + 1e-9)}
    for name, parameter in _parameters(settings).items():
        written = given.get(name) if parameter.levels else _numbers(given, name)
        values = read_entries("parameters", name, written, k, parameter)
        parameters[name] = check_parameter("parameters", name, parameter, values, d)
    if settings.is_chain:
        from em_core.settings.chain_start import read_chain

        parameters |= read_chain({name: _numbers(given, name) for name in CHAIN_KEYS}, k, "parameters")
    noise = {"noise_weight": float(_numbers(given, "noise_weight", (), 0.0, 1.0))} if settings.noise else {}
    if abs(parameters["weights"].sum() + sum(noise.values()) - 1) > 1e-6:
        raise _fault("weights", NEED_SHARES)
    shown: dict[str, Any] = {name: value.copy() for name, value in parameters.items()} | noise
    for name, parameter in _parameters(settings).items():
        if parameter.levels:
            shown[name] = [np.array(table) for table in parameter.as_lists(parameters[name])]
    parameters["weights"] = np.maximum(parameters["weights"], SMALLEST)
    iteration = int(_numbers(fit, "iterations", (), 0))
    predictor = predictor_of(parameters, settings, outline._replace(names=names), iteration)
    if settings.is_mixture and not np.isfinite(predictor.fit.moments.covariances.precisions).all():
        raise _fault("covariances", NEED_DEFINITE)
    usual = float(_numbers(fit, "log_likelihood", ())) / outline.n if settings.is_mixture else None
    return Model(
        predictor.data.names, dict(chosen), shown, _cluster_names(content, k), _predictor=predictor, _usual=usual
    )


def _cluster_names(content: Mapping[str, Any], k: int) -> list[str] | None:
    names = content.get("cluster_names")
    if names is not None and not (isinstance(names, list) and [type(it) for it in names] == [str] * k):
        raise _fault("cluster_names", NEED_CLUSTER_NAMES, count=k)
    return names


def _outline(scaling: Mapping[str, Any], settings: Settings) -> Outline:
    is_conditional = settings.family.conditional
    d = len(scaling["origin"]) if isinstance(scaling.get("origin"), list) else 0
    if not 1 + is_conditional <= d <= MAX_COLUMNS:
        raise _fault("origin", NEED_WIDTH)
    origin = _numbers(scaling, "origin", (d,), -2 * LARGEST_VALUE, 2 * LARGEST_VALUE)
    scale = _numbers(scaling, "scale", (d,), 1e-150, 1e150)
    if (
        settings.is_mixture
        and bound_class(settings.family).scaling(settings) == "none"
        and (origin.any() or (scale != 1).any())
    ):
        raise _fault("scaling", NEED_UNSCALED)
    if origin[settings.family.unscaled].any() or (scale[settings.family.unscaled] != 1).any():
        raise _fault("scaling", NEED_UNSCALED)
    box = _numbers(scaling, "box", (d, 2)) if settings.noise else None
    if box is not None and (box[:, 0] > box[:, 1]).any():
        raise _fault("box", NEED_PAIRS)
    covariance = _numbers(scaling, "covariance", (d, d)) if is_conditional else None
    return Outline(origin, scale, _numbers(scaling, "mean", (d,)), covariance, box)


def _section(content: Mapping[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(section := content.get(name), dict):
        raise _fault(name, NEED_OBJECT)
    return section


def _numbers(
    section: Mapping[str, Any],
    name: str,
    shape: tuple[int, ...] | None = None,
    low: float = -LARGEST,
    high: float = LARGEST,
) -> Array:
    """Numbers from `low` to `high`, in this `shape` if one is given."""
    try:
        values = np.array(section.get(name))
    except ValueError:  # Its rows differ in length.
        values = np.array(None)
    if shape is None and (values.dtype.kind not in "iuf" or not values.size):
        raise _fault(name, NEED_ARRAY)
    if shape is not None and (values.dtype.kind not in "iuf" or values.shape != shape):
        raise _fault(name, NEED_NUMBERS if shape else NEED_NUMBER, shape=" x ".join(map(str, shape)))
    if not low <= values.min() <= values.max() <= high:
        raise _fault(name, NEED_RANGE, low=low, high=high)
    return values.astype(np.float64)


def _fault(key: str, need: Template, **facts: Any) -> InputError:
    return refusal(KEY_MUST, key=key, need=Message(need, **facts))
