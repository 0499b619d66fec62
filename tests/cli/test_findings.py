"""The table against the true groups, the bootstrap, and the warning about units."""

import csv
import json
from pathlib import Path

import numpy as np
from sklearn.metrics.cluster import contingency_matrix


def column(path, name):
    return [row[name] for row in csv.DictReader(Path(path).read_text().splitlines())]


def test_the_table_of_groups_is_scikit_learns_in_all_three_commands(em_lab):
    for line in ("fit iris.csv -k 3 --save m.json", "select iris.csv -k 3-3", "predict m.json iris.csv"):
        table = json.loads(em_lab(f"{line} --truth Species --labels out.csv --json").out)["contingency"]
        assert table["groups"] == ["setosa", "versicolor", "virginica"]
        assert (
            table["counts"] == contingency_matrix(column("out.csv", "Species"), column("out.csv", "cluster")).tolist()
        )


def test_too_many_groups_cost_only_the_table(em_lab):
    Path("ids.csv").write_text("x,name\n" + "".join(f"{row * 7 % 61},n{row}\n" for row in range(60)))
    done = em_lab("fit ids.csv -k 1 --truth name")
    assert done.code == 0 and "There are 60 true groups" in done.out and "Adjusted Rand" in done.out


def test_the_bootstrap_is_printed_and_written_beside_each_row(em_lab):
    line = "fit iris.csv -k 3 --covariance tied --bootstrap 50 --labels out.csv"
    found = json.loads(em_lab(f"{line} --json").out)["bootstrap"]
    assert np.allclose(np.array(column("out.csv", "stability"), float), found["stability"])
    text = em_lab(line).out
    assert "95% intervals from 50 refits" in text
    assert f"how often they stay: {np.argmin(found['stability']) + 2} (" in text


def test_a_bootstrap_that_cannot_be_made_keeps_the_fit(em_lab):
    Path("few.csv").write_text("x\n1\n2\n3\n4\n50\n")
    done = em_lab("fit few.csv -k 2 --start kmeans --bootstrap 50")
    assert done.code == 0 and "There are no intervals. This fit is degenerate" in done.out
    assert "bootstrap cannot be 3" in em_lab("fit few.csv -k 2 --bootstrap 3").err
    assert "--bootstrap" in em_lab("fit few.csv -k 2 --bootstrap 50 --census 5").err


def test_select_warns_of_units_but_not_of_clusters_that_lie_in_a_row(em_lab):
    line = "select faithful.csv -k 3 --algorithm kmeans"
    assert '"waiting" has 99.3% of the variance' in em_lab(line).out
    assert "of the variance" not in em_lab(f"{line} --standardize").out
    points = np.random.default_rng(0).normal(size=(90, 2)) + np.outer(np.arange(90) % 3, [40, 0])
    np.savetxt("row.csv", points, delimiter=",")
    assert "of the variance" not in em_lab("select row.csv -k 4 --algorithm kmeans").out


def test_rows_with_weights_agree_with_the_truth_as_if_they_were_written_out(em_lab):
    rows = [(0, 40, "a"), (1, 30, "a"), (2, 1, "b"), (20, 50, "b"), (21, 20, "b"), (22, 2, "a"), (23, 0, "c")]
    Path("counts.csv").write_text("x,n,g\n" + "".join(f"{x},{n},{group}\n" for x, n, group in rows))
    Path("long.csv").write_text("x,g\n" + "".join(f"{x},{group}\n" * n for x, n, group in rows))
    weighted = json.loads(em_lab("fit counts.csv -k 2 --sample-weight n --truth g --json").out)
    plain = json.loads(em_lab("fit long.csv -k 2 --truth g --json").out)
    assert weighted["contingency"] == plain["contingency"] == {"groups": ["a", "b"], "counts": [[70, 2], [1, 70]]}
    assert np.isclose(weighted["ari"], plain["ari"])


def test_select_says_when_its_choice_is_only_by_default(em_lab):
    rng = np.random.default_rng(0)
    rows = zip(rng.normal(size=200), rng.exponential(50, 200) * (rng.random(200) < 0.2), strict=True)
    Path("claims.csv").write_text("age,claim\n" + "".join(f"{age},{claim}\n" for age, claim in rows))
    text = " ".join(em_lab("select claims.csv -k 2").out.split())
    assert "k = 1 wins only by default" in text and 'In column "claim"' in text


def test_predict_notes_the_line_whose_label_an_unseen_answer_decided(em_lab):
    answers = ["1,1,1,1,1,0"] * 40 + ["0,0,0,0,0,1", "0,0,0,0,0,0"] * 20 + ["1,1,0,0,0,1", "0,0,1,1,0,1", "0,0,0,0,1,1"]
    Path("answers.csv").write_text("\n".join(["a,b,c,d,e,f", *answers]))
    Path("new.csv").write_text("a,b,c,d,e,f\n0,0,0,0,0,1\n1,1,1,1,1,1\n")
    em_lab("fit answers.csv -k 2 --family binomial --save m.json")
    (note,) = json.loads(em_lab("predict m.json new.csv --json").out)["notes"]
    assert "the label of line 3" in note and 'has 1 in column "f"' in note
