"""The parametric bootstrap likelihood-ratio test of k components against k + 1 (McLachlan, 1987).

The chi-squared law does not hold for this ratio, since k components lie on the edge of what k + 1 can be. So its law is
simulated. The observed table and every replicate go through the same function, which is what keeps the test's size.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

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
    points: Any,
    settings: Settings,
    replicates: int,
    columns: Sequence[str] | None = None,
    gains: Sequence[float] = (),
    failed: int = 0,
) -> Generator[RatioTest | float | None, None, RatioTest]:
    """Do the test as work. Yields the answer so far after each table, and fractions or None in between.

    With the `gains` of a test that was stopped, and how many of its replicates `failed`, it goes on from there.
    """
    check_testable(settings)
    design = design_of(points, settings, columns)
    share = 1 / (replicates + 1)
    smaller, larger = yield from part(_fit_both(design, design.observed), 0.0, share)
    doubt = model_doubt(larger)
    notes: list[Message] = [*settings.notes, *([doubt] if doubt else [])]
    test = RatioTest(
        settings.k, replicates, (_height(smaller), _height(larger)), tuple(gains), failed, _doubts=tuple(notes)
    )
    yield test
    seeds = sampling.stream(settings.seed, 11)
    for done in range(1, replicates + 1):
        seed = seeds.getrandbits(53)
        if done <= test.done:
            continue
        table = design.draw(smaller, seed)
        try:
            fits = yield from part(_fit_both(design, table), done * share, (done + 1) * share)
        except InputError:
            # The observed table had to give two sound fits, so only replicates that do are comparable with it.
            test = replace(test, failed=test.failed + 1)
        else:
            test = replace(test, _gains=(*test._gains, _height(fits[1]) - _height(fits[0])))
        yield test
    return test


def _fit_both(design: Design, table: Array) -> Work[tuple[Result, Result]]:
    """Fit k and k + 1 components. Raises InputError unless both fits are sound."""
    fits = []
    for k, low, high in ((design.settings.k, 0.0, 0.3), (design.settings.k + 1, 0.3, 1.0)):
        fits.append((yield from part(design.fit(table, k), low, high)))
        if fits[-1].degenerate:
            raise refusal(OBSERVED_DEGENERATE, k=k)
    return fits[0], fits[1]


def _height(fit: Result) -> float:
    assert fit.log_likelihood is not None
    return fit.log_likelihood
