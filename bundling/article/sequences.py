"""Everything that the article on hidden Markov models quotes, in the order of its sections."""

import math
from typing import Any

import numpy as np

import em_core
from bundling.article.drawing import number, percent, row, score, significant
from bundling.article.examples import fit, points_of, scene_like, scenes
from bundling.article.measurements import Measurements
from bundling.presets import table_of
from bundling.series_examples import CASINO_DICE, CASINO_SWAPS
from em_core.data.arrays import Array, Indices
from em_core.kernels.chain.forward_backward import Messages
from em_core.lab.call import start_of
from em_core.models import chain
from em_core.results.chain_prediction import ChainPredictor
from em_core.results.fitted import run_of

QUAKES, WAITS, MARKETS, CASINO, SENSOR = "earthquakes", "waits", "markets", "casino", "chain-collapse"
ROLLS_SHOWN = 150
MOST_STATES = 4
TRUE_CASINO = {
    "weights": [0.5, 0.5],
    "initial": [0.5, 0.5],
    "transitions": CASINO_SWAPS,
    "probabilities": [CASINO_DICE],
}


def run_experiments() -> Measurements:
    found = Measurements()
    for experiment in (order, turns, spells, passes, arithmetic, counting, paths, choosing_k, collapse):
        experiment(found)
    return found


def as_mixture(preset: str) -> dict[str, Any]:
    """Give the changes that make a mixture of this example, with the same components at its start."""
    start = scenes()[preset]["settings"]["start"]
    return {
        "model": "mixture",
        "start": {name: start[name] for name in start if name not in ("initial", "transitions")},
    }


def at_its_end(preset: str, staging: dict[str, Any] | None = None, **changes: Any) -> str:
    result = fit(preset, **changes)
    position = {"iteration": result.iterations, "shown": start_of(result.history[-1])}
    return scene_like(preset, settings={**scenes()[preset]["settings"], **changes}, position=position, staging=staging)


def switches(path: Indices) -> int:
    return int(np.count_nonzero(np.diff(path)))


def transitions_of(result: em_core.Result) -> Array:
    return np.array(result.history[-1]["transitions"])


def messages_of(result: em_core.Result) -> Messages:
    predictor = run_of(result).predictor
    assert isinstance(predictor, ChainPredictor)
    return predictor.messages(None)


def truth_of(preset: str) -> Indices:
    return np.array(scenes()[preset]["truth"]["labels"])


def order(found: Measurements) -> None:
    mixture = fit(QUAKES, **as_mixture(QUAKES))
    # The figure's switch keeps the mixture's start.
    linked = fit(QUAKES, start=as_mixture(QUAKES)["start"])
    years = scenes()[QUAKES]["order"]["times"]
    found.quote(
        first_year=years[0],
        last_year=years[-1],
        years=len(years),
        mixture_scene=at_its_end(QUAKES, **as_mixture(QUAKES)),
        mixture_quiet=significant(mixture.rates[0, 0]),
        mixture_active=significant(mixture.rates[1, 0]),
        mixture_end=score(mixture.objective),
        mixture_switches=switches(mixture.labels),
        chain_end=score(linked.objective),
        chain_switches=switches(linked.labels),
    )
    by_size = em_core.fit(np.sort(points_of(QUAKES), axis=0), 2, family="poisson", **as_mixture(QUAKES))
    found.claim("Sort the years by their counts, and the fit is the same", np.allclose(by_size.rates, mixture.rates))
    found.claim("The rates hardly move", np.allclose(linked.rates, mixture.rates, rtol=0.05))


def turns(found: Measurements) -> None:
    quakes, waits = transitions_of(fit(QUAKES)), fit(WAITS)
    quiet, active = chain.expected_stays(quakes)
    found.quote(
        quiet_stay=percent(quakes[0, 0]),
        quiet_years=number(quiet, 0),
        active_years=number(active, 0),
        short_to_long=percent(transitions_of(waits)[0, 1]),
    )
    found.claim("State 1 takes the short waits", waits.means[0, 0] < waits.means[1, 0])
    found.claim("This chain would rather move than stay", (np.diag(transitions_of(waits)) < 0.5).all())


def spells(found: Measurements) -> None:
    mixture, truth = fit(MARKETS, **as_mixture(MARKETS)), truth_of(MARKETS)
    linked = fit(MARKETS, start=as_mixture(MARKETS)["start"])
    found.quote(
        days=f"{len(truth):,}",
        markets_scene=at_its_end(MARKETS, **as_mixture(MARKETS)),
        true_switches=switches(truth),
        days_mixture_switches=switches(mixture.labels),
        days_chain_switches=switches(linked.labels),
        wild_by_mixture=percent(mixture.labels[truth == 1].mean()),
        wild_by_chain=percent(linked.labels[truth == 1].mean()),
    )
    found.claim("The flicker settles into long spells", switches(linked.labels) < switches(mixture.labels) / 4)


def passes(found: Measurements) -> None:
    scene, truth = scenes()[CASINO], truth_of(CASINO)
    known = messages_of(fit(CASINO, start=TRUE_CASINO, max_iter=0))
    alone, forward, both = (
        np.mean(shares.argmax(axis=1) == truth) for shares in (known.present, known.filtered, known.posteriors)
    )
    found.quote(
        rolls=len(truth),
        rolls_shown=ROLLS_SHOWN,
        path_digits=math.floor(ROLLS_SHOWN * math.log10(2)) + 1,
        passes_scene=scene_like(
            CASINO,
            points=scene["points"][:ROLLS_SHOWN],
            truth={**scene["truth"], "labels": scene["truth"]["labels"][:ROLLS_SHOWN]},
            settings={**scene["settings"], "start": TRUE_CASINO},
            staging={"halves": True},
        ),
        right_alone=percent(alone),
        right_forward=percent(forward),
        right_both=percent(both),
    )
    found.claim("Each pass helps", alone < forward < both)
    begins, ends = (np.flatnonzero(np.diff(truth) == change) + 1 for change in (1, -1))
    late = known.filtered[:, 1] - known.posteriors[:, 1]
    found.claim("It is late to suspect the loaded die, and late to let go", late[begins].mean() < 0 < late[ends].mean())


