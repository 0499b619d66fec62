"""The parametric bootstrap likelihood-ratio test of k components against k + 1 (McLachlan, 1987).

The chi-squared law does not hold for this ratio, since k components lie on the edge of what k + 1 can be. So its law is
simulated. The observed table and every replicate go through the same function, which is what keeps the test's size.
"""

from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from em_core.data import sampling
from em_core.data.arrays import Array
from em_core.data.work import Progress, Work, drain, part
from em_core.messages import InputError, Message, Template, refusal
from em_core.result import Result
from em_core.runs.preparation import settle
from em_core.settings.checked import OPTIONS, Settings, check_value
from em_core.studies.ratio_result import RatioTest
from em_core.studies.replicates import Design, design_of
from em_core.studies.selection import START_IS_FOR_ONE_K, model_doubt

REPLICATES = OPTIONS["restarts"]._replace(name="replicates", range=(19, 9_999))
"""With fewer than 19, no p-value could reach 0.05."""
USUAL_REPLICATES = 99
SMALLER_SHARE = 0.3
"""About this much of the work on a table goes to its fit with k components."""

NEEDS_MAXIMUM = Template('The test compares maxima of the likelihood, which {label} does not seek. Use "em".')
NOT_NESTED = Template(
    "With held parameters, k components are not a special case of k + 1, so the test does not apply. Free them."
)
KNOWN_NOT_DRAWN = Template(
    "The test cannot draw tables with known labels, since the fit does not say which rows get one. "
    "Leave `known` out, or compare by BIC."
)
OBSERVED_DEGENERATE = Template(
    "The best fit with k = {k} is degenerate, so its likelihood means nothing and there is nothing to test. "
    'Try a simpler model, or the remedy "prior".'
)


class NullModel(NamedTuple):
    """The observed table's fit with k components, from which the replicates are drawn."""

    design: Design
    fit: Result


def likelihood_ratio_test(
    points: Any,
    k: int,
    replicates: int = USUAL_REPLICATES,
    *,
    columns: Sequence[str] | None = None,
    progress: Progress = None,
    **settings: Any,
) -> RatioTest:
    """Test `k` components against k + 1, by fitting both to `replicates` tables that are drawn from the fit with `k`.

    The settings are as for `fit`, and hold for every fit. A small `p_value` speaks for more than `k` components.
    A keyboard interrupt after the first replicate returns the answer so far, which is marked `stopped`.
    """
    points, checked, columns = settle(points, k, columns, settings)
    work = run_ratio_test(points, checked, check_value(REPLICATES, replicates), columns)
    so_far: list[RatioTest] = []

    def remembering() -> Generator[Any, None, RatioTest]:
        for news in work:
            if isinstance(news, RatioTest):
                so_far[:] = [news]
            yield news
        return so_far[0]

    try:
        return drain(remembering(), progress)
    except KeyboardInterrupt:
        if so_far and so_far[0].done:
            return so_far[0]
        raise


def check_testable(settings: Settings) -> None:
    """Refuse a model to which the test does not apply, whatever the data."""
    if not settings.traits.soft or settings.traits.variational:
        raise refusal(NEEDS_MAXIMUM, label=settings.traits.label)
    if not isinstance(settings.start, str):
        raise refusal(START_IS_FOR_ONE_K)
    if settings.fix_weights or settings.fix_covariances:
        raise refusal(NOT_NESTED)
    if settings.known is not None:
        raise refusal(KNOWN_NOT_DRAWN)
    check_value(OPTIONS["k"], settings.k + 1)


def run_ratio_test(
    points: Any, settings: Settings, replicates: int, columns: Sequence[str] | None = None
) -> Generator[RatioTest | float | None, None, RatioTest]:
    """Do the test as work. Yields the answer so far after each table, and fractions or None in between."""
    share = 1 / (replicates + 1)
    null = yield from part(fit_null_model(points, settings, columns), 0.0, SMALLER_SHARE * share)
    log_likelihoods, doubts = yield from part(observe(null, settings), SMALLER_SHARE * share, share)
    test = RatioTest(settings.k, replicates, log_likelihoods, (), 0, _doubts=doubts)
    yield test
    for done, seed in enumerate(islice(replicate_seeds(settings), replicates), 1):
        gain = yield from part(replicate_gain(null, seed), done * share, (done + 1) * share)
        test = test._with_replicates([gain])
        yield test
    return test


def fit_null_model(points: Any, settings: Settings, columns: Sequence[str] | None) -> Work[NullModel]:
    """Check that the test applies, and fit k components to the observed table."""
    check_testable(settings)
    design = design_of(points, settings, columns)
    return NullModel(design, (yield from _sound_fit(design, design.observed, settings.k)))


def observe(null: NullModel, settings: Settings) -> Work[tuple[tuple[float, float], tuple[Message, ...]]]:
    """Fit k + 1 components to the observed table. Returns both log-likelihoods, and any reasons to doubt the test."""
    larger = yield from _sound_fit(null.design, null.design.observed, settings.k + 1, null.fit)
    doubt = model_doubt(larger)
    return (_height(null.fit), _height(larger)), (*settings.notes, *([doubt] if doubt else []))


def replicate_seeds(settings: Settings) -> Iterator[int]:
    """Yield a seed for each replicate, so that they can be done in any order."""
    seeds = sampling.stream(settings.seed, 11)
    while True:
        yield seeds.getrandbits(53)


def replicate_gain(null: NullModel, seed: int) -> Work[float | None]:
    """Draw one table, and find what k + 1 components gain over k. Returns None unless both fits are sound."""
    design, k = null.design, null.design.settings.k
    table = design.draw(null.fit, seed)
    try:
        smaller = yield from part(_sound_fit(design, table, k), 0.0, SMALLER_SHARE)
        larger = yield from part(_sound_fit(design, table, k + 1, smaller), SMALLER_SHARE, 1.0)
    except InputError:
        # The observed table had to give two sound fits, so only replicates that do are comparable with it.
        return None
    return _height(larger) - _height(smaller)


def _sound_fit(design: Design, table: Array, k: int, smaller: Result | None = None) -> Work[Result]:
    """Fit k components. Raises InputError if the fit is degenerate."""
    fit = yield from design.fit(table, k, smaller)
    if fit.degenerate:
        raise refusal(OBSERVED_DEGENERATE, k=k)
    return fit


def _height(fit: Result) -> float:
    assert fit.log_likelihood is not None
    return fit.log_likelihood
