"""One whole iteration on a small table, laid out to be checked against pencil work."""

from collections.abc import Iterator
from typing import Any, NotRequired, TypedDict

from em_core.algorithms import loop
from em_core.data.arrays import Array
from em_core.data.scores import normalize
from em_core.families.statistics import ExponentialFamily
from em_core.lab.call import Call, snapshot_of
from em_core.lab.homework.arithmetic import Equation
from em_core.lab.homework.by_column import ByColumnStep
from em_core.lab.homework.chain import MEANING_OF_LINKS, ChainSheet, PassTable
from em_core.lab.homework.columns import RowColumn, column_of, given_columns
from em_core.lab.homework.covariant import CovariantStep
from em_core.lab.homework.declared import RowTrialsStep, StatisticsStep, UnworkedStep
from em_core.lab.homework.m_step import MStep, Sum, words
from em_core.lab.homework.rows import Rows
from em_core.lab.protocol import StateRequest
from em_core.messages import Template
from em_core.settings.checked import Settings

PRODUCT_HEADING = Template("weight × {discrete:if probability|density}{discounted:if  × discount|}")
SUM_HEADING = Template("sum")
LOG_HEADING = Template("{weighted:if w |}ln sum")
DISTANCE_HEADING = Template("{squared:if squared |}distance")
COST_HEADING = Template("cost")
SHARE_HEADING = Template("{soft:if responsibility|assignment} r")
SYMBOL_IS = Template("{symbol} is {name:quoted}")
SYMBOLS_ARE = Template("Here {items:and}.")
SOFT_ASSIGNMENT = Template("Each responsibility is a product divided by its row's sum.")
HARD_ASSIGNMENT = Template("Each row goes wholly to its largest product.")
NEAREST_ASSIGNMENT = Template(
    "Each row goes wholly to its nearest {centre}{standardised:if , measured on the standardised columns|}."
)
SUMS_GIVE_LIKELIHOOD = Template("The logarithms of the sums add up to the log-likelihood.")
DISCOUNTED_PRODUCTS = Template(
    "Variational Bayes discounts each product for the doubt about its component. "
    "The discount needs the digamma function, and its working is left out."
)
DENSITY_OF_RESPONSE = Template("The density is that of y, with the mean a + b × x.")
DENSITY_AROUND_CURVE = Template("The density is that of y, whose mean is the component's curve at x.")
PRODUCT_OVER_COLUMNS = Template("Each category multiplies a product by the component's probability of the row's level.")
DENSITY_OF_NOISE = Template("The noise has the same density everywhere.")
MEANING_OF_U = Template(
    "u is (dof + d) / (dof + the squared Mahalanobis distance), in d columns. A far row counts for less."
)
DENSITY_OF_OBSERVED = Template("A row with a gap has the density of the cells that it has.")
ROWS_ARE_WEIGHTED = Template(
    "A row counts w times{relative:if , with weights that add up to the effective sample size|}."
)
KNOWN_ROWS_ARE_CERTAIN = Template("A row with a known label has the product 0 for every other component.")
PINS_ARE_UNWORKED = Template(
    "A pin changes the formulas of the parameters beside it, so only the weights are worked out. "
    "Lift the pins to see the rest."
)
UNFITTED_ROWS_UNLISTED = Template("Rows that are not fitted are not listed.")
STEP_COLLAPSES = Template(
    "This step leaves component{count:one |s} {js:and component} with no width or no rows, so the run ends and keeps "
    "its present parameters."
)
MEDOIDS_HAVE_NO_SUMS = Template(
    "k-medoids has no sums to divide. "
    "It tries rows in the place of the medoids, and takes a swap that lowers the cost. Those trials are left out."
)
SWAP_MADE = Template("Row {new} takes the place of row {old}.")
NO_SWAP = Template("No swap lowers it.")


class Worksheet(TypedDict):
    """The E-step's `columns` end with the responsibilities. `rows` count from 0.

    `equations` has the M-step's lines for each component, and then for any noise. They use the `constants`.
    A chain also has the tables of its `passes`, which come first, and that of its `moves`.
    """

    rows: list[int]
    columns: list[RowColumn]
    sums: list[Sum]
    constants: dict[str, float]
    equations: list[list[Equation]]
    e_notes: list[str]
    m_notes: list[str]
    passes: NotRequired[list[PassTable]]
    moves: NotRequired[PassTable]


def sheet(call: Call[StateRequest]) -> Worksheet:
    before, algorithm = call.args["state"], call.algorithm
    state = call.state(before)._replace(status="running")
    following = loop.advance(algorithm, state)
    after = None if following.fit is state.fit else snapshot_of(call.data, following)
    rows = Rows(algorithm, state)
    step = _kind_of_step(call.settings)(rows, before, after)
    worked: Worksheet = {
        "rows": rows.numbers.tolist(),
        "columns": list(_columns(rows)),
        "sums": step.sums,
        "constants": step.constants,
        "equations": step.equations,
        "e_notes": list(_e_notes(rows)),
        "m_notes": list(_m_notes(step, following)),
    }
    if call.settings.is_chain:
        chain = ChainSheet(rows)
        worked["passes"], worked["moves"] = chain.passes(), chain.moves()
        worked["equations"] = [[*chain.links(j, after), *own] for j, own in enumerate(step.equations)]
        worked["e_notes"].insert(0, chain.rule())
        worked["m_notes"].insert(0, words(MEANING_OF_LINKS))
    return worked


