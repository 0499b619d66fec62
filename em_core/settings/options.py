"""The one table of settings. Checking, the command's flags and the page's controls are all made from it."""

from collections.abc import Callable, Iterator
from typing import Self

from em_core.families import FAMILIES
from em_core.families.family import Family
from em_core.families.option import Choice, Option, Strength
from em_core.families.structures import STRUCTURES, Structure
from em_core.settings.traits import TRAITS

MAX_K = 1_000
DEFAULT_FLOOR = 1e-6
"""Any lower, and rounding in a flat component's thin direction would make the likelihood jitter."""
MIXTURES = tuple(name for name, traits in TRAITS.items() if traits.mixture)
HOLDING_REMEDIES = ("floor", "ridge")
"""They keep a collapsing component from vanishing, and it stays degenerate."""
PENALISING_REMEDIES = ("prior",)
"""They add a term to the objective."""
TABLE_FAMILIES = ("categorical", "auto")
"""The names of families that are made for each table. They are not among the choices, which need no table."""
ORDER_SETTINGS = ("sequences", "time")
"""They say how the rows of a chain are ordered."""
SCENE_VERSION = 3
DEFAULTS_BEFORE_3 = {"mean_precision_prior": 1.0, "covariance_prior": "data", "noise_box": "all"}
"""What a scene of an earlier version means by leaving these settings out."""


class Families(tuple[str, ...]):
    """The names of the library's families that pass a test. A user's own family is put to the same test."""

    admits: Callable[[Family], object]

    def __new__(cls, test: Callable[[Family], object]) -> Self:
        names = super().__new__(cls, (name for name, family in FAMILIES.items() if test(family)))
        names.admits = test
        return names


def _own_options() -> Iterator[Option]:
    """The settings that families declare. Each applies to the families that declare it."""
    for name, option in {option.name: option for family in FAMILIES.values() for option in family.options}.items():
        owners = Families(lambda family, name=name: name in family.option_values())  # type: ignore[misc]
        yield option._replace(applies={"family": owners})


def _structure_choice(structure: Structure) -> Choice:
    words = {"E": "equal", "V": "varying"}
    volume = f"{words[structure.volume].capitalize()} volume"
    if structure.round:
        parts = [volume, "round"]
    else:
        orientation = "along the axes" if structure.diagonal else f"{words[structure.orientation]} orientation"
        parts = [volume, f"{words[structure.shape]} shape", orientation]
    label, help = _USUAL_STRUCTURES.get(structure.name, (structure.code, f"{', '.join(parts)}."))
    applies = {} if structure.name == "full" else _FOR_EM
    return Choice(structure.name, label, help, applies=applies, aliases=(structure.code,))


