"""What the sections on latent classes, mixed columns and a spike at one value quote."""

from typing import Any

import numpy as np

import em_core
from bundling.article.drawing import number, score
from bundling.article.examples import points_of, scene_link, scenes, settings_of
from bundling.article.measurements import Measurements

LOANS = {
    "weights": [0.6, 0.4],
    "means": [[30], [60]],
    "covariances": [[[49]], [[81]]],
    "shapes": [[6], [12]],
    "scales": [[1], [2]],
    "spike_probabilities": [[0.85], [0.6]],
}
LOAN_FAMILIES = {"income": "gaussian", "debt": "0 or gamma"}
LOAN_ROWS = 400
STARTS = 20


def _table(preset: str) -> em_core.Coded:
    return em_core.Coded(points_of(preset), scenes()[preset]["levels"], scenes()[preset]["columns"])


def latent_classes(found: Measurements) -> None:
    table = _table("survey")
    result = em_core.fit(table, **settings_of("survey"))
    columns = scenes()["survey"]["columns"]

    def chances(column: str, level: str) -> Any:
        at = columns.index(column)
        return np.array(result.probabilities[at])[:, scenes()["survey"]["levels"][at].index(level)]

    clinton, dole_liberal = chances("expected vote", "Clinton"), chances("sees Dole as", "liberal")
    third = int(dole_liberal.argmax())
    left, right = sorted({0, 1, 2} - {third}, key=lambda j: -clinton[j])
    found.quote(
        survey_rows=len(table),
        survey_reached=score(result.objective),
        survey_questions=len(columns),
        survey_left=f"{clinton[left]:.1%}",
        survey_right=f"{clinton[right]:.1%}",
        survey_third=f"{result.weights[third]:.0%}",
        survey_third_dole=f"{dole_liberal[third]:.0%}",
    )
    found.claim("Two classes are the two camps", clinton[left] > 0.9 and clinton[right] < 0.1)
    found.claim("which hardly anyone in the camps does", dole_liberal[[left, right]].max() < 0.02)


def mixed_columns(found: Measurements) -> None:
    scene, table = scenes()["penguins"], _table("penguins")
    species = np.array(scene["truth"]["labels"])
    whole = ~np.isnan(table.points).any(axis=1)
    island, sex = (scene["columns"].index(name) for name in ("island", "sex"))

    def agreement(result: em_core.Result, rows: Any = whole) -> float:
        return em_core.adjusted_rand_index(species[rows], result.labels)

    with_island = table.points[whole, : island + 1]
    alone = agreement(em_core.fit(with_island[:, :island], 3))
    numbered = agreement(em_core.fit(with_island, 3))
    named = agreement(em_core.fit(em_core.Coded(with_island, table.levels[: island + 1]), 3, family="auto"))
    shown = em_core.fit(table, **settings_of("penguins"))
    best = em_core.fit(table, 3, family="auto", missing="keep")
    found.quote(
        penguins_alone=f"{alone:.2f}",
        penguins_numbered=f"{numbered:.2f}",
        penguins_named=f"{named:.2f}",
        penguins_shown=f"{agreement(shown, slice(None)):.2f}",
        penguins_steps=shown.iterations,
        penguins_gain=number(best.objective - shown.objective),
    )
    found.claim("and it falls to", numbered < alone - 0.2)
    found.claim("and it rises to", named > alone)
    females = np.array(best.probabilities[sex - island])[:, 0]
    found.claim("splits two of the species by sex", best.objective > shown.objective and np.ptp(females) > 0.8)


def spike(found: Measurements) -> None:
    drawn, groups = em_core.generate(LOANS, LOAN_ROWS, family=LOAN_FAMILIES)
    points, columns = drawn.round(1), list(LOAN_FAMILIES)

    def collapses(**model: Any) -> int:
        runs = (em_core.fit(points, 2, start="random", seed=seed, remedy="none", **model) for seed in range(STARTS))
        return sum(bool(run.degenerate) for run in runs)

    settings: dict[str, Any] = {"k": 2, "family": LOAN_FAMILIES, "start": "kmeans", "seed": 0}
    result = em_core.fit(points, columns=columns, **settings)
    poorer, richer = result.spike_probabilities[result.means[:, 0].argsort(), 0]
    found.quote(
        spike_share=f"{np.mean(points[:, 1] == 0):.0%}",
        spike_starts=STARTS,
        spike_collapsed=collapses(),
        spike_still=collapses(family=LOAN_FAMILIES, columns=columns),
        spike_poorer=f"{poorer:.3f}",
        spike_richer=f"{richer:.3f}",
        spike_agreement=f"{em_core.adjusted_rand_index(groups, result.labels):.2f}",
        spike_scene=scene_link({"version": 3, "points": points.tolist(), "columns": columns, "settings": settings}),
    )
    found.claim("This run is sound", result.status == "converged" and not result.degenerate)
