"""Everything that the article quotes, in the order of its sections."""

import math
from collections import Counter
from typing import Any

import numpy as np

import em_core
from bundling.article import ascent, drawing
from bundling.article.drawing import number, percent, rate, score
from bundling.article.examples import (
    STARTS,
    agreement,
    census,
    finished_scene,
    fit,
    parameters,
    points_of,
    scene_like,
    scenes,
)
from bundling.article.measurements import Measurements
from em_core.algorithms.kmedoids import EXACT_ROWS

TITLE_PRESET = "narrow-starts"
NARROW = scenes()[TITLE_PRESET]["settings"]["start_spread"]
WIDE = 0.25


def run_experiments() -> Measurements:
    found = Measurements()
    later = collapses, rates, ridge, optima, assumptions, medoids, choosing_k
    for experiment in (first_runs, bound, *ascent.EXPERIMENTS, *later):
        experiment(found)
    return found


def first_runs(found: Measurements) -> None:
    heights, geyser = fit("one-column"), fit("faithful")
    found.quote(
        heights_n=len(heights.labels),
        heights_start=score(heights.history[0]["objective"]),
        heights_end=score(heights.objective),
        heights_iterations=heights.iterations,
        # The caption gives the credit, where this start's ellipses do not run through it.
        faithful_scene=scene_like("faithful", credit=""),
        faithful_n=len(geyser.labels),
        faithful_end=score(geyser.objective),
        faithful_iterations=geyser.iterations,
    )
    gains = np.diff([entry["objective"] for entry in geyser.history])
    found.claim(
        "After the first leap it idles on a plateau, then climbs again",
        gains[0] > 100 and gains[1:3].max() < 2 and gains[3:].max() > 20,
    )
    early = heights.history[1]["objective"] - heights.history[0]["objective"]
    found.claim(
        "most of the gain comes in the first", early > 0.5 * (heights.objective - heights.history[0]["objective"])
    )


def bound(found: Measurements) -> None:
    """Vary the taller group's mean, with the other parameters fixed at their fitted values."""
    points, best = points_of("one-column"), parameters(fit("one-column").history[-1])
    means, old = np.linspace(158, 190, 65), 10
    fits = [fit("one-column", start={**best, "means": [best["means"][0], [mean]]}, max_iter=0) for mean in means]
    shares = [result.predict_proba(points) for result in fits]
    likelihood = np.array([result.objective for result in fits])
    gaps = np.array([(shares[old] * np.log(shares[old] / share)).sum() for share in shares])
    found.quote(bound_chart=drawing.bound_chart(means, likelihood, likelihood - gaps, old))


def collapses(found: Measurements) -> None:
    point, line = fit("collapse-point"), fit("collapse-line")

    def objective_with(deviation: float) -> float:
        start = parameters(point.history[-1])
        covariances = [*start["covariances"][:2], deviation**2 * np.eye(2)]
        return fit("collapse-point", start={**start, "covariances": covariances}, max_iter=0).objective

    found.quote(
        spike_gain=number(objective_with(1e-5) - objective_with(1e-4)),
        point_iterations=point.iterations,
        line_iterations=line.iterations,
        line_rows=len(line.degenerate[0].rows),
    )
    found.claim("component 3 is left with one point", [it[:2] for it in point.degenerate] == [(2, "point")])
    found.claim("component 2 flattens onto them", [it[:2] for it in line.degenerate] == [(1, "flat")])
    floor, prior, reseed = (fit("collapse-point", remedy=remedy) for remedy in ("floor", "prior", "reseed"))
    alone = [int((result.labels == 2).sum()) == 1 for result in (floor, prior)]
    found.claim("Under the floor and the prior, component 3 still spends itself on the stray point", all(alone))
    settled = reseed.status == "converged" and not reseed.degenerate
    found.claim("until it settles on a few other points", settled and reseed.weights[2] * reseed.n < 6)


def endings(counted: em_core.Census) -> Counter[str]:
    """A spike is a collapse onto a point or a line. A run with a spike and an empty component counts as a spike."""
    kinds = [{fault["kind"] for fault in trial.degenerate} for trial in counted.trials if trial.collapsed]
    ends = Counter("empty" if kind == {"empty"} else "spike" for kind in kinds)
    best_optimum = counted.optima[0]
    start = parameters(counted.trials[best_optimum.seeds[0]].final)
    ends["best"] = best_optimum.runs if agreement(TITLE_PRESET, fit(TITLE_PRESET, start=start, max_iter=0)) == 1 else 0
    return ends


