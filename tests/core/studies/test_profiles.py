"""Profiles of clusters over all of a table's columns."""

import csv
import io
import json
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest

import em_core

RNG = np.random.default_rng(0)
GROUP = np.repeat([0, 1, 2], [60, 50, 40])
X = 10.0 * GROUP + RNG.normal(size=150)
COLUMNS = {
    "x": X,
    "age": np.where(RNG.random(150) < 0.1, np.nan, RNG.integers(18, 80, 150)),
    "town": [["Oslo", "Rome", None][it] for it in np.where(GROUP == 2, 1, RNG.choice(3, 150, p=[0.8, 0.1, 0.1]))],
    "member": RNG.integers(0, 2, 150),
    "id": [f"row {row}" for row in range(150)],
}
FRAME = pd.DataFrame(COLUMNS)
START = {"means": [[0], [10], [20]]}
FIT = em_core.fit(FRAME[["x"]], 3, start=START)


def test_the_figures_are_those_of_pandas_for_the_rows_that_the_weights_stand_for():
    counts = RNG.integers(0, 4, 150)
    fit = em_core.fit(FRAME[["x"]], 3, start=START, sample_weight=counts)
    found = em_core.profile(fit, FRAME).to_frame()
    rows = FRAME.assign(cluster=GROUP + 1).loc[np.repeat(np.arange(150), counts)]
    ages = found[found["column"] == "age"].dropna(subset="cluster")
    expected = rows.groupby("cluster")["age"].describe()[["count", "min", "25%", "50%", "75%", "max"]]
    assert ages[["count", "minimum", "q1", "median", "q3", "maximum"]].to_numpy() == pytest.approx(expected.to_numpy())
    assert ages["missing"].tolist() == rows["age"].isna().groupby(rows["cluster"]).sum().tolist()
    shares = found[found["column"] == "town"].set_index(["cluster", "level"])["share"]
    for key, share in rows.groupby("cluster")["town"].value_counts(normalize=True).items():
        assert shares[key] == pytest.approx(share)
    assert set(found[found["column"] == "member"]["level"]) == {"0", "1"}
    assert set(found[found["fitted"]]["column"]) == {"x"}


def test_weights_that_are_shares_give_the_medians_of_the_rows():
    found = em_core.profile(FIT, FRAME, sample_weight=np.full(150, 1 / 150)).to_frame()
    assert found[found["column"] == "x"]["median"].tolist()[:3] == pytest.approx(FRAME.groupby(GROUP)["x"].median())


def test_a_sentence_names_what_was_planted_and_nothing_of_chance():
    noise = {f"noise {at}": RNG.normal(size=150) for at in range(100)}
    found = em_core.profile(FIT, COLUMNS | noise)
    low, middle, high = (cluster.sentence for cluster in found.clusters)
    assert "lower x" in low and "middling x" in middle and "higher x" in high and 'town "Rome" (100%' in high
    assert {row["column"] for row in found.to_dict()["rows"] if row["sets_apart"]} == {"x", "town"}
    assert 'Left out column "id"' in str(found)
    assert em_core.profile(FIT, noise).clusters[0].sentence == "No single column clearly sets it apart."


def test_every_kind_of_table_and_a_saved_model_give_the_same_profiles(tmp_path):
    FIT.save(tmp_path / "model.json")
    model = em_core.load(tmp_path / "model.json")
    expected = em_core.profile(FIT, FRAME).to_csv()
    for table in (COLUMNS, pl.DataFrame(COLUMNS), FRAME.convert_dtypes(), FRAME.astype({"town": "category"})):
        assert em_core.profile(FIT, table).to_csv() == expected
        assert em_core.profile(model, table).to_csv() == expected
    assert em_core.profile(model, FRAME[::-1]).to_csv() == expected


def test_other_rows_than_the_fitted_ones_are_refused():
    with pytest.raises(em_core.InputError, match="not in the order"):
        em_core.profile(FIT, FRAME.sample(frac=1, random_state=0))
    with pytest.raises(em_core.InputError, match="149 rows"):
        em_core.profile(FIT, FRAME[1:])
    assert em_core.profile(FIT, FRAME.assign(x=np.exp(X))).clusters[0].size == 60


def test_noise_is_a_group_and_dropped_rows_are_in_none():
    fit = em_core.fit(np.append(X, [np.nan, 60]), 3, start=START, noise=True, noise_box="all", missing="drop")
    found = em_core.profile(fit, names=["Low", "", "High"])
    assert [(it.name, it.size) for it in found.clusters] == [("Low", 60), ("Cluster 2", 50), ("High", 40), ("Noise", 1)]
    assert found.notes == ["1 row has no cluster, and is left out."]
    json.dumps(found.to_dict(), allow_nan=False)


def test_the_users_text_stays_text_in_the_page_and_the_spreadsheet():
    markup, formula = '<img src=x onerror="alert(1)">', "=1+1"
    table = {markup: [[markup, formula, "c"][it] for it in GROUP]}
    found = em_core.profile(FIT, table, names=[markup, formula, "c"])
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(found.to_html(markup) + found._repr_html_())
    assert markup in texts and not tags & {"img", "script", "link"}
    cells = {cell for row in csv.reader(io.StringIO(found.to_csv())) for cell in row}
    assert f"'{formula}" in cells and formula not in cells


def test_codes_that_were_fitted_as_a_category_are_levels_and_spellings_are_merged():
    table = pd.DataFrame({"answer": GROUP + 1, "town": [["Oslo", " oslo", "Rome"][it] for it in GROUP]})
    fit = em_core.fit(table, 2, family="categorical", start="points")
    for found in (em_core.profile(fit), em_core.profile(fit, table)):
        counts = found.to_frame().query("name == 'All rows'").set_index("level")["count"]
        assert counts.to_dict() == {"1": 60, "2": 50, "3": 40, "Oslo": 110, "Rome": 40}
    with pytest.raises(em_core.InputError, match="not in the order"):
        em_core.profile(fit, table[::-1])


def test_known_labels_name_the_clusters():
    known = np.where(np.arange(150) % 10, None, np.array(["a", "b", None])[GROUP])
    fit = em_core.fit(X, 3, known=known, start=START)
    assert [cluster.name for cluster in em_core.profile(fit).clusters[:2]] == ["a", "b"]