def _kind_of_step(settings: Settings) -> type[MStep]:
    if settings.traits.medoids or _has_pinned_parameters(settings):
        return MStep
    if settings.family.made_for_table:
        return ByColumnStep
    if settings.family.has_covariances:
        return CovariantStep
    if settings.family.given_column:
        return RowTrialsStep
    return StatisticsStep if isinstance(settings.family, ExponentialFamily) else UnworkedStep


def _has_pinned_parameters(settings: Settings) -> bool:
    return settings.pins is not None and bool(settings.pins.values.keys() - {"weights"})


def _columns(rows: Rows) -> Iterator[RowColumn]:
    data, traits = rows.data, rows.settings.traits

    def each(title: str, kind: str, values: Array) -> list[RowColumn]:
        return [column_of(title, kind, it, j) for j, it in enumerate(values)]

    yield from given_columns(rows, rows.points)
    if data.weights is not None:
        yield column_of("w", "number" if rows.settings.relative_weights else "given", data.weights)
    if not traits.mixture:
        title = words(DISTANCE_HEADING, squared=not traits.medoids)
        yield from each(title, "number", -rows.scores)
        yield column_of(words(COST_HEADING), "number", -rows.scores.max(axis=0) * data.row_weights, summed=True)
    elif not rows.settings.is_chain:
        discounted = traits.variational and rows.state.iteration > 0
        yield from each(
            words(PRODUCT_HEADING, discrete=rows.settings.family.discrete, discounted=discounted), "log", rows.scores
        )
        logs = normalize(rows.scores.copy())
        yield column_of(words(SUM_HEADING), "log", logs)
        if not discounted:
            title = words(LOG_HEADING, weighted=data.weights is not None)
            yield column_of(title, "number", logs * data.row_weights, summed=True)
    if rows.influence is not None:
        yield from each("u", "number", rows.influence)
    yield from each(words(SHARE_HEADING, soft=traits.soft), "share", rows.responsibilities)


def _e_notes(rows: Rows) -> Iterator[str]:
    data, settings, traits = rows.data, rows.settings, rows.settings.traits
    symbols = [(rows.symbol(a), name) for a, name in enumerate(data.names or ())]
    if renamed := [words(SYMBOL_IS, symbol=symbol, name=name) for symbol, name in symbols if not _same(symbol, name)]:
        yield words(SYMBOLS_ARE, items=renamed)
    if not traits.mixture:
        yield words(NEAREST_ASSIGNMENT, centre=traits.centre, standardised=settings.standardize)
    elif not settings.is_chain:
        yield words(SOFT_ASSIGNMENT if traits.soft else HARD_ASSIGNMENT)
        yield words(DISCOUNTED_PRODUCTS if traits.variational and rows.state.iteration else SUMS_GIVE_LIKELIHOOD)
    cases = {
        DENSITY_OF_RESPONSE: rows.is_regression and not settings.family.has_curves,
        DENSITY_AROUND_CURVE: settings.family.has_curves,
        PRODUCT_OVER_COLUMNS: bool(settings.family.categories) and data.d > 1,
        DENSITY_OF_NOISE: settings.noise,
        MEANING_OF_U: rows.influence is not None,
        DENSITY_OF_OBSERVED: data.gaps is not None,
        KNOWN_ROWS_ARE_CERTAIN: data.known is not None and not settings.is_chain,
        ROWS_ARE_WEIGHTED: data.weights is not None,
        UNFITTED_ROWS_UNLISTED: data.n < len(data.points),
    }
    yield from (words(template, relative=settings.relative_weights) for template, applies in cases.items() if applies)


def _same(symbol: str, name: str) -> bool:
    return name == symbol.translate(str.maketrans("₁₂₃₄", "1234"))


def _m_notes(step: MStep, following: loop.State[Any]) -> Iterator[str]:
    settings, after = step.settings, step.after
    if after is None:
        faults = [fault.component for fault in following.degenerate]
        yield words(STEP_COLLAPSES, js=faults, count=len(faults))
    if settings.traits.medoids:
        assert after
        swapped = [(old, new) for old, new in zip(step.before["medoids"], after["medoids"], strict=True) if old != new]
        yield words(MEDOIDS_HAVE_NO_SUMS)
        yield from [words(SWAP_MADE, old=old + 1, new=new + 1) for old, new in swapped] or [words(NO_SWAP)]
    if _has_pinned_parameters(settings):
        yield words(PINS_ARE_UNWORKED)
    yield from step.notes()
