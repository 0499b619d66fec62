"""The worker's side of saving a model, labelling a file with it, and listing the least likely rows."""

import csv
import io
import json
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import em_core
from em_core.saved.file import read_model
from tests.bridge.files import SETTINGS, SentFile, ask
from tests.core.test_saved import MODELS

FROZEN = Path(__file__).parents[1] / "frozen"
_jobs = count()


def clusters():
    generator = np.random.default_rng(0)
    return generator.normal(size=(180, 3)) + np.array([[0, 0, 5], [6, 1, 0], [2, 7, 3]]).repeat(60, axis=0)


def as_csv(points, names="abc"):
    return "\n".join([",".join(names), *(",".join(map(repr, row)).replace("nan", "") for row in points.tolist())])


class Fit:
    """The page's run, and the library's from the same start."""

    def __init__(self, points, sample_weight=None, **settings):
        settings = {**SETTINGS, "max_iter": 8, **settings}
        self.common = {"slot": 820, "table": {"id": 1, "columns": list("abc")}, "settings": settings}
        weights = {} if sample_weight is None else {"row_weights": (sample_weight + 1.0).tobytes()}
        reply = ask("run.advance", {"points": points.tobytes(), **weights}, **self.common, steps=99, ms=1e6)[0]
        self.state = (reply["states"] or [reply["begun"]])[-1]
        weighted = {"sample_weight": sample_weight + 1.0} if weights else {}
        self.result = em_core.fit(points, **{**settings, "start": reply["start"]}, **weighted)
        self.model = self.ask("models.save")[1]["model"].tobytes()

    def ask(self, op):
        return ask(op, **self.common, state=self.state)


def label(model, text, columns=(), keep_gaps=False, encoding="utf-8"):
    """The reply, and the labelled rows if there are any."""
    file = SentFile(text.encode(encoding))
    file.read()
    request = {"name": "model.json", "file": file.number, "columns": list(columns), "keep_gaps": keep_gaps}
    reply, job, pieces = ask("models.label", {"model": model}, **request)[0], next(_jobs), []
    while "report" in reply:
        piece, arrays = ask("models.labelled", {"model": model}, **request, job=job, ms=0)
        pieces.append(arrays["text"].tobytes())
        if piece["done"]:
            break
    return reply, list(csv.DictReader(io.StringIO(b"".join(pieces).decode(encoding))))


@pytest.mark.parametrize("settings", MODELS, ids=lambda it: " ".join(map(str, it.values()))[:40])
def test_two_new_rows_with_their_columns_swapped_get_what_the_library_gives_them(settings):
    counts = settings.get("family") in ("binomial", "poisson")
    points = (clusters() + 15).round() if counts else clusters() * [1, 300, 0.01] + [1e6, 0, 0]
    new = points[[5, 170]] + [1, 1, 0]
    if "missing" in settings:
        points[::7, 0] = np.nan
    fit = Fit(points, **settings)
    reply, rows = label(fit.model, as_csv(new[:, ::-1], "CBA"))
    labels = fit.result.predict(new)
    assert [int(row["cluster"]) for row in rows] == (labels + (labels >= 0)).tolist()
    assert reply["report"]["counts"] == [(labels == j).sum() for j in range(3)]
    if fit.result.log_likelihood is None:
        assert reply["report"]["densities"] is None and "log_density" not in rows[0]
        assert (read_model(fit.model, "").predict(points) == fit.result.labels).all()
    else:
        assert [float(row["log_density"]) for row in rows] == pytest.approx(fit.result.score_samples(new), rel=1e-6)
        scores, listed = fit.result.score_samples(), fit.ask("models.unlikely")[0]["rows"]
        assert [it["log_density"] for it in listed] == pytest.approx([scores[it["row"]] for it in listed], rel=1e-6)
        whole = ~np.isnan(points).any(axis=1)
        lowest = [it["log_density"] for it in listed if whole[it["row"]]]
        assert len(listed) == 10 and lowest == pytest.approx(np.sort(scores[whole])[: len(lowest)], rel=1e-6)
    assert sum(fit.ask("axes.separation")[0]["shares"]) == pytest.approx(sum(dict(fit.result.rank_columns()).values()))


def test_a_renamed_column_is_asked_for_and_the_others_are_still_found_by_name():
    fit, new = Fit(clusters()), clusters()[::50]
    text = as_csv(new[:, [2, 0, 1]], ["c", "first", "b"])
    reply, _ = label(fit.model, text)
    assert 'lacks the model\'s column "a"' in reply["problem"] and reply["file_options"] == ["columns"]
    reply, rows = label(fit.model, text, [1, None, None])
    assert [int(row["cluster"]) - 1 for row in rows] == fit.result.predict(new).tolist()
    assert '"first" for "a"' in reply["report"]["notes"][-1]
    assert "problem" in label(fit.model, text, [2, None, None])[0]


def test_a_row_with_a_gap_is_left_unlabelled_or_kept_and_a_mistyped_one_is_named_by_its_line():
    model, text = Fit(clusters()).model, "a,b,c\n0,0,5\n6,,0\n\n2,700,3\n"
    reply, rows = label(model, text)
    assert rows[1]["cluster"] == "" and "line 3" in " ".join(reply["report"]["notes"])
    worst = reply["report"]["densities"]["rows"][0]
    assert (worst["line"], worst["column"], worst["value"]) == (5, "b", 700)
    assert label(model, text, keep_gaps=True)[1][1]["cluster"] == label(model, "a,b,c\n6,1,0")[1][0]["cluster"]


def test_text_in_an_assumed_encoding_is_labelled_as_it_came():
    reply, rows = label(Fit(clusters()).model, "Город,a,b,c\nЮжная,0,0,5\nOslo,6,1,0\n", encoding="cp1251")
    assert [row["Город"] for row in rows] == ["Южная", "Oslo"]
    assert reply["report"]["file_options"] == ["encoding"]


def test_a_row_that_the_family_cannot_have_is_named_by_its_line():
    model = Fit((clusters() + 15).round(), family="poisson").model
    assert "line 3" in label(model, "a,b,c\n1,2,3\n4,-5,6\n")[0]["problem"]


@pytest.mark.parametrize("path", sorted(FROZEN.glob("model-*.json")), ids=lambda it: it.stem)
def test_a_frozen_model_labels_its_own_means(path):
    content = json.loads(path.read_text())
    means = np.array(content["parameters"]["means"])
    assert ask("models.read", {"model": path.read_bytes()}, name="old.json")[0]["columns"] == content["columns"]
    rows = label(path.read_bytes(), as_csv(means, content["columns"] or "xy"))[1]
    assert [int(row["cluster"]) - 1 for row in rows] == list(range(len(means)))
