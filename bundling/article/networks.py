"""Everything that the article on neural networks quotes, in the order of its sections."""

import numpy as np

import em_core
from bundling.article.drawing import number, percent, rate, row, significant
from bundling.article.examples import agreement, fit, points_of, scenes
from bundling.article.measurements import Measurements
from bundling.preset_data import WAVE_NOISE
from em_core.algorithms.em import EM
from em_core.data.work import drain
from em_core.lab.why.step import summit
from em_core.lab.why.surface import MixtureSurface
from em_core.results.fitted import run_of

WAVES, FEW = "crossing-waves", "overfitting"
STARTS = 50
"""Fewer than in the other articles, since a run takes longer. The seeds still count from 0."""
UNTANGLED = 0.8
"""The agreement with the true waves above which a fit has followed both through every crossing."""
SIZES = 1, 2, 4, 8


def run_experiments() -> Measurements:
    found = Measurements()
    for experiment in (untangling, part_of_the_way, starts, overfitting):
        experiment(found)
    return found


def numbers_in_a_curve(result: em_core.Result) -> int:
    return sum(getattr(result, name)[0].size for name in ("offsets", "output_weights", "input_weights", "biases"))


def untangling(found: Measurements) -> None:
    result = fit(WAVES)
    found.quote(
        waves_n=len(points_of(WAVES)),
        waves_units=run_of(result).settings.values()["hidden_units"],
        waves_numbers=numbers_in_a_curve(result),
        waves_first=significant(result.sigmas[0]),
        waves_second=significant(result.sigmas[1]),
        waves_noise=WAVE_NOISE,
    )
    found.claim("each curve follows one wave", agreement(WAVES, result) > UNTANGLED)
    doubt = result.predict_proba().max(axis=1) < 0.9
    gaps = np.ptp(result.predict_response().components, axis=1)
    found.claim("Only the points near a crossing stay shared", gaps[doubt].max() < 6 * WAVE_NOISE)


def part_of_the_way(found: Measurements) -> None:
    points, result = points_of(WAVES), fit(WAVES)
    first, second = result.history[:2]
    run, before = run_of(result), first["log_likelihood"]
    reached = em_core.lower_bound(points, first, second, family="networks")
    top, repeats = drain(summit(MixtureSurface(EM(run.data, run.settings)), run.first.fit.mixture))
    assert top is not None
    found.quote(
        step_bound=significant(reached - before),
        step_top=significant(top - before),
        step_repeats=repeats,
        step_share=percent((reached - before) / (top - before)),
        step_gain=significant(second["log_likelihood"] - before),
    )
    found.claim("It stops short", reached < before + 0.99 * (top - before))
    found.claim("and never by less than the bound", second["log_likelihood"] >= reached)
    found.claim(
        "no iteration of this run loses", np.diff([it["log_likelihood"] for it in result.history]).min() > -1e-9
    )


def starts(found: Measurements) -> None:
    runs = [fit(WAVES, start="random", seed=seed) for seed in range(STARTS)]
    good = [seed for seed, run in enumerate(runs) if agreement(WAVES, run) > UNTANGLED]
    others = [run.objective for seed, run in enumerate(runs) if seed not in good]
    highest, best = max(run.objective for run in runs), fit(WAVES, start="auto", seed=0)
    found.quote(
        starts_n=STARTS,
        starts_good=rate(len(good), STARTS),
        starts_highest=number(highest),
        starts_rival=number(max(others)),
    )
    found.claim("The others end in local optima", all(run.status == "converged" for run in runs))
    found.claim("the first seed that works", good[0] == scenes()[WAVES]["settings"]["seed"])
    found.claim("the likeliest of them is untangled", highest > max(others))
    found.claim("and it untangles these", agreement(WAVES, best) > UNTANGLED)


def overfitting(found: Measurements) -> None:
    result, few = fit(FEW), points_of(FEW)
    unseen = points_of(WAVES)[len(few) :]
    found.quote(
        few_n=len(few),
        few_units=scenes()[FEW]["settings"]["hidden_units"],
        few_numbers=numbers_in_a_curve(result),
        few_rows=len(result.degenerate[0].rows),
        unseen_n=len(unseen),
    )
    found.claim("and the run collapses", result.status == "collapsed")
    found.claim("The remedy Prior prevents the collapse", not fit(FEW, remedy="prior", max_iter=200).degenerate)

    lines, fitted, tested = [], [], []
    for units in SIZES:
        runs = [fit(FEW, start="random", seed=seed, hidden_units=units, max_iter=100) for seed in range(10)]
        fitted.append(np.median([run.score_samples().mean() for run in runs]))
        tested.append(np.median([run.score_samples(unseen).mean() for run in runs]))
        collapsed = sum(run.status == "collapsed" for run in runs)
        cells = number(fitted[-1], 2), number(tested[-1], 2), f"{collapsed} of {len(runs)}"
        lines.append(row(str(units), (f"<td>{cell}</td>" for cell in cells)))
    found.quote(size_rows="".join(lines))
    found.claim("Each larger network scores better on the points that it has seen", (np.diff(fitted) > 0).all())
    found.claim("the largest scores worst on the others", np.argmin(tested) == len(SIZES) - 1)