_FOR_MIXTURES = {"algorithm": MIXTURES}
_FOR_EM = {"algorithm": tuple(name for name in MIXTURES if not TRAITS[name].variational)}
_FOR_VARIATIONAL = {"algorithm": tuple(name for name in MIXTURES if TRAITS[name].variational)}
_FOR_CHAINS = {"model": ("hmm",)}
_FOR_INDEPENDENT_ROWS = {**_FOR_EM, "model": ("mixture",)}
_MODELS = (
    Choice("mixture", "Mixture", "Each row draws its component by itself."),
    Choice("hmm", "Hidden Markov", "The rows are in order, and each state depends on the last.", applies=_FOR_EM),
)
_CONTINUOUS = {"family": Families(lambda family: not family.discrete)}
_COLLAPSING = {"family": Families(lambda family: family.width_name)}
_ALGORITHMS = tuple(Choice(name, traits.label, traits.help) for name, traits in TRAITS.items())
_FAMILIES = tuple(
    Choice(name, family.label, family.help, applies={} if family.conjugate else _FOR_EM)
    for name, family in FAMILIES.items()
)
OWN_FAMILY = Choice("", "Your own", "A subclass of em_core.Family.", applies=_FOR_EM)
_USUAL_STRUCTURES = {
    "full": ("Full", "Each component has its own size, shape and tilt."),
    "diag": ("Diagonal", "Each component has its own size and shape, along the axes."),
    "tied": ("Tied", "All components share one size, shape and tilt."),
    "spherical": ("Spherical", "Each component is round, with its own size."),
}
_STRUCTURES = tuple(map(_structure_choice, STRUCTURES.values()))
_STARTS = (
    Choice("auto", "Best of many", "Try many varied starts and keep the best sound fit; BUILD for k-medoids."),
    Choice("random", "Random", "Means anywhere within the bounds, with equal weights."),
    Choice("points", "Random points", "Means on points picked at random."),
    Choice("kmeans++", "k-means++", "Means on points picked to lie far apart."),
    Choice("kmeans", "k-means", "Begin from the clusters that k-means finds."),
)
_REMEDIES = (
    Choice(
        "floor",
        "Floor",
        "No component may get thinner than a set share of the data's own spread.",
        Strength(DEFAULT_FLOOR, 1e-8, 1e-1, "The least variance in any direction, as a share of the data's."),
        applies=_COLLAPSING,
        strict=False,
    ),
    Choice("none", "None", "Plain EM: a component is free to collapse, which ends the run."),
    Choice(
        "ridge",
        "Ridge",
        "Add a constant to every variance, as scikit-learn's reg_covar does.",
        Strength(1e-6, 1e-8, 1.0, "What is added to each variance, in the data's units squared."),
        applies=_COLLAPSING,
        strict=False,
    ),
    Choice(
        "prior",
        "Prior",
        "Pull each component gently towards a broad one, so that none can vanish, and no count is ruled out.",
        Strength(1.0, 1e-3, 10.0, "A multiple of the usual prior, which for Gaussians is mclust's."),
    ),
    Choice(
        "reseed", "Reseed", "Restart a collapsed component, wide, on a random point.", applies=_COLLAPSING, strict=False
    ),
)
_COVARIANCE_PRIORS = (
    Choice("narrow", "Narrow", "The data's covariance, cut down to the scatter of a few rows of a typical group."),
    Choice("data", "As wide as the data", "The data's covariance, as in scikit-learn. It widens groups far apart."),
)
_NOISE_BOXES = (
    Choice("bulk", "Without far rows", "The box around the data, but for a few values that lie far beyond the rest."),
    Choice("all", "Around all rows", "The box around every row. One far row can stretch it until the noise is lost."),
)
_METRICS = (
    Choice("euclidean", "Euclidean", "The straight-line distance."),
    Choice("manhattan", "Manhattan", "The sum of the differences along each axis."),
    Choice("cosine", "Cosine", "One minus the cosine of the angle at the origin; length is ignored."),
)
_MISSING = (
    Choice("refuse", "Refuse", "A missing cell is an error."),
    Choice("drop", "Drop the row", "Rows with a missing cell are left out of the fit."),
    Choice("keep", "Keep the row", "Every observed cell counts, and EM estimates the missing ones.", applies=_FOR_EM),
)