def arithmetic(found: Measurements) -> None:
    known = messages_of(fit(QUAKES))
    step = int(np.argmax(known.present[:, 1] - known.posteriors[:, 1]))
    past, present, future, posterior = (it[step] for it in (known.past, known.present, known.future, known.posteriors))
    found.quote(
        year=scenes()[QUAKES]["order"]["times"][step],
        year_count=int(points_of(QUAKES)[step, 0]),
        year_scene=at_its_end(QUAKES, staging={"picked": step}),
        year_present=number(present[1] / present[0]),
        year_past=number(past[0] / past[1]),
        year_future=number(future[0] / future[1]),
        year_posterior=significant(posterior[0]),
    )
    found.claim("Its neighbours outvote it", present[1] > present[0] and min(past[0], future[0], posterior[0]) > 0.5)


def counting(found: Measurements) -> None:
    result = fit(QUAKES)
    start, after = result.history[:2]
    counts, rates = points_of(QUAKES)[:, 0], np.array(start["rates"])
    # The factorial is left out: it is the same in both states.
    log_density = counts * np.log(rates) - rates
    _, moves, _ = chain.e_step(log_density, np.array(start["initial"]), np.array(start["transitions"]))
    shares = moves / moves.sum(axis=1, keepdims=True)
    lines = [
        row(name, (f"<td>{cell}</td>" for cell in (*map(number, moves[j]), *map(percent, shares[j]))))
        for j, name in enumerate(("1, quiet", "2, active"))
    ]
    found.quote(
        move_rows="".join(lines),
        moves=number(moves.sum(), 0),
        quakes_iterations=result.iterations,
        quakes_end=score(result.objective),
    )
    found.claim("the matrix takes the table’s values", np.allclose(shares, after["transitions"]))
    found.claim("and no step loses", np.diff([it["log_likelihood"] for it in result.history]).min() > -1e-9)


def paths(found: Measurements) -> None:
    result, truth = fit(CASINO), truth_of(CASINO)
    one_by_one = result.predict_proba().argmax(axis=1)
    right_path, right_each = (np.mean(labels == truth) for labels in (result.labels, one_by_one))
    found.quote(
        casino_scene=at_its_end(CASINO),
        casino_six=percent(result.history[-1]["probabilities"][0][1][5]),
        paths_differ=np.count_nonzero(one_by_one != result.labels),
        path_switches=switches(result.labels),
        each_switches=switches(one_by_one),
        right_path=percent(right_path),
        right_each=percent(right_each),
    )
    found.claim("The path passes over some brief suspicions", switches(result.labels) < switches(one_by_one))
    found.claim("they do about equally well", abs(right_path - right_each) < 0.03)
    faces = np.bincount(points_of(CASINO)[:, 0].astype(int))
    one_die = faces @ np.log(faces / faces.sum())
    mixture = fit(CASINO, **as_mixture(CASINO))
    found.claim("two dice mixed at random are just one die", math.isclose(mixture.objective, one_die, abs_tol=1e-4))


def choosing_k(found: Measurements) -> None:
    sizes, table = range(1, MOST_STATES + 1), table_of(scenes()[QUAKES])
    mixtures, chains = ([em_core.fit(table, k, family="poisson", model=it) for k in sizes] for it in ("mixture", "hmm"))
    mixture_bic = np.array([it.bic for it in mixtures], float)
    bic, aic = np.array([(it.bic, it.aic) for it in chains], float).T
    lines = [
        row(str(k), (f"<td>{number(value)}</td>" for value in values))
        for k, *values in zip(sizes, mixture_bic, bic, aic, strict=True)
    ]
    found.quote(
        criteria_rows="".join(lines),
        bic_margin=number(bic[2] - bic[1]),
        order_worth=number(min(mixture_bic) - min(bic)),
    )
    three = chains[2]
    found.quote(three_scene=at_its_end(QUAKES, k=3, start=start_of(three.history[0])))
    quietest, _, busiest = three.rates[:, 0].argsort()
    found.claim("never drops straight from the most active state", transitions_of(three)[busiest, quietest] < 1e-3)
    found.claim("BIC picks two states", np.argsort(bic)[:2].tolist() == [1, 2])
    found.claim("AIC picks three", np.argmin(aic) == 2)
    found.claim("the best chain beats the best mixture", min(bic) < min(mixture_bic))


def collapse(found: Measurements) -> None:
    result, cured = fit(SENSOR), fit(SENSOR, remedy="prior")
    [stuck] = result.degenerate
    found.quote(stuck_steps=len(stuck.rows), stuck_iterations=result.iterations)
    found.claim(
        "State 2 lets go of all the others", stuck.component == 1 and np.ptp(points_of(SENSOR)[list(stuck.rows)]) == 0
    )
    found.claim("the run collapses", result.status == "collapsed")
    found.claim(
        "the state keeps the same stretch, with a finite width",
        not cured.degenerate and tuple(np.flatnonzero(cured.labels == 1)) == stuck.rows,
    )