def rates(found: Measurements) -> None:
    spreads = {spread: census(TITLE_PRESET, start_spread=spread) for spread in (0.01, NARROW, 0.05, 0.1, WIDE)}
    names = {"points": "On data points", "kmeans++": "k-means++", "kmeans": "From k-means"}
    kinds = {name: census(TITLE_PRESET, start) for start, name in names.items()}
    narrow, ends = spreads[NARROW], endings(spreads[NARROW])
    found.quote(
        starts=STARTS,
        title_n=len(points_of(TITLE_PRESET)),
        narrow=NARROW,
        wide=WIDE,
        title_rate=rate(narrow.collapsed, STARTS),
        title_percent=percent(narrow.collapse_rate),
        title_spikes=ends["spike"],
        title_empty=ends["empty"],
        by_spread="".join(drawing.rate_row(str(name), it.collapsed, STARTS) for name, it in spreads.items()),
        by_kind="".join(
            drawing.rate_row(name, it.collapsed, STARTS) for name, it in {"Anywhere": narrow, **kinds}.items()
        ),
    )
    tallied = sum(trial.status == "collapsed" for trial in narrow.trials)
    found.claim("your tally should settle somewhere near", tallied == narrow.collapsed)
    found.claim("more often than not", narrow.interval[0] > 0.5)
    found.claim("the failure all but vanishes", spreads[WIDE].interval[1] < 0.05)
    found.claim("Put the means on the data and it is rare", all(it.interval[1] < 0.1 for it in kinds.values()))

    cures = {"None": ends} | {
        name: endings(census(TITLE_PRESET, remedy=name.lower())) for name in ("Floor", "Prior", "Reseed")
    }
    cells = {
        name: [drawing.share_cell(it[end], STARTS) for end in ("spike", "empty", "best")] for name, it in cures.items()
    }
    found.quote(by_cure="".join(drawing.row(name, row) for name, row in cells.items()))
    found.claim("The floor rescues hardly a run", cures["Floor"]["best"] - ends["best"] < 0.03 * STARTS)
    found.claim("The prior abolishes spikes", cures["Prior"]["spike"] == 0)
    found.claim("many of its runs end with one empty", cures["Prior"]["empty"] > 0.25 * STARTS)
    mostly = [name for name, it in cures.items() if it["best"] > STARTS / 2]
    found.claim("only reseeding finds the three clusters most of the time", mostly == ["Reseed"])


def ridge(found: Measurements) -> None:
    runs, iterations, added, share = 50, 30, 0.01, 0.2

    def histories(remedy: str, strength: float) -> list[em_core.Result]:
        settings = {"start": "random", "remedy": remedy, "strength": strength, "max_iter": iterations}
        return [fit("three-clusters", seed=seed, **settings) for seed in range(runs)]

    def falls(results: list[em_core.Result]) -> int:
        return sum(bool(np.diff([entry["log_likelihood"] for entry in it.history]).min() < -1e-6) for it in results)

    ridged, floored = histories("ridge", added), histories("floor", share)
    found.quote(
        ridge_added=added,
        ridge_iterations=iterations,
        ridge_falls=rate(falls(ridged), runs),
        ridge_runs=runs,
        floor_falls=falls(floored) or "none",
    )
    found.claim("a ridge can lower the likelihood", falls(ridged) > 0)
    found.claim("clipping cannot", falls(floored) == 0)
    found.claim("a floor high enough to act in every run", all("floor" in " ".join(it.notes) for it in floored))


def optima(found: Measurements) -> None:
    wide = census(TITLE_PRESET, start_spread=WIDE)
    best, *others = wide.optima
    commonest = max(others, key=lambda optimum: optimum.runs)
    start = parameters(wide.trials[min(commonest.seeds)].start)
    found.quote(
        best_rate=rate(best.runs, STARTS),
        best_height=score(best.objective),
        other_optima=len(others),
        local_height=score(commonest.objective),
        local_scene=finished_scene(TITLE_PRESET, start=start, start_spread=WIDE),
        enough_starts=math.ceil(math.log(0.001) / math.log(1 - best.runs / STARTS)),
    )
    sizes = np.sort(np.bincount(fit(TITLE_PRESET, start=start).labels))
    found.claim("One component straddles two clusters, while the other two share the third", sizes[-1] >= 55)
    found.claim("the rest were scattered over", wide.collapsed == wide.unfinished == 0)
    found.claim("most of them reach the summit", best.runs > 0.6 * STARTS)
    searched = em_core.fit(points_of(TITLE_PRESET), 3)
    found.claim("default search finds the summit", searched.objective > best.objective - 1e-3)


