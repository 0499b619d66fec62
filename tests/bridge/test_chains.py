"""The lab's ops give a chain's numbers. The expected ones come from adding up every path of a short sequence."""

import json
from itertools import product

import numpy as np
import pytest

import em_core
from bundling.series_examples import series_examples
from em_core.lab.call import start_of
from tests.bridge.bootstrapping import bootstrap_in_ranges
from tests.bridge.every_model import Page

SERIES = np.array([[0.1], [-0.4], [1.7], [0.3], [3.2], [2.6], [1.4], [3.1]])
START = {
    "weights": [0.5, 0.5],
    "means": [[0.0], [3.0]],
    "covariances": [[[1.0]], [[1.5]]],
    "initial": [0.6, 0.4],
    "transitions": [[0.9, 0.1], [0.3, 0.7]],
}


def every_path(series=SERIES, chain=START):
    """All the paths, and the density of each together with the series."""
    means, variances = np.ravel(chain["means"]), np.ravel(chain["covariances"])
    density = np.nan_to_num(np.exp(-((series - means) ** 2) / 2 / variances) / np.sqrt(2 * np.pi * variances), nan=1)
    paths = np.array(list(product(range(2), repeat=len(series))))
    moves = np.array(chain["transitions"])[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    return paths, np.array(chain["initial"])[paths[:, 0]] * moves * density[np.arange(len(series)), paths].prod(axis=1)


def in_second_state(series=SERIES):
    paths, joint = every_path(series)
    return joint @ paths / joint.sum()


def chain_page(series=SERIES, start=START, **settings):
    return Page({"model": "hmm", "remedy": "none", "k": len(start["weights"]), **settings}, series, start)


def said(lines):
    return " ".join("".join(part if isinstance(part, str) else "#" for part in line) for line in lines)


def test_past_times_present_times_future_is_the_posterior_and_the_forward_pass_knows_no_future():
    series = SERIES.copy()
    series[3] = np.nan
    page = chain_page(series, missing="keep")
    forward = page.ask("passes.both", state=page.history[0])["forward"]
    for step, wanted in enumerate(in_second_state(series)):
        working = page.ask("explain.point", state=page.history[0], row=step)
        products = np.exp(np.array(working["cells"])[:, :3].sum(axis=1))
        assert products[1] / np.exp(working["total"]) == pytest.approx(wanted)
        assert np.exp(working["shares"][1]) == pytest.approx(wanted)
        assert forward[1, step] / 255 == pytest.approx(in_second_state(series[: step + 1])[-1], abs=0.003)


def test_the_worksheet_adds_up_to_the_likelihood_and_to_the_runs_own_next_transitions():
    page = chain_page()
    sheet = page.ask("by_hand.sheet", state=page.history[0])
    paths, joint = every_path()
    forward, backward = sheet["passes"]
    assert np.exp(forward["columns"][-1]["values"][-1]) == pytest.approx(joint.sum())
    assert np.exp(backward["columns"][-1]["values"]) == pytest.approx(joint.sum())
    moves = [joint @ ((paths[:, :-1] == i) & (paths[:, 1:] == j)).sum(axis=1) for i, j in product(range(2), repeat=2)]
    assert [column["total"] for column in sheet["moves"]["columns"]] == pytest.approx(moves / joint.sum())
    assert forward["example"][0]["value"] == pytest.approx(np.exp(forward["columns"][3]["values"][1]))
    assert backward["example"][0]["value"] == pytest.approx(np.exp(backward["columns"][0]["values"][-2]))
    after = page.history[1]
    for j, lines in enumerate(sheet["equations"]):
        wanted = [after["initial"][j], *after["transitions"][j], *after["means"][j]]
        assert [line["value"] for line in lines[:4]] == pytest.approx(wanted)


@pytest.mark.parametrize("axis", ["", "transitions.0", "means.1.0"])
def test_the_bound_is_that_of_the_paths(axis):
    page = chain_page()
    picture = page.step(axis=axis)
    assert picture["axis"] == axis
    before, after = every_path(chain=page.history[1])[1], every_path(chain=page.history[2])[1]
    posterior = before / before.sum()
    assert picture["split"][1] == pytest.approx([np.log(before.sum())] * 2)
    assert picture["split"][2] == pytest.approx([posterior @ np.log(after / posterior), np.log(after.sum())])
    assert (np.array(picture["bounds"][1]) <= np.array(picture["objective"]) + 1e-9).all()
    if axis == "transitions.0":
        assert picture["positions"][picture["new"]] == pytest.approx(page.history[2]["transitions"][0][0], abs=1e-3)


def test_exports_and_thumbnails_have_the_viterbi_path_and_the_posteriors():
    page = chain_page()
    paths, joint = every_path()
    text = bytes(page.ask("exports.labelled", state=page.history[0], file=None, job=1)["text"]).decode("utf-8-sig")
    table = np.array([line.split(",") for line in text.splitlines()[1:]], dtype=float)
    assert (table[:, 1] - 1).tolist() == paths[joint.argmax()].tolist()
    assert table[:, 3] == pytest.approx(in_second_state(), abs=1e-4)
    assert table[:, 4].sum() == pytest.approx(np.log(joint.sum()), abs=1e-3)
    [trial] = page.ask("restarts.census", count=1, rows=[2, 6])["trials"]
    paths, joint = every_path(chain=trial["end"])
    assert trial["labels"] == "".join(map(str, paths[joint.argmax(), [2, 6]]))


def test_a_labelled_file_keeps_a_step_that_has_no_value():
    page = chain_page()
    model = memoryview(page.ask("models.save", state=page.history[0])["model"].tobytes())
    file = b"a,note\n0.1,x\n,y\n3.2,z\n1.4,w\n"
    page.ask("tables.receive", file=page.number, bytes=memoryview(file), at=0, size=len(file), name="new.csv")
    page.ask("tables.read", file=page.number, options={}, most_rows=10, name="new.csv")
    asked = {"model": model, "name": "m.json", "file": page.number, "columns": [None], "keep_gaps": False, "job": 1}
    lines = bytes(page.ask("models.labelled", **asked)["text"]).decode("utf-8-sig").splitlines()[1:]
    wanted = in_second_state(np.array([[0.1], [np.nan], [3.2], [1.4]]))
    assert [float(line.split(",")[4]) for line in lines] == pytest.approx(wanted, abs=1e-4)
    assert page.ask("models.label", **asked)["report"]["n"] == 4


def test_a_state_that_no_path_reaches_is_explained_and_every_cure_can_be_run():
    series = em_core.generate(START, 80)[0]
    start = {
        "weights": [0.4, 0.4, 0.2],
        "means": [[0.0], [3.0], [1.0]],
        "covariances": [[[1.0]]] * 3,
        "initial": [0.5, 0.5, 0.0],
        "transitions": [[0.9, 0.1, 0.0], [0.1, 0.9, 0.0], [0.3, 0.3, 0.4]],
    }
    account = chain_page(series, start).story()
    assert "is never visited" in said(account["lines"]) and "No path leads to it" in said(account["lines"])
    cures = {cure["label"]: cure for cure in account["cures"]}
    assert cures.keys() >= {"Open the transitions", "Lower k"} and "Variational Bayes" not in cures
    for label in ("Open the transitions", "Lower k"):
        assert not chain_page(series, cures[label]["start"]).history[-1]["degenerate"]


def test_the_story_tells_of_transitions_and_not_of_weights():
    story = said(chain_page().story(1)["lines"])
    assert "The chance of staying in" in story and "Weight" not in story


def test_typed_transitions_are_checked_by_the_row():
    page = chain_page()
    typed = {name: np.array(values).astype(str).tolist() for name, values in start_of(page.history[0]).items()}
    del typed["weights"]
    typed["transitions"] = [["2/3", "1/3"], ["0", "90%"]]
    fault = page.ask("typed.start", typed=typed)["fault"]
    assert (fault["name"], fault["index"]) == ("transitions", [1]) and "add up to 0.9" in fault["message"]
    typed["transitions"][1][1] = "1"
    groups = page.ask("typed.generate", typed=typed, columns=["x"], family="gaussian", n=60, seed=1)["groups"]
    assert np.diff(groups).min() == 0 and groups[-1] == 1


def converged_page():
    series = em_core.generate(START, 80)[0]
    settings = {"model": "hmm", "remedy": "none", "max_iter": 200, "tol": 1e-8}
    return chain_page(series, **settings), em_core.fit(series, 2, start=START, **settings)


def test_the_bootstrap_the_profiles_and_the_saved_model_are_the_librarys():
    page, result = converged_page()
    state = page.history[-1]
    assert state["log_likelihood"] == pytest.approx(result.log_likelihood)
    sure = bootstrap_in_ranges([page], state, 50)
    wanted = em_core.bootstrap(result, 50)
    assert sure["stability"] == pytest.approx(wanted.stability)
    [line] = (line for line in sure["found"]["lines"] if line["title"] == "transition to 1")
    assert [low for _, low, _ in line["values"]] == pytest.approx(np.array(wanted.intervals["transitions"].low)[:, 0])
    cards = page.ask("profiles.describe", state=state, file=None)["view"]["cards"]
    assert [int(card["size"].split()[0]) for card in cards] == np.bincount(result.labels).tolist()
    saved = json.loads(page.ask("models.save", state=state)["model"].tobytes())
    assert saved["parameters"]["transitions"] == pytest.approx(np.array(result.transitions))


def test_choose_k_gives_the_chain_and_the_mixture_their_own_criteria():
    series = em_core.generate(START, 80)[0]
    found = []
    for model in ("mixture", "hmm"):
        page = chain_page(series)
        page.settings |= {"model": model, "start": "auto", "remedy": "floor", "max_iter": 200, "tol": 1e-6}
        found.append(page.ask("selection.fit")["row"]["bic"])
    wanted = em_core.select(series, [2], model=["mixture", "hmm"], max_iter=200, tol=1e-6)
    assert found == pytest.approx([row.bic for row in wanted.rows], abs=1e-3)
    assert found[1] < found[0]


def test_a_state_that_is_never_left_is_named():
    series = np.r_[np.linspace(-1, 1, 20), np.linspace(7, 9, 20)][:, None]
    account = chain_page(series, max_iter=200, tol=1e-8).story()
    assert "is never left" in said([*account["lines"], *account["notes"]])
    held = chain_page(series, START | {"transitions": [[0.9, 0.1], [0.0, 1.0]]}, max_iter=200, tol=1e-8).story()
    assert "every transition out of it is held at 0" in said(held["lines"])


def test_every_cure_of_a_collapsed_state_keeps_the_chain_and_its_likelihood_finite():
    (*_, scene), settings = next(example for example in series_examples() if example[0][0] == "chain-collapse")
    series, start = np.array(scene["points"]), settings["chosen"]
    page = chain_page(series, start, max_iter=30)
    account = page.story()
    assert page.history[-1]["status"] == "collapsed" and "collapsed onto one spot" in said(account["lines"])
    ends = {
        cure["label"]: chain_page(series, cure.get("start", start), **{"max_iter": 30, **cure["settings"]}).history[-1]
        for cure in account["cures"]
    }
    assert all("transitions" in end for end in ends.values())
    assert "collapsed" not in {ends[label]["status"] for label in ("Floor", "Ridge", "Prior", "Tied shapes", "Lower k")}
