"""Everything that the second article quotes, in the order of its sections. Each run is one that a figure makes."""

from typing import Any

import numpy as np

import em_core
from bundling.article.drawing import listed, number, score, significant
from bundling.article.examples import fit, points_of, scenes
from bundling.article.judging import profiles, ratio_test
from bundling.article.known_labels import known_labels, pins
from bundling.article.measurements import Measurements
from bundling.article.tables import latent_classes, mixed_columns, spike
from em_core.algorithms.variational import FADED
from em_core.lab.expected_counts.ops import expected_counts


def run_experiments() -> Measurements:
    found = Measurements()
    for experiment in (
        coins,
        digits,
        notices,
        tails,
        noise,
        lines,
        gaps,
        variational,
        latent_classes,
        mixed_columns,
        spike,
        known_labels,
        pins,
        ratio_test,
        profiles,
    ):
        experiment(found)
    return found


def start_without(preset: str, name: str) -> dict[str, Any]:
    """What a figure keeps of its start when a control takes away one of the parameters."""
    start = {key: value for key, value in scenes()[preset]["settings"]["start"].items() if key != name}
    return start | {"weights": np.divide(start["weights"], sum(start["weights"]))}


def widths(result: em_core.Result) -> Any:
    """The geometric mean of each component's deviations."""
    return np.linalg.det(np.asarray(result.covariances)) ** 0.25


def coins(found: Measurements) -> None:
    heads, trials, later = points_of("two-coins"), scenes()["two-coins"]["settings"]["trials"], 10
    history, row = fit("two-coins").history, int(heads.argmax())
    table = expected_counts(fit("two-coins", max_iter=0).predict_proba(heads), heads, trials)
    found.quote(
        coin_trials=trials,
        coin_heads=listed(heads.astype(int).ravel()),
        coin_start=listed(p for (p,) in history[0]["probabilities"]),
        coin_row_heads=int(heads.max()),
        coin_row_share=number(table["responsibilities"][row][0], 2),
        coin_row_expected=number(table["successes"][row][0]),
        coin_total_heads=number(table["total_successes"][0]),
        coin_total_tails=number(table["total_failures"][0]),
        coin_next=number(history[1]["probabilities"][0][0], 2),
        coin_later=later,
        coin_end=listed(number(p, 2) for (p,) in history[later]["probabilities"]),
    )
    swapped = fit("two-coins", start={"probabilities": [0.3, 0.9]}).history[-1]["probabilities"]
    found.claim("the coins only swap names", np.allclose(swapped[::-1], history[-1]["probabilities"], atol=1e-3))


def digits(found: Measurements) -> None:
    result, truth = fit("digits"), np.array(scenes()["digits"]["truth"]["labels"])
    found.quote(digits_n=len(truth), digits_iterations=result.iterations, digits_end=score(result.objective))

    def homes(fitted: em_core.Result) -> int:
        """How many components are the commonest one of some digit."""
        return len({int(np.bincount(fitted.labels[truth == digit]).argmax()) for digit in np.unique(truth)})

    others = [fit("digits", start="random", seed=seed) for seed in range(10)]
    found.claim("there is one component for each digit", homes(result) == 3)
    found.claim(
        "Some starts end at a lower optimum, where two digits share a component",
        any(it.objective < result.objective and homes(it) < 3 for it in others),
    )


def notices(found: Measurements) -> None:
    result, early = fit("death-notices"), 20
    counts, days = points_of("death-notices").ravel(), scenes()["death-notices"]["settings"]["sample_weight"]
    soon, end = result.history[early], result.history[-1]
    found.quote(
        notices_days=f"{sum(days):,}",
        notices_early=early,
        notices_early_score=score(soon["objective"]),
        notices_early_rates=listed(significant(rate) for (rate,) in soon["rates"]),
        notices_iterations=f"{result.iterations:,}",
        notices_end=score(result.objective),
        notices_rates=listed(significant(rate) for (rate,) in end["rates"]),
    )
    expected = sum(days) * np.exp(fit("death-notices", max_iter=early).score_samples(counts))
    found.claim("the grey curve fits the bars", np.abs(expected - days).max() < 0.05 * max(days))
    one = fit("death-notices", k=1, start="random")
    found.claim("these counts vary too much for one rate", (one.bic or 0) > (result.bic or 0))
    found.claim("The data are only ten rows", len(counts) == 10)


def tails(found: Measurements) -> None:
    result = fit("heavy-tails")
    gaussian = fit("heavy-tails", family="gaussian", start=start_without("heavy-tails", "dof"))
    found.quote(
        tails_dof=listed(map(significant, result.history[-1]["dof"])),
        tails_end=score(result.objective),
        tails_gaussian=score(gaussian.objective),
    )
    found.claim("The ellipses swell to hold the far points", widths(gaussian).min() > 1.3 * widths(result).max())


def noise(found: Measurements) -> None:
    result, labels = fit("noise"), scenes()["noise"]["truth"]["labels"]
    without = fit("noise", noise=False, start=start_without("noise", "noise_weight"))
    found.quote(
        noise_weight=number(result.history[-1]["noise_weight"], 3),
        noise_rows=labels.count(-1),
        noise_n=len(labels),
        noise_end=score(result.objective),
        noise_without=score(without.objective),
    )
    strays = without.labels[np.array(labels) == -1]
    found.claim("one ellipse has to cover nearly all of them", (strays == widths(without).argmax()).mean() > 0.85)


def lines(found: Measurements) -> None:
    result = fit("crossing-lines")
    slopes = (significant(slope) for (slope,) in result.history[-1]["slopes"])
    found.quote(lines_iterations=result.iterations, lines_slopes=listed(slopes))
    found.claim("Both lines start level", not np.any(result.history[0]["slopes"]))
    found.claim("Watch it happen in the lab", fit("collapse-two-points").status == "collapsed")


def gaps(found: Measurements) -> None:
    incomplete = np.isnan(points_of("missing-values"))
    kept, dropped = (fit("missing-values", missing=rule).means[:, 1].min() for rule in ("keep", "drop"))
    truth = min(source["mean"][1] for source in scenes()["missing-values"]["truth"]["sources"])
    found.quote(
        gaps_n=len(incomplete),
        gaps_rows=incomplete.any(axis=1).sum(),
        gaps_kept=number(kept),
        gaps_truth=truth,
        gaps_dropped=number(dropped),
    )
    found.claim("and skipped the second", incomplete[:, 1].sum() > 3 * incomplete[:, 0].sum())
    found.claim("drop those rows, and it rises", dropped - truth > 3 * abs(kept - truth))


def variational(found: Measurements) -> None:
    def in_use(fitted: em_core.Result) -> int:
        return int((fitted.predict_proba(points_of("variational")).sum(axis=0) >= FADED).sum())

    result = fit("variational")
    found.quote(
        bayes_k=result.k,
        bayes_used=in_use(result),
        bayes_iterations=result.iterations,
        bayes_end=score(result.objective),
    )
    found.claim("no component fades", in_use(fit("variational", concentration=1000)) == result.k)
