"""A model is saved by `fit`, and labels another file with `predict`."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

import em_core


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def fitted(em_lab):
    return json.loads(em_lab("fit iris.csv -k 3 --start kmeans --covariance tied --save model.json --json").out)


def rewritten(header, order, keep=slice(None)):
    rows = [line.split(",") for line in Path("iris.csv").read_text().splitlines()[1:]][keep]
    Path("new.csv").write_text("\n".join([header, *(",".join(row[at] for at in order) for row in rows)]).lstrip())


def test_columns_are_found_by_name_in_any_order_and_among_others(em_lab, fitted):
    rewritten("kind,petal_width,SEPAL WIDTH,extra,Petal.Length,Sepal.Length", [4, 3, 1, 0, 2, 0])
    found = json.loads(em_lab("predict model.json new.csv --json --truth kind").out)
    assert found["labels"] == fitted["labels"] and found["ari"] > 0.9 and found["notes"] == []
    assert found["log_likelihood"] == pytest.approx(fitted["log_likelihood"], rel=1e-12)
    written = rows_of(em_lab("predict model.json new.csv --responsibilities -").out)
    assert [int(row["cluster"]) - 1 for row in written] == fitted["labels"]
    assert written[0]["kind"] == "setosa" and float(written[0][f"responsibility_{written[0]['cluster']}"]) > 0.99


def test_one_row_is_enough(em_lab, fitted):
    rewritten("Petal.Width,Petal.Length,Sepal.Width,Sepal.Length", [3, 2, 1, 0], slice(120, 121))
    assert json.loads(em_lab("predict model.json new.csv --json").out)["labels"] == fitted["labels"][120:121]


@pytest.mark.parametrize(
    ("header", "flags", "message"),
    [
        ("Sepal.Length,Sepal.Width,Petal.Length,a,b", "", 'lacks the model\'s column "Petal.Width"'),
        ("Sepal.Length,Sepal.Width,Petal.Length,Petal.Width,Petal.Width", "", "any of the columns 4 and 5"),
        ("Sepal.Length,Sepal.Width,Petal.Length,petal width,petal_width", "", "any of the columns 4 and 5"),
        ("Sepal.Length,Sepal.Width,c,d,e", "--columns 2,1,c,d", '"Sepal.Width" in another place'),
        ("a,b,c,d,e", "--columns a,b", "names 2 columns, and the model has 4"),
        ("", "", "give all of them with --columns"),
    ],
)
def test_columns_that_are_missing_or_in_doubt_are_named(em_lab, fitted, header, flags, message):
    rewritten(header, [0, 1, 2, 3, 0])
    done = em_lab(f"predict model.json new.csv {flags}")
    assert done.code == 2 and message in done.err


def test_columns_with_other_names_can_be_pointed_out(em_lab, fitted):
    rewritten("d,c,b,a", [3, 2, 1, 0])
    found = json.loads(em_lab("predict model.json new.csv --columns a,b,c,d --json").out)
    assert found["labels"] == fitted["labels"] and '"a" for "Sepal.Length"' in found["notes"][0]


def test_a_model_without_names_takes_columns_by_position_and_says_so(em_lab):
    result = em_core.fit(np.loadtxt("faithful.csv", delimiter=",", skiprows=1), 2, start="kmeans")
    result.save("plain.json")
    found = json.loads(em_lab("predict plain.json faithful.csv --json").out)
    assert found["labels"] == result.labels.tolist() and "by position" in found["notes"][0]
    assert "has 4 to use" in em_lab("predict plain.json iris.csv").err


def test_a_row_with_a_gap_is_dropped_kept_or_refused(em_lab, fitted):
    Path("new.csv").write_text("Sepal.Length,Sepal.Width,Petal.Length,Petal.Width\n5.1,,1.4,0.2\n4.9,3,1.4,0.2\n")
    dropped, kept = (json.loads(em_lab(f"predict model.json new.csv --json {it}").out) for it in ("", "--missing keep"))
    assert (dropped["lines"], kept["lines"], kept["labels"]) == ([3], [2, 3], fitted["labels"][:2])
    assert [row["cluster"] != "" for row in rows_of(em_lab("predict model.json new.csv --labels -").out)] == [0, 1]
    assert "line 2" in em_lab("predict model.json new.csv --missing refuse").err


def test_densities_are_those_of_scikit_learn_and_a_mistyped_row_comes_first(em_lab, fitted):
    peer = GaussianMixture(3, covariance_type="tied")
    peer.weights_, peer.means_ = np.array(fitted["weights"]), np.array(fitted["means"])
    peer.precisions_cholesky_ = np.linalg.cholesky(np.linalg.inv(fitted["covariances"][0]))
    expected = peer.score_samples(np.loadtxt("iris.csv", delimiter=",", skiprows=1, usecols=range(4)))
    fit = "fit iris.csv -k 3 --start kmeans --covariance tied"
    for line in (fit, "predict model.json iris.csv"):
        assert [float(row["log_density"]) for row in rows_of(em_lab(f"{line} --densities -").out)] == pytest.approx(
            expected
        )
        listed = json.loads(em_lab(f"{line} --least-likely 3 --json").out)["least_likely"]
        assert [it["row"] for it in listed] == expected.argsort()[:3].tolist()
    Path("new.csv").write_text(Path("iris.csv").read_text().replace("4.7,3.2,1.3", "4.7,32,1.3"))
    first = em_lab("predict model.json new.csv").out.split("farthest cell\n")[1].splitlines()[0].split()
    assert first[0] == "4" and first[-3:] == ["Sepal.Width", "=", "32"]


def test_select_saves_the_chosen_fit_and_centres_have_no_density(em_lab):
    em_lab("select faithful.csv -k 3 --algorithm kmeans --standardize --save model.json --labels chosen.csv")
    assert em_lab("predict model.json faithful.csv --labels -").out == Path("chosen.csv").read_text()
    assert "needs a density" in em_lab("predict model.json faithful.csv --densities d.csv").err
    assert "needs a density" in em_lab("fit faithful.csv -k 2 --algorithm kmeans --least-likely 2").err


def test_the_model_is_never_overwritten_and_a_wrong_file_is_named(em_lab, fitted):
    assert "is the model" in em_lab("predict model.json iris.csv --labels model.json").err
    assert "is the input" in em_lab("fit iris.csv -k 2 --save iris.csv").err
    assert "iris.csv is not a saved model" in em_lab("predict iris.csv model.json").err
    assert "No such file" in em_lab("predict none.json iris.csv").err


def test_lines_predict_the_response_where_the_table_lacks_it(em_lab):
    fit = json.loads(em_lab("fit faithful.csv -k 2 --family lines --start kmeans --save model.json --json").out)
    lines = np.array(fit["intercepts"]) + 3 * np.ravel(fit["slopes"])
    for text in ("eruptions\n3\n", "waiting,eruptions\n,3\n", "waiting,eruptions\n,3\n80,4\n60,\n"):
        Path("new.csv").write_text(text)
        found = json.loads(em_lab("predict model.json new.csv --json --predictions out.csv").out)
        [predicted] = found["predictions"]
        assert predicted["components"] == pytest.approx(lines)
        assert predicted["mean"] == pytest.approx(lines @ fit["weights"])
        assert found["lines"] == ([3] if "80" in text else [])
        first = rows_of(Path("out.csv").read_text())[0]
        assert first["cluster"] == ""
        assert float(first["waiting_predicted"]) == pytest.approx(predicted["mean"])
        assert float(first["waiting_line_2"]) == pytest.approx(lines[1])
        assert f"{predicted['mean']:.7g}" in em_lab("predict model.json new.csv").out


def test_only_lines_have_predictions(em_lab, fitted):
    assert "no response to predict" in em_lab("predict model.json iris.csv --predictions out.csv").err


def test_a_saved_model_finds_the_column_of_trials(em_lab):
    Path("old.csv").write_text("tries,hits\n10,1\n50,5\n20,16\n100,80\n")
    fit = json.loads(
        em_lab("fit old.csv -k 2 --family binomial --trials tries --columns hits --save m.json --json").out
    )
    assert sorted(np.ravel(fit["probabilities"])) == pytest.approx([0.1, 0.8], abs=1e-3)
    Path("new.csv").write_text("hits,name,Tries\n9,a,90\n9,b,11\n")
    assert json.loads(em_lab("predict m.json new.csv --json").out)["labels"] == fit["labels"][1:3]


@pytest.mark.parametrize("remedy", ["none", "prior"])
def test_one_unseen_answer_decides_a_label_unless_there_is_a_prior(em_lab, remedy):
    Path("old.csv").write_text(
        "a,b,c,d,e\n" + "1,1,1,1,0\n" * 20 + "0,0,0,1,1\n0,1,0,0,1\n1,0,0,0,1\n0,0,1,0,0\n0,0,0,0,1\n" * 5
    )
    start = '{"probabilities":[[0.9,0.9,0.9,0.9,0.1],[0.2,0.2,0.2,0.2,0.5]]}'
    Path("start.json").write_text(start)
    em_lab(f"fit old.csv -k 2 --family binomial --remedy {remedy} --start start.json --save m.json")
    Path("new.csv").write_text("a,b,c,d,e\n1,1,1,1,1\n")
    found = json.loads(em_lab("predict m.json new.csv --json").out)
    assert found["labels"] == [0 if remedy == "prior" else 1]
    assert any("unseen value" in note for note in found["notes"]) == (remedy == "none")
