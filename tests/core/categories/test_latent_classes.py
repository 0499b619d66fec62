"""Latent classes: the steps against a plain loop, the kernel against the steps, and what becomes of text."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import em_core
from em_core.families.binomial import NOT_IDENTIFIED
from em_core.kernels.base import Kernel
from em_core.kernels.categorical import CategoricalKernel
from em_core.models.mixture import Mixture
from em_core.results.fitted import run_of
from em_core.runs.beginning import algorithm_for, first_state
from em_core.runs.preparation import prepare, settle

LEVELS = {"tea": ["no", "yes"], "pet": ["cat", "dog", "fish"], "age": [2, 9, 10], "town": ["Ayr", "Bath"]}
TRUE = [
    [[0.9, 0.1], [0.2, 0.8]],
    [[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]],
    [[0.8, 0.1, 0.1], [0.1, 0.3, 0.6]],
    [[0.85, 0.15], [0.1, 0.9]],
]
START = {"weights": [0.6, 0.4], "probabilities": TRUE}


def survey(n, gaps=0.0):
    rng = np.random.default_rng(0)
    classes = (rng.random(n) < 0.4).astype(int)
    columns = {}
    for (name, levels), table in zip(LEVELS.items(), TRUE, strict=True):
        codes = (rng.random((n, 1)) > np.cumsum(table, axis=1)[classes]).sum(axis=1)
        columns[name] = [None if rng.random() < gaps else levels[code] for code in codes]
    return pd.DataFrame(columns).dropna(how="all")


def fit(table, k=2, **settings):
    return em_core.fit(table, k, **{"family": "categorical", "start": START} | settings)


def test_one_step_with_gaps_is_that_of_a_plain_loop():
    frame = survey(150, gaps=0.2)
    counts = [np.zeros((2, len(levels))) for levels in LEVELS.values()]
    total = 0.0
    for row in frame.itertuples(index=False):
        seen = [(j, levels.index(row[j])) for j, levels in enumerate(LEVELS.values()) if not pd.isna(row[j])]
        joint = START["weights"] * np.prod([np.array(TRUE[j])[:, code] for j, code in seen], axis=0)
        total += np.log(joint.sum())
        for j, code in seen:
            counts[j][:, code] += joint / joint.sum()
    result = fit(frame, missing="keep", max_iter=1)
    assert result.history[0]["log_likelihood"] == pytest.approx(total)
    assert result.levels == [[str(level) for level in levels] for levels in LEVELS.values()]
    for found, table in zip(result.probabilities, counts, strict=True):
        assert found == pytest.approx(table / table.sum(axis=1, keepdims=True))


def test_the_default_fit_finds_the_classes_and_their_intervals():
    result = fit(survey(3_000), start="auto")
    assert result.n_parameters == 2 * (1 + 2 + 2 + 1) + 1
    assert np.hstack(result.probabilities)[np.argsort(-result.weights)] == pytest.approx(np.hstack(TRUE), abs=0.05)
    found = em_core.bootstrap(result, 50)
    interval = found.intervals["probabilities"]
    assert (interval.low[1] < result.probabilities[1]).all() and (interval.high[1] - interval.low[1] < 0.1).all()
    assert "pet = dog" in str(found) and json.dumps(found.to_dict())


@pytest.mark.parametrize("n", [60, 4_000])
@pytest.mark.parametrize("settings", [{}, {"algorithm": "hard-em"}, {"remedy": "prior"}])
def test_the_kernel_takes_the_textbooks_steps(n, settings):
    frame = survey(n, gaps=0.1)
    weights = np.random.default_rng(1).random(len(frame))
    raw = {"family": "categorical", "missing": "keep", "start": "random", "sample_weight": weights, **settings}
    table, checked, columns = settle(frame, 3, None, raw)
    em = algorithm_for(prepare(table, checked, columns), checked)
    assert isinstance(em.kernel, CategoricalKernel)
    first = first_state(em).fit.mixture
    mixtures = [first, em.m_step(em.kernel.expect(first), first)]
    batch = em.kernel.expect_many(Mixture.stack(mixtures))
    for place, mixture in enumerate(mixtures):
        plain = Kernel(em.family, em.kernel.hard).expect(mixture)
        for quick in (em.kernel.expect(mixture), batch[place]):
            assert (quick.log_likelihood, quick.objective) == pytest.approx((plain.log_likelihood, plain.objective))
            assert quick.counts == pytest.approx(plain.counts)
            assert quick.components.probabilities == pytest.approx(plain.components.probabilities, abs=1e-12)


def test_every_form_of_a_table_gives_the_same_fit():
    polars = pytest.importorskip("polars")
    frame = survey(200)
    codes = np.column_stack([[levels.index(it) for it in frame[name]] for name, levels in LEVELS.items()])
    messy = frame.assign(pet=[f" {it.upper()}" if row % 5 == 0 else it for row, it in enumerate(frame.pet)])
    forms = [
        frame.astype("category"),
        frame.astype("string"),
        frame.assign(tea=frame.tea == "yes"),
        polars.DataFrame(frame.to_dict("list")),
        frame.to_numpy().tolist(),
        frame.to_numpy().astype(str),
        codes,
        em_core.Coded(codes, list(LEVELS.values())),
        messy,
    ]
    found = [fit(form, max_iter=2).log_likelihood for form in forms]
    assert found == pytest.approx([fit(frame, max_iter=2).log_likelihood] * len(forms))
    assert 'letter case or spaces are one level: "cat", "dog" and "fish"' in fit(messy).notes[0]
    assert '"no" and "no."' in fit(frame.replace({"yes": "no."})).notes[0]


def test_identifiers_are_left_out_and_named_and_new_rows_may_still_have_them():
    frame = survey(400)
    frame.insert(1, "who", [f"p{row}" for row in range(400)])
    frame["street"] = [f"s{row % 200}" for row in range(400)]
    result = fit(frame)
    assert result.columns == tuple(LEVELS)
    assert 'Left out column "who"' in result.notes[0] and '"street": it has 200 levels' in result.notes[1]
    assert (result.predict(frame) == result.labels).all()


def test_a_saved_model_finds_columns_by_name_and_takes_a_new_level_as_missing(tmp_path):
    frame = survey(200)
    result = fit(frame)
    result.save(tmp_path / "model.json")
    model = em_core.load(tmp_path / "model.json")
    assert model.score_samples(frame[frame.columns[::-1]]).sum() == pytest.approx(result.log_likelihood)
    with pytest.warns(UserWarning, match='"pet", the fit never saw "newt"') as caught:
        unseen = model.predict_proba(frame[:3].assign(pet="newt"))
    assert caught[0].filename == __file__
    assert unseen == pytest.approx(result.predict_proba(frame[:3].assign(pet=None)))
    assert model.impute([["yes", None, 10, "Bath"]]).tolist() == [["yes", "fish", 10, "Bath"]]
    points, labels = model.sample(4_000)
    assert Counter(points[labels == 0, 1])["cat"] / (labels == 0).sum() == pytest.approx(
        result.probabilities[1][0, 0], abs=0.03
    )
    content = json.loads((tmp_path / "model.json").read_text())
    content["table"]["levels"][1].pop()
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(em_core.InputError, match="damaged"):
        em_core.load(tmp_path / "model.json")


@pytest.mark.parametrize(("columns", "is_noted"), [(["pet", "age"], True), (["tea", "pet", "town"], False)])
def test_two_columns_cannot_identify_two_classes_and_three_can(columns, is_noted):
    notes = run_of(fit(survey(200)[columns], start="random", max_iter=3)).notes
    assert any(note.template == NOT_IDENTIFIED for note in notes) == is_noted


def test_levels_stay_text_in_a_notebook_and_a_picture():
    frame = survey(60).replace({"cat": "<b>$\\x$"})
    result = fit(frame)
    assert "&lt;b&gt;" in result._repr_html_() and "<b>" not in result._repr_html_()
    axes = result.plot()
    axes.figure.canvas.draw()
    assert [bar.get_width() for bar in axes.patches[:2]] == pytest.approx(result.probabilities[0][0])
