"""The examples. Embeds name them, so an id, its points and its settings stay as they are once released."""

import math
from typing import Any

import numpy as np

import em_core
from bundling.labelled_examples import CLUMPS, STRIPES, one_wrong_label, stuck_on_stripes
from bundling.own_examples import family_of, own_scenes, two_circles, with_code
from bundling.photo_example import photo_file, photograph
from bundling.preset_data import (
    CANVAS,
    Blob,
    death_notices,
    digits,
    drawn,
    first_column,
    old_faithful,
    placed,
    quiz,
    scattered,
    second_test,
    standardised,
    two_coins,
    waiting_times,
    waves,
)
from bundling.series_examples import series_examples
from bundling.table_examples import penguins, survey
from em_core.families import bind
from em_core.families.density import BoundDensity
from em_core.lab.bridge.densities import densities_of
from em_core.lab.call import start_of
from em_core.lab.code.exercises import describe_exercises
from em_core.lab.own_families import resolve
from em_core.runs.preparation import prepare, settle
from em_core.settings.checked import applicable, check_family
from em_core.settings.options import SCENE_VERSION

NARROW = {**CANVAS, "start_spread": 0.02}
KMEANS = {**CANVAS, "algorithm": "kmeans", "start": "kmeans++"}
# A caption is shown only while these settings are the example's own.
CAPTIONED = ("algorithm", "model", "k", "family", "hidden_units", "noise", "remedy")
MEASURED = {"start": "random", "remedy": "floor"}
THUMBNAIL_STRIDE = 6
"""The thumbnail of a photograph shows one in so many of its points."""
IN_THE_SCRIPT = ("three-clusters", "narrow-starts")
"""What a figure shows if it names no scene, without and with `loop`. The first picture must not wait for a request."""


def preset(name: str, title: str, caption: str, scene: dict[str, Any], **settings: Any) -> dict[str, Any]:
    """A preset with an explicit start, so that the page can draw it before Python loads, and its end for a thumbnail.

    A start given as `chosen` was placed on purpose. Any other start is drawn from the seed.
    """
    chosen = settings.pop("chosen", None)
    arguments = arguments_of({**settings, "start": chosen or settings["start"]})
    result = em_core.fit(table_of(scene), **arguments).to_dict()
    names = start_of(result["history"][0])
    start = chosen or {key: rounded(result["history"][0][key], 16) for key in names}
    scene = {
        "version": SCENE_VERSION,
        **scene,
        "settings": {**settings, "start": start},
        "restart": {"start": settings["start"], "pinned": chosen is not None},
        "preset": name,
    }
    end = {key: rounded(result[key], 5) for key in names}
    labels = "".join(np.base_repr(label if label >= 0 else settings["k"], 36) for label in result["labels"])
    thumbnail = {"end": end, "labels": labels, **traced(table_of(scene), arguments, result)}
    return {"id": name, "title": title, "caption": caption, "scene": scene, **thumbnail}


def table_of(scene: dict[str, Any]) -> Any:
    """Give a scene's points as `em_core.fit` takes them."""
    points = np.array(scene["points"], float)
    return em_core.Coded(points, scene["levels"], scene["columns"]) if "levels" in scene else points


def arguments_of(settings: dict[str, Any]) -> dict[str, Any]:
    """Keep the settings that have an effect."""
    settings = {name: resolve(value) if name == "family" else value for name, value in settings.items()}
    kept = applicable({**settings, "family": check_family(settings.get("family", "gaussian"))})
    return {name: value for name, value in settings.items() if name in kept}


def rounded(values: Any, digits: int) -> Any:
    """Round nested lists, whose lengths may differ."""
    return [rounded(it, digits) for it in values] if isinstance(values, list) else np.round(values, digits).item()