OPTIONS: dict[str, Option] = {
    option.name: option
    for option in (
        Option("k", "integer", None, "Components", "How many components or clusters to fit.", range=(1, MAX_K)),
        Option("algorithm", "choice", "em", "Algorithm", "How points are assigned and centres moved.", _ALGORITHMS),
        Option("model", "choice", "mixture", "Model", "How rows get their components.", _MODELS),
        Option("family", "choice", "gaussian", "Family", "The kind of component.", _FAMILIES),
        *_own_options(),
        Option(
            "noise",
            "boolean",
            False,
            "Noise component",
            "Add a flat component that takes the points which fit no other.",
            applies=_FOR_INDEPENDENT_ROWS,
            strict=True,
        ),
        Option(
            "noise_density",
            "number",
            None,
            "Noise density",
            "The flat component's density. By default 1 over the volume of the box around the data.",
            range=(1e-300, 1e300),
            applies={"noise": (True,)},
        ),
        Option(
            "noise_box",
            "choice",
            "bulk",
            "Noise box",
            "The box over which the flat component is spread.",
            _NOISE_BOXES,
            applies={"noise": (True,)},
        ),
        Option("missing", "choice", "refuse", "Empty cells", "What to do with a row that lacks a value.", _MISSING),
        Option(
            "concentration",
            "number",
            None,
            "Concentration",
            "The prior's weight for each component, in rows. The lower, the sooner spare ones fade. By default 1 / k.",
            range=(1e-12, 1e6),
            applies=_FOR_VARIATIONAL,
        ),
        Option(
            "mean_precision_prior",
            "number",
            None,
            "Prior on means",
            "How many rows at the data's mean each component's prior is worth. By default too few to widen any.",
            range=(1e-30, 1e12),
            applies=_FOR_VARIATIONAL,
        ),
        Option(
            "covariance_prior",
            "covariance",
            "narrow",
            "Prior on covariances",
            "What is added to each component's scatter: a matrix or one variance, in the data's units, or a name.",
            _COVARIANCE_PRIORS,
            range=(1e-200, 1e200),
            applies=_FOR_VARIATIONAL,
        ),
        Option(
            "covariance",
            "choice",
            "full",
            "Covariance",
            "The shapes that components may take.",
            _STRUCTURES,
            applies={**_FOR_MIXTURES, "family": Families(lambda family: family.takes_covariance)},
        ),
        Option("start", "choice", "auto", "Start", "Where the components begin.", _STARTS),
        Option(
            "remedy",
            "choice",
            "floor",
            "Remedy",
            "What to do about collapse.",
            _REMEDIES,
            applies=_FOR_EM,
        ),
        Option(
            "strength",
            "number",
            None,
            "Strength",
            "How strong the floor, ridge or prior is. Each has its own default.",
            range=(0, 1e200),
            applies={**_FOR_EM, "remedy": ("floor", "ridge", "prior")},
        ),
        Option(
            "metric",
            "choice",
            "euclidean",
            "Distance",
            "How k-medoids measures distance.",
            _METRICS,
            applies={"algorithm": ("kmedoids",)},
        ),
        Option(
            "start_spread",
            "number",
            None,
            "Start spread",
            "Each component's deviation at the start, in the data's units. By default as wide as the data.",
            range=(1e-100, 1e100),
            applies={**_FOR_MIXTURES, **_CONTINUOUS, "start": ("random", "points", "kmeans++", "explicit")},
        ),
        Option(
            "bounds",
            "bounds",
            None,
            "Bounds",
            "A low and a high for each column, within which random means fall. By default the data's own.",
            applies={"start": ("random",)},
        ),
        Option(
            "restarts",
            "integer",
            None,
            "Restarts",
            "How many starts to try, keeping the best. By default one, or as many as suit the data for auto.",
            range=(1, 100_000),
            applies={"start": tuple(choice.value for choice in _STARTS)},
        ),
        Option("seed", "integer", 0, "Seed", "The same seed gives the same run.", range=(0, 2**53 - 1)),
        Option(
            "max_iter",
            "integer",
            1_000,
            "Most iterations",
            "Stop after this many iterations; 0 only scores the start.",
            range=(0, 10**9),
        ),
        Option(
            "tol",
            "number",
            1e-8,
            "Tolerance",
            "Stop when less than this is left to gain, for each row; 0 never stops early.",
            range=(0, 1e6),
        ),
        Option(
            "standardize",
            "boolean",
            False,
            "Standardise",
            "Give every column the same variance before fitting.",
            applies={"family": Families(lambda family: family.takes_covariance)},
        ),
        Option(
            "fix_weights",
            "boolean",
            False,
            "Hold weights",
            "Keep the weights at the start's values.",
            applies=_FOR_INDEPENDENT_ROWS,
        ),
        Option(
            "fix_covariances",
            "boolean",
            False,
            "Hold covariances",
            "Keep the covariances at the start's values.",
            applies={**_FOR_EM, "family": Families(lambda family: family.has_covariances)},
        ),
        Option(
            "sequences",
            "column",
            None,
            "Sequences",
            "An id for each row. A new id begins a new sequence.",
            applies=_FOR_CHAINS,
            strict=True,
        ),
        Option(
            "time",
            "column",
            None,
            "Time",
            "A number or date for each row, to check their order.",
            applies=_FOR_CHAINS,
            strict=True,
        ),
        Option(
            "pins",
            "pins",
            None,
            "Pins",
            "Hold a weight or other parameters of single components at given values, and fit the rest.",
            applies=_FOR_INDEPENDENT_ROWS,
            strict=True,
        ),
        Option(
            "known",
            "labels",
            None,
            "Known labels",
            "A label for each row, missing where it is not known. A labelled row belongs to its component alone.",
            applies=_FOR_EM,
            strict=True,
        ),
        Option("sample_weight", "weights", None, "Row weights", "How many times each row counts."),
        Option(
            "relative_weights",
            "boolean",
            False,
            "Relative weights",
            "The row weights are not counts, but only say how much one row counts beside another, as in a survey.",
        ),
    )
}
