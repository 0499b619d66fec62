"""A saved model says what the fit said, and a file that is not one is refused."""

import json
from pathlib import Path

import numpy as np
import pytest

import em_core
from em_core.saved.file import model_text, read_model

FROZEN = Path(__file__).parents[1] / "frozen"
MODELS = [
    *({"covariance": it} for it in ("full", "diag", "tied", "spherical")),
    {"covariance": "spherical", "standardize": True, "remedy": "prior"},
    {"algorithm": "hard-em", "noise": True},
    {"algorithm": "variational", "concentration": 0.01},
    {"algorithm": "variational", "max_iter": 0},
    {"algorithm": "kmeans"},
    {"algorithm": "kmeans", "standardize": True},
    {"algorithm": "kmedoids", "metric": "manhattan", "standardize": True},
    {"algorithm": "kmedoids", "metric": "cosine"},
    {"family": "student-t"},
    {"family": "student-t", "dof": 3, "noise": True, "noise_density": 1e-5},
    {"family": "lines", "noise": True},
    {"family": "binomial", "trials": 40},
    {"family": "poisson", "noise": True},
    {"missing": "keep", "noise": True},
    {"missing": "drop", "sample_weight": np.arange(180) % 3},
]


@pytest.mark.parametrize("settings", MODELS, ids=lambda it: " ".join(map(str, it.values()))[:40])
def test_a_saved_model_predicts_as_its_fit_does(points, tmp_path, settings):
    counts = settings.get("family") in ("binomial", "poisson")
    table = (points + 15).round() if counts else points * [1, 300] + [1e6, 0]
    if "missing" in settings:
        table[::7, 0] = np.nan
    result = em_core.fit(table, 3, start="kmeans++", **{"max_iter": 15, **settings})
    result.save(tmp_path / "model.json")
    model, new = em_core.load(tmp_path / "model.json"), table[::-1] + 1
    assert (model.predict(table) == result.labels).all() and model.predict(new[:1]) == result.predict(new[:1])
    assert model.predict_proba(new) == pytest.approx(result.predict_proba(new), abs=1e-7)
    if result.log_likelihood is None:
        with pytest.raises(em_core.InputError, match="needs a density"):
            model.score_samples(new)
        return
    assert model.score_samples(new) == pytest.approx(result.score_samples(new), rel=1e-7, nan_ok=True)
    (ours, groups), (theirs, their_groups) = model.sample(3_000, seed=1), result.sample(3_000, seed=1)
    assert (groups == their_groups).all()
    assert (np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 0.1 * theirs.std(axis=0)).all()


def test_a_model_holds_no_cell_of_the_data(points):
    text = model_text(em_core.fit(points[:, 0], 2, start="points", sample_weight=1 + points[:, 1] ** 2))
    assert len(text) < 1_000 and not any(f"{cell:.9f}"[:-1] in text for cell in points[:, 0])


def test_what_a_file_cannot_hold_is_refused_and_leaves_the_old_file(points, tmp_path):
    (path := tmp_path / "model.json").write_text("old")
    with pytest.raises(em_core.InputError, match="function or a matrix"):
        em_core.fit(points[:9], 2, algorithm="kmedoids", metric=lambda a, b: abs(a - b).sum()).save(path)
    with pytest.raises(em_core.InputError, match='Two columns are named "x"'):
        em_core.fit(points, 1, columns=["x", "x"], start="points").save(path)
    assert path.read_text() == "old"


def test_the_frozen_models_give_what_their_formulas_give():
    model = em_core.load(FROZEN / "model-v1-gaussian.json")
    at_the_mean = np.log(0.25 / (2 * np.pi * 1 * 2) + 0.25 / (20 * 40))
    assert model.columns == ("width", "height")
    assert model.predict([[0, 0], [10, 20], [-5, 30]]).tolist() == [0, 1, -1]
    assert model.score_samples([[0, 0], [0, np.nan]]) == pytest.approx(
        [at_the_mean, np.log(0.25 / np.sqrt(2 * np.pi) + 0.25 / 20)]
    )
    # (10, 20) is nearer to (0, 0) in the data's units, and to (10, 100) in standardised ones.
    assert em_core.load(FROZEN / "model-v1-medoids.json").predict([[1, 10], [10, 20]]).tolist() == [0, 1]


def test_a_variational_model_that_states_no_prior_has_that_of_one_row():
    model = em_core.load(FROZEN / "model-v1-variational.json")
    assert model.predict_proba([[12]])[0] == pytest.approx([0.505987, 0.494013], abs=1e-6)


def changed(**changes):
    content = json.loads((FROZEN / "model-v1-gaussian.json").read_text())
    for key, value in changes.items():
        next((it for it in content.values() if isinstance(it, dict) and key in it), content)[key] = value
    return json.dumps(content)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a saved model"),
        (b"\x80\x04\x95pickle", "not a saved model"),
        ("[1, 2]", "not a saved model"),
        ('{"version": 1, "points": []}', "not a saved model"),
        ('{"history": []}', "a result as JSON"),
        (changed()[:200], "cut short"),
        (changed(version=2), "version 2, from a newer"),
        (changed(version="1"), '"version" must'),
        (changed(columns=["width"]), '"columns" must'),
        (changed(k=3), '"weights" must be an array of 3'),
        (changed(family="weibull"), "not a choice"),
        (changed(weights=[0.5, 0.5]), "add up to 1"),
        (changed(means=[[0, 0], [1, float("nan")]]), '"means" must lie'),
        (changed(covariances=[[[1, 2], [2, 1]]] * 2), "positive definite"),
        (changed(scale=[1, 0]), '"scale" must lie'),
    ],
    ids=lambda it: it if isinstance(it, str) and len(it) < 40 else "",
)
def test_a_foreign_damaged_or_newer_file_is_refused(text, message):
    with pytest.raises(em_core.InputError, match=f"^m.json .*{message}"):
        read_model(text, "m.json")


def test_any_value_in_any_place_is_used_or_refused():
    content = json.loads(changed())
    for key in [*content, *(key for it in content.values() if isinstance(it, dict) for key in it)]:
        for value in (None, "x", -1, 10**400, True, [], [[1], 2], {}):
            try:
                model = read_model(changed(**{key: value}), "m.json")
            except em_core.InputError:
                continue
            assert model.predict([[10, 20]]) == [1], (key, value)