def traced(points: Any, arguments: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    """Give the shapes that a thumbnail needs if the page has no drawing of the family."""
    raw = dict(arguments)
    table, settings, columns = settle(points, raw.pop("k"), None, raw)
    data = prepare(table, settings, columns)
    family = bind(data, settings)
    if not isinstance(family, BoundDensity):
        return {}
    state = {name: result[name] for name in ("weights", *settings.family.parameters)}
    densities = densities_of(family, state, [0, 1][: data.d])
    for surface in densities.get("surfaces", []):  # A thumbnail needs only every other knot.
        surface[1] = np.reshape(surface[1], (math.isqrt(len(surface[1])), -1))[::2, ::2].ravel().tolist()
    return {"densities": densities}


def build_presets() -> list[dict[str, Any]]:
    """In the order of the thumbnails."""
    line = [[round(0.3 + 0.03 * i + 0.008 * math.sin(7 * i), 4), 0.74] for i in range(14)]
    return [
        preset(
            "three-clusters",
            "Three clusters",
            "They are well apart, and EM finds them from most wide starts.",
            drawn(Blob(90, 0.22, 0.3, 0.085, 0.05, 140), Blob(70, 0.8, 0.36, 0.06), Blob(80, 0.5, 0.75, 0.1, 0.04, 15)),
            **CANVAS,
            k=3,
            seed=9,  # The first seed whose means all start well inside the picture.
        ),
        preset(
            "collapse-point",
            "Collapse onto a point",
            "Component 3 starts near a stray point, lets go of all the others, and shrinks onto it.",
            drawn(Blob(45, 0.25, 0.38, 0.075), Blob(45, 0.75, 0.38, 0.075), extra=[[0.5, 0.78]]),
            **NARROW,
            k=3,
            chosen=placed((0.15, 0.2, 0.15), (0.85, 0.2, 0.15), (0.45, 0.75, 0.12)),
        ),
        preset(
            "collapse-line",
            "Collapse onto a line",
            "Fourteen readings stuck at one height form a line, and component 2 flattens onto it.",
            drawn(Blob(110, 0.5, 0.42, 0.14, 0.1), extra=line),
            **NARROW,
            k=2,
            chosen=placed((0.35, 0.3, 0.15), (0.65, 0.8, 0.15)),
        ),
        preset(
            "overlap",
            "Overlap",
            "Where clusters overlap, points are shared between them and EM creeps.",
            drawn(Blob(130, 0.42, 0.5, 0.17, 0.06, 40), Blob(110, 0.56, 0.48, 0.15, 0.06, 135)),
            **CANVAS,
            k=2,
        ),
        preset(
            "faithful",
            "Old Faithful",
            "272 eruptions of the geyser: short ones bring short waits, and long ones long waits.",
            old_faithful(),
            **MEASURED,
            k=2,
        ),
        preset(
            "outlier",
            "An outlier",
            "One far point drags a mean out of its cluster; switch to k-medoids, and the medoid stays.",
            drawn(Blob(9, 0.22, 0.26, 0.03), Blob(9, 0.2, 0.72, 0.03), extra=[[0.95, 0.84]]),
            **KMEANS,
            k=2,
            chosen={"means": [[0.45, 0.3], [0.45, 0.6]]},
        ),
        preset(
            "unequal-variances",
            "Unequal variances",
            "k-means draws its borders halfway, so tight clusters steal from the wide one; EM does not.",
            drawn(Blob(150, 0.5, 0.42, 0.13), Blob(50, 0.24, 0.76, 0.03), Blob(50, 0.76, 0.76, 0.03)),
            **KMEANS,
            k=3,
        ),
        preset(
            "unequal-sizes",
            "Unequal sizes",
            "k-means would rather halve a crowded cluster than give a small one its own centre.",
            drawn(Blob(300, 0.4, 0.5, 0.1), Blob(12, 0.82, 0.5, 0.035)),
            **KMEANS,
            k=2,
        ),
        preset(
            "stretched",
            "Stretched clusters",
            "k-means takes clusters to be round, so it cuts long ones across.",
            drawn(Blob(90, 0.44, 0.59, 0.19, 0.025, 30), Blob(90, 0.56, 0.41, 0.19, 0.025, 30)),
            **KMEANS,
            k=2,
        ),
        preset(
            "unscaled",
            "Unscaled axes",
            "Grams drown centimetres in the distance, so k-means sees one column until you standardise.",
            {
                **drawn(Blob(80, 2800, 20, 600, 1.2), Blob(80, 3200, 30, 600, 1.2)),
                "columns": ["mass (g)", "length (cm)"],
                "axes": "free",
            },
            **{**MEASURED, "algorithm": "kmeans", "start": "points"},
            k=2,
        ),
        preset(
            "one-column",
            "One column",
            "Two made-up groups of heights, seen only as one histogram: a mixture is a weighted sum of bells.",
            {**first_column(drawn(Blob(180, 162, 0, 5.5), Blob(120, 180, 0, 6))), "columns": ["height (cm)"]},
            **MEASURED,
            k=2,
            chosen={"weights": [0.5, 0.5], "means": [[150], [168]], "covariances": [[[49]], [[49]]]},
        ),
        preset(
            "narrow-starts",
            "Narrow starts",
            "Easy data, but narrow random starts: press Restart and Play, and count how many collapse.",
            drawn(Blob(30, 0.35, 0.38, 0.035), Blob(30, 0.65, 0.4, 0.035), Blob(30, 0.5, 0.66, 0.035)),
            **NARROW,
            k=3,
        ),
        preset(
            "heavy-tails",
            "Heavy tails",
            "A dot's area is how much it counts. Gaussians count all alike, and swell.",
            drawn(Blob(90, 0.3, 0.38, 0.045, 0.025, 30, dof=2), Blob(90, 0.7, 0.62, 0.04, 0.028, 120, dof=2)),
            **CANVAS,
            k=2,
            family="student-t",
        ),
        preset(
            "noise",
            "Noise",
            "A flat component takes the scattered points, in grey. Switch it off, and the ellipses must hold them.",
            drawn(Blob(70, 0.3, 0.66, 0.06, 0.03, 30), Blob(70, 0.68, 0.34, 0.045), extra=scattered(70)),
            **CANVAS,
            k=2,
            noise=True,
        ),
        preset(
            "crossing-lines",
            "Crossing lines",
            "Two level regression lines turn, and their bands narrow, to untangle the cross.",
            drawn(Blob(90, 0.5, 0.5, 0.22, 0.02, 38), Blob(80, 0.52, 0.5, 0.2, 0.025, -28)),
            **CANVAS,
            k=2,
            family="lines",
        ),
        preset(
            "collapse-two-points",
            "A line through two points",
            "Line 2 meets two stray points exactly, and its band vanishes.",
            drawn(Blob(70, 0.5, 0.36, 0.2, 0.035, 15), extra=[[0.3, 0.82], [0.72, 0.72]]),
            **CANVAS,
            k=2,
            family="lines",
            chosen={"weights": [0.5, 0.5], "intercepts": [0.3, 0.85], "slopes": [[0], [0]], "variances": [0.02, 0.02]},
        ),
        preset(
            "crossing-waves",
            "Crossing waves",
            "Two small neural networks untangle two waves. Not every start does: see Restarts.",
            waves(240),
            **CANVAS,
            k=2,
            family="networks",
            seed=4,  # The first that untangles them.
        ),
        preset(
            "overfitting",
            "A network overfits",
            "The same waves, with few points and large networks. One bends through its points exactly, and collapses.",
            waves(24),
            **CANVAS,
            k=2,
            family="networks",
            hidden_units=12,
        ),
        preset(
            "rings",
            "Two rings",
            "A family written in the Code tab, as a density and nothing else. Two rings find two circles.",
            with_code("rings", two_circles()),
            **CANVAS,
            k=2,
            family=family_of("rings"),
        ),
        preset(
            "variational",
            "Variational Bayes",
            "Of ten components the spare ones fade, unless the concentration is high.",
            drawn(Blob(90, 0.24, 0.68, 0.08, 0.045, 50), Blob(80, 0.76, 0.66, 0.06), Blob(90, 0.5, 0.26, 0.11, 0.045)),
            **{**CANVAS, "algorithm": "variational", "start": "points", "start_spread": 0.08},
            k=10,
        ),
        preset(
            "two-coins",
            "Two coins",
            "Five sets of tosses, each of one of two coins. EM shares out the heads and tails, and counts.",
            two_coins(),
            family="binomial",
            trials=10,
            fix_weights=True,
            start="random",
            k=2,
            chosen={"weights": [0.5, 0.5], "probabilities": [[0.6], [0.5]]},
        ),
        preset(
            "quiz",
            "A quiz",
            "Made-up answers, right or wrong, from pupils who are good at numbers, at words, or at both.",
            quiz(
                (90, [0.95, 0.85, 0.8, 0.75, 0.3, 0.2, 0.35, 0.1]),
                (120, [0.4, 0.15, 0.2, 0.1, 0.85, 0.8, 0.9, 0.7]),
                (90, [0.95, 0.9, 0.85, 0.8, 0.9, 0.85, 0.95, 0.8]),
            ),
            family="binomial",
            start="random",
            k=3,
        ),
        preset(
            "digits",
            "Handwritten digits",
            "Twos, threes and fours, with no labels. Each pixel is a coin, and each component a picture.",
            digits(),
            family="binomial",
            start="random",
            k=3,
            seed=1,  # The first that gives each digit a component.
        ),
        preset(
            "survey",
            "A survey",
            "Seven answers from 944 voters. Each latent class has its own chance of each answer.",
            survey(),
            family="categorical",
            start="random",
            k=3,
            seed=6,  # The first that ends in about 50 iterations. Those before it crawl to the same fit in about 500.
        ),
        preset(
            "photo",
            "A photograph",
            "Each point is a pixel's colour. At every step the picture is redrawn in the colours of the means.",
            photograph(),
            covariance="EII",
            start="random",
            remedy="floor",
            k=8,
            seed=0,
        ),
        preset(
            "penguins",
            "Palmer penguins",
            "Four measures, island and sex. This start finds the species. Best fit splits two of them by sex instead.",
            penguins(),
            family="auto",
            missing="keep",
            start="kmeans",
            remedy="floor",
            k=3,
        ),
        preset(
            "death-notices",
            "Death notices",
            "Two Poisson components overlap so far that EM needs over a thousand steps.",
            death_notices(),
            family="poisson",
            sample_weight=[162, 267, 271, 185, 111, 61, 27, 8, 3, 1],
            max_iter=5000,
            start="random",
            k=2,
            chosen={"weights": [0.5, 0.5], "rates": [[1], [5]]},
        ),
        preset(
            "waiting-times",
            "Waiting times",
            "Made-up waits in a quick queue and a slow one. Two exponentials fit them better than Gaussians do.",
            waiting_times((180, 2), (120, 12)),
            **MEASURED,
            family="exponential",
            k=2,
            chosen={"weights": [0.5, 0.5], "scales": [[8], [20]]},
        ),
        preset(
            "missing-values",
            "Missing values",
            "Made-up pupils: low scorers often skipped the second test. Compare shows the bias of dropping them.",
            second_test(),
            **MEASURED,
            missing="keep",
            k=2,
            chosen=placed((35, 70, 12), (70, 45, 12)),
        ),
        preset(
            "faithful-standardised",
            "Old Faithful, standardised",
            "Both columns have mean 0 and deviation 1. Two unit circles start across the clusters, and turn.",
            standardised(old_faithful()),
            **MEASURED,
            k=2,
            chosen=placed((-1.5, 1, 1), (1.5, -1, 1)),
        ),
        preset(
            "local-optimum",
            "A local optimum",
            "One component covers two clusters, and two share one. No small step mends that, but Best fit does.",
            drawn(Blob(60, 0.22, 0.72, 0.05), Blob(60, 0.22, 0.28, 0.05), Blob(120, 0.72, 0.5, 0.1, 0.07)),
            **CANVAS,
            k=3,
            chosen=placed((0.3, 0.5, 0.12), (0.7, 0.75, 0.08), (0.7, 0.25, 0.08)),
        ),
        preset(
            "likelier-but-worse",
            "Likelier, but worse",
            "This start finds both clusters. Best fit is likelier: it merges them, to spend a component on the strays.",
            drawn(Blob(90, 0.4, 0.5, 0.03), Blob(90, 0.6, 0.5, 0.03), extra=scattered(8)),
            **CANVAS,
            k=2,
            chosen=placed((0.25, 0.6, 0.1), (0.75, 0.4, 0.1)),
        ),
        preset(
            "three-labels",
            "Three labels",
            "EM had stopped here, in a local optimum. One known label in each stripe pulls it out.",
            drawn(*STRIPES),
            **CANVAS,
            k=3,
            **stuck_on_stripes(CANVAS),
        ),
        preset(
            "wrong-label",
            "A wrong label",
            "One point at the top is labelled 1. EM cannot doubt a label, so component 1 stretches to reach it.",
            drawn(*CLUMPS),
            **CANVAS,
            k=3,
            known=one_wrong_label(),
        ),
        *(preset(*about, **settings) for about, settings in series_examples()),
    ]


def preset_files() -> dict[str, Any]:
    """The page's files, by name. To keep the first load small, most examples are files of their own."""
    files: dict[str, Any] = {"presets": [], "captions": {}, "thumbnails": {}}
    files |= {"exercise-scenes": own_scenes(), "photo": photo_file()}
    in_exercises = {exercise.get("preset") for exercise in describe_exercises()["exercises"]}
    for it in build_presets():
        name, scene = it["id"], it["scene"]
        listed = {"id": name, "title": it["title"]}
        about = {key: value for key, value in scene["settings"].items() if key in CAPTIONED}
        files["captions"][name] = {"caption": it["caption"], "pinned": scene["restart"]["pinned"], "about": about}
        thumbnail: dict[str, Any] = {key: it[key] for key in ("end", "labels", "densities") if key in it}
        if name in IN_THE_SCRIPT:
            listed |= {**files["captions"][name], "scene": scene}
            files["thumbnails"][name] = thumbnail
        else:
            files[f"presets/{name}"] = scene
            # The thumbnail of a wide table of answers shows only its components.
            answers = scene["settings"].get("family") in ("binomial", "categorical")
            rows = 3 if answers and len(scene["points"][0]) > 2 else None
            points = scene["points"][::THUMBNAIL_STRIDE] if "photo" in scene else scene["points"][:rows]
            shown = {**scene, "points": points, "truth": None}
            files["thumbnails"][name] = {**thumbnail, "scene": shown}
        if name in in_exercises or "code" in scene:
            files["exercise-scenes"][name] = scene
        files["presets"].append(listed)
    return files
