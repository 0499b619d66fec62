import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

import em_core
from tests.bridge.study_line import Line, three_clusters

SEARCH = {"start": "auto", "remedy": "none", "seed": 0}


def row_of(line, settings, buffers=None):
    while "row" not in (reply := line.ask("selection.fit", settings, buffers, ms=5)):
        assert 0 <= reply["progress"] <= 1
    return reply["row"]


@pytest.mark.parametrize("changes", [{}, {"covariance": "tied"}, {"algorithm": "kmeans"}, {"algorithm": "kmedoids"}])
def test_a_row_is_the_default_fit_and_its_start_replays_it(changes):
    points, settings = three_clusters(), {**SEARCH, "k": 2, **changes}
    origins = np.repeat(np.arange(3, dtype=np.int32), 30)
    origins[::4] = -1
    line, expected, known = Line(points), em_core.fit(points, **settings), origins >= 0
    row = row_of(line, settings, {"origins": origins})
    assert row["objective"] == pytest.approx(expected.objective)
    assert row["silhouette"] == pytest.approx(silhouette_score(points, expected.labels))
    assert row["ari"] == pytest.approx(adjusted_rand_score(origins[known], expected.labels[known]))
    end = line.replay(settings, row["start"])
    assert end["objective"] == pytest.approx(row["objective"], rel=1e-9)
    assert np.allclose(end["means"], row["fit"]["means"])


def test_a_fit_that_needed_a_lower_floor_says_which():
    rng = np.random.default_rng(0)
    line = Line(np.concatenate([rng.normal(0, 1, (60, 2)), rng.normal(8, 1e-5, (20, 2))]))
    settings = {**SEARCH, "k": 2, "remedy": "floor"}
    row = row_of(line, settings)
    assert line.replay(settings, row["start"])["objective"] < row["objective"] - 1
    assert line.replay({**settings, "strength": row["strength"]}, row["start"])["objective"] == pytest.approx(
        row["objective"], rel=1e-9
    )


def test_one_true_group_gives_no_agreement():
    origins = {"origins": np.zeros(90, dtype=np.int32)}
    assert row_of(Line(three_clusters()), {**SEARCH, "k": 1}, origins)["ari"] is None


def test_a_k_above_the_distinct_rows_is_refused_with_the_cause():
    reply = Line(three_clusters()[:4]).ask("selection.fit", {**SEARCH, "k": 5})
    assert "4 distinct rows" in reply["error"]["message"]


def test_a_collapsed_row_wins_nothing():
    line = Line(three_clusters())
    rows = [row_of(line, {**SEARCH, "k": k, "restarts": 5}) for k in (1, 2, 3, 4)]
    best = line.ask("selection.winners", {}, rows=rows)["best"]
    assert best["bic"] == best["silhouette"] == best["elbow"] == 2
    rows[2]["collapsed"] = True
    best = line.ask("selection.winners", {}, rows=rows)["best"]
    assert "bic" in best
    assert 2 not in best.values()


def test_the_agreement_and_the_table_of_groups_count_each_row_by_its_weight():
    points, counts = np.array([[0], [1], [2], [20], [21], [22], [23.0]]), [40, 30, 1, 50, 20, 2, 0]
    origins = np.array([0, 0, 1, 1, 1, 0, 2], dtype=np.int32)
    expected = adjusted_rand_score(np.repeat(origins, counts), np.repeat(points[:, 0] > 10, counts))
    line, settings = Line(points), {**SEARCH, "k": 2}
    line.unsent["row_weights"] = np.array(counts, dtype=float)
    row = row_of(line, settings, {"origins": origins})
    table = line.ask("truth.table", settings, {"origins": origins}, state=line.replay(settings, row["start"]))
    assert (table["groups"], table["counts"]) == ([0, 1], [[70, 2], [1, 70]])
    assert [row["ari"], table["agreement"]] == pytest.approx([expected, expected])


def test_the_page_is_told_of_a_common_value_and_of_a_winner_by_default():
    rng = np.random.default_rng(0)
    line = Line(np.column_stack([rng.normal(size=200), rng.exponential(50, 200) * (rng.random(200) < 0.2)]))
    rows = [row_of(line, {**SEARCH, "k": k, "remedy": "floor"}) for k in (1, 2)]
    assert not rows[0]["doubt"] and 'In column "x1"' in rows[1]["doubt"]
    assert line.ask("selection.winners", SEARCH, rows=rows)["by_default"].startswith("k = 1 wins only by default")
    assert not line.ask("selection.winners", SEARCH, rows=rows[:1])["by_default"]