def assumptions(found: Measurements) -> None:
    """Each switch alone, and all three, set as the figure sets them."""
    alone: list[dict[str, Any]] = [{"fix_weights": True}, {"fix_covariances": True}, {"algorithm": "hard-em"}]
    equal, round_, hard = alone
    switches = [{}, *alone, equal | round_ | hard]
    cases = [
        ("sizes", "unequal-sizes", "Unequal sizes", equal, "the small component invades the large cluster"),
        ("variances", "unequal-variances", "Unequal variances", round_, "the tight clusters steal from the wide one"),
        ("stretched", "stretched", "Stretched", round_, "both clusters are cut across"),
        ("overlap", "overlap", "Overlap", hard, "the cross falls apart into a left and a right"),
    ]
    rows, kmeans_fails = [], []
    for name, preset, title, harmful, words in cases:
        start = {"means": [source["mean"] for source in scenes()[preset]["truth"]["sources"]]}
        if preset == "stretched":
            # Here the true means are a local optimum of k-means, which would hide that its best fit is wrong.
            start = scenes()[preset]["settings"]["start"]
        spread = float(f"{0.1 * np.ptp(points_of(preset), axis=0).max():.2g}")
        plain: dict[str, Any] = {"algorithm": "em", "start": start, "start_spread": spread}
        scores = [agreement(preset, fit(preset, **(plain | switch))) for switch in switches]
        much_worse = [it < scores[0] - 0.1 for it in scores]
        cells = [
            f"<td>{f'<b>{number(it, 2)}</b>' if bad else number(it, 2)}</td>"
            for it, bad in zip(scores, much_worse, strict=True)
        ]
        rows.append(drawing.row(title, cells))
        found.quote(**{f"{name}_scene": finished_scene(preset, **plain)})
        found.claim(words, much_worse[switches.index(harmful)] and much_worse[-1])
        kmeans_fails.append(agreement(preset, fit(preset, algorithm="kmeans", start="auto")) < scores[0] - 0.1)
    found.claim("the best of many k-means starts falls short on all four", all(kmeans_fails))
    found.quote(by_assumption="".join(rows), easy_scene=finished_scene("three-clusters"))

    means = {"means": scenes()["three-clusters"]["settings"]["start"]["means"]}
    lloyd = fit("three-clusters", algorithm="kmeans", start=means)
    held = fit("three-clusters", start=means, **switches[-1])
    found.claim("The clusters come out the same", agreement("three-clusters", held) == 1)
    pairs = zip(lloyd.history, held.history, strict=False)
    found.claim("step for step", all(np.allclose(one["means"], other["means"]) for one, other in pairs))
    raw, scaled = (agreement("unscaled", fit("unscaled", standardize=on)) for on in (False, True))
    # As a chosen start, it is kept when the reader standardises.
    chosen = {**scenes()["unscaled"]["restart"], "pinned": True}
    found.quote(unscaled_scene=finished_scene("unscaled", {"restart": chosen}))
    found.claim("splits the points by mass alone", raw < 0.1)
    found.claim("the two real groups appear", scaled > 0.95)


def medoids(found: Measurements) -> None:
    points, labels = points_of("outlier"), np.array(scenes()["outlier"]["truth"]["labels"])
    cluster = points[labels == 1]
    radius = np.linalg.norm(cluster - cluster.mean(axis=0), axis=1).max()
    by_mean, by_medoid = fit("outlier"), fit("outlier", algorithm="kmedoids")
    dragged, kept = (math.dist(it.means[1], cluster.mean(axis=0)) for it in (by_mean, by_medoid))
    found.quote(mean_dragged=number(dragged, 3), medoid_dragged=number(kept, 3), exact_rows=f"{EXACT_ROWS:,}")
    found.claim("pulls centre 2 out of its cluster", dragged > radius)
    found.claim("The medoid stays at home", kept < radius / 2)
    by_angle = fit("outlier", algorithm="kmedoids", metric="cosine")
    found.claim("the outlier changes sides", (by_medoid.labels[-1], by_angle.labels[-1]) == (1, 0))


def choosing_k(found: Measurements) -> None:
    """Only the values of k that the prose quotes. Fitting all of them is slow, so a test does that."""
    two, three, four = em_core.select(points_of("three-clusters"), [2, 3, 4], remedy="none").rows
    n, extra = len(three.fit.labels), (four.fit.n_parameters or 0) - (three.fit.n_parameters or 0)
    third, fourth = (2 * (b.fit.objective - a.fit.objective) for a, b in ((two, three), (three, four)))
    found.quote(
        choose_n=n,
        explained_two=f"{two.variance_explained:.1%}",
        explained_three=f"{three.variance_explained:.1%}",
        explained_four=f"{four.variance_explained:.1%}",
        third_gain=number(third),
        fourth_gain=number(fourth),
        bic_price=number(extra * math.log(n)),
        aic_price=2 * extra,
    )
    found.claim("AIC buys it and BIC does not", 2 * extra < fourth < extra * math.log(n) < third)
