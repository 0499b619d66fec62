"""The Explain tab's sentences and figures, held to SciPy and to runs whose outcome is known."""

import json
import re
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from em_core.lab.bridge import handle
from em_core.messages import Message
from em_core.results.notes import COLUMNS_STANDARDISED
from tests.bridge.study_line import Line, three_clusters

STRAY = np.vstack([three_clusters()[:60], [[0.5, 0.9]]])
BY_THE_STRAY = {
    "weights": [1 / 3] * 3,
    "means": [[0.3, 0.3], [0.7, 0.3], [0.5, 0.75]],
    "covariances": [(0.012 * np.eye(2)).tolist()] * 3,
}


def text_of(parts):
    """Much as the page sets a sentence, but with "#2" for a component's badge."""

    def spelt(part):
        if "component" in part:
            return f"#{part['component'] + 1}"
        return format(part["value"], f"#.{part['digits']}g" if part["digits"] else ".3f")

    return "".join(part if isinstance(part, str) else spelt(part) for part in parts)


class Run:
    def __init__(self, points, start=None, **settings):
        self.line, self.points = Line(points), points
        self.settings = {"k": 3, "start": "random", "remedy": "none", **settings}
        reply = self.line.ask("run.advance", self.settings, start=start, steps=2000, ms=1e6)
        self.start, self.states = reply["start"], [reply["begun"], *reply["states"]]

    def story(self, i, **args):
        i %= len(self.states)
        args = {"state": self.states[i], "previous": self.states[i - 1] if i else None, "iteration": i, **args}
        while not (reply := self.line.ask("explain.story", self.settings, start=self.start, **args)["account"]):
            pass
        lines = list(map(text_of, reply["lines"]))
        return reply | {"lines": lines, "text": " ".join(lines)}

    def verdict(self):
        reply = self.line.ask("explain.verdict", self.settings, state=self.states[-1], iteration=len(self.states) - 1)
        return reply["tone"], f"{reply['lead']} {text_of(reply['rest'])}", text_of(reply["flaw"])

    def point(self, i, row):
        return self.line.ask("explain.point", self.settings, state=self.states[i], row=row)

    def log_products(self, i):
        parts = zip(*(self.states[i][name] for name in ("weights", "means", "covariances")), strict=True)
        return np.array([np.log(w) + multivariate_normal(m, c).logpdf(self.points) for w, m, c in parts])


def test_an_ordinary_step_is_told_in_its_real_numbers():
    run = Run(three_clusters(), seed=2)
    old, new, story = run.log_products(1), run.log_products(2), run.story(2)
    gain, now = map(float, re.search(r"rose by (\S+) to (\S+)\.( |$)", story["text"]).groups()[:2])
    assert now == pytest.approx(logsumexp(new, axis=0).sum(), abs=1e-3)
    assert gain == pytest.approx(now - logsumexp(old, axis=0).sum(), rel=1e-2)
    moves = np.linalg.norm(np.subtract(run.states[2]["means"], run.states[1]["means"]), axis=1)
    assert f"Mean #{moves.argmax() + 1} moved furthest, by {moves.max():#.3g}." in story["text"]
    assert story["highlighted"] == np.flatnonzero(old.argmax(axis=0) != new.argmax(axis=0)).tolist() != []
    assert story["contested"] == np.diff(np.sort(new, axis=0)[-2:], axis=0).argmin()
    assert story["cures"] == []


def test_a_collapse_is_foreseen_to_the_iteration_and_then_called_a_singularity():
    run = Run(STRAY, BY_THE_STRAY)
    before, end = run.story(-2), run.story(-1)
    assert "will collapse onto one point, row 61, in the next iteration" in before["text"]
    assert "Component #3 collapsed onto one point, row 61." in end["text"]
    assert "goes to infinity" in end["text"]
    assert "singularity of the likelihood: not a local optimum" in end["text"]
    assert before["highlighted"] == end["highlighted"] == [60]


def test_every_cure_runs_and_a_floor_or_ridge_is_not_passed_off_as_a_sound_fit():
    cures = Run(STRAY, BY_THE_STRAY).story(-1)["cures"]
    runs = {cure["label"]: Run(STRAY, cure.get("start", BY_THE_STRAY), **cure["settings"]) for cure in cures}
    assert {"Floor", "Ridge", "Prior", "Reseed", "Tied shapes", "Lower k"} <= runs.keys()
    for remedy in ("Floor", "Ridge"):
        story = runs[remedy].story(-1)
        assert story["title"] == f"Held up by the {remedy.lower()}"
        assert "still degenerate" in story["text"]
        assert np.linalg.eigvalsh(runs[remedy].states[-1]["covariances"][2])[0] ** 0.5 > 0.003
    assert runs["Lower k"].story(-1)["title"] == "Converged"
    reseeded = runs["Reseed"]
    when = next(i for i, state in enumerate(reseeded.states) if state["events"])
    assert "#3 had collapsed onto one point, row 61, so it was reseeded" in reseeded.story(when)["text"]


def test_a_line_and_an_empty_component_are_told_apart_from_a_point():
    points = np.vstack([three_clusters()[:60], [[0.45, 0.9], [0.55, 0.92]]])
    flat = Run(points, BY_THE_STRAY).story(-1)
    assert "#3 collapsed onto a line through 2 points (rows 61 and 62)" in flat["text"]
    empty = Run(points, BY_THE_STRAY | {"means": [[0.3, 0.3], [0.7, 0.3], [9, 9]]}).story(-1)
    assert "#3 is empty" in empty["text"]
    assert "infinity" not in empty["text"]
    assert "Floor" not in [cure["label"] for cure in empty["cures"]]


def test_a_fall_is_put_down_to_the_ridge_or_to_the_users_code():
    best = Run(three_clusters(), None, start_spread=0.2, seed=2).states[-1]
    run = Run(three_clusters(), {name: best[name] for name in BY_THE_STRAY}, remedy="ridge", strength=0.002)
    assert run.states[1]["objective"] < run.states[0]["objective"]
    assert re.search("fell by .* The ridge is added after", run.story(1)["text"])
    shares = np.concatenate([softmax(run.log_products(i), axis=0) for i in (1, 0)])
    own = run.story(1, buffers={"reported": shares}, reported_iterations=[1, 0])
    assert "An exact step of EM never does that" in own["text"]
    assert own["cures"] == []


def test_the_account_of_the_users_code_rings_the_rows_that_their_e_step_moved():
    run = Run(three_clusters(), seed=2)
    before, after = np.zeros(90, int), np.isin(np.arange(90), [4, 70]).astype(int)
    reported = np.concatenate([np.eye(3)[labels].T for labels in (after, before)])
    story = run.story(2, buffers={"reported": reported}, reported_iterations=[2, 1])
    assert (story["highlighted"], story["contested"]) == ([4, 70], run.story(2)["contested"])


def test_half_steps_new_points_and_the_limit_each_get_their_own_account():
    run = Run(three_clusters(), seed=2, max_iter=3)
    assert "moved furthest" not in run.story(2, half="E")["text"]
    assert run.story(2, half="E")["highlighted"] == run.story(2)["highlighted"]
    assert run.story(2, half="M")["highlighted"] == []
    assert "assignments are the latent variables" in run.story(0)["text"]
    assert re.search("was 12.500 and is .* cannot be compared", run.story(0, iteration=7, before=12.5)["text"])
    assert "limit of 3 iterations" in run.story(-1)["text"]
    assert [cure["label"] for cure in run.story(-1)["cures"]] == ["More iterations"]


def test_components_that_coincide_are_not_passed_off_as_a_good_fit():
    run = Run(three_clusters(), {"means": [[0.35, 0.38], [0.6, 0.5], [0.6, 0.5]]})
    assert run.story(-1)["title"] == "Two components coincide"
    assert run.verdict() == ("partial", "No collapse, but #2 and #3 have become one.", "")


@pytest.mark.parametrize(
    ("settings", "tone", "words"),
    [
        ({}, "bad", "Not cured. After .* iterations, #3 collapsed onto one point."),
        ({"remedy": "floor"}, "partial", "Still degenerate. .* #3 sits on one point, held up by the floor."),
        ({"remedy": "prior"}, "partial", "No collapse, but #3 holds only 1.0 points' worth: hardly a cluster."),
        ({"covariance": "tied"}, "partial", "No collapse, but #3 holds only 1.0 points' worth"),
        ({"max_iter": 1}, "partial", "No collapse so far. The run had not converged after 1 iteration."),
        ({"algorithm": "kmeans"}, "good", "Cured."),
    ],
)
def test_a_run_is_called_cured_only_if_no_component_is_left_with_the_stray_point_alone(settings, tone, words):
    verdict = Run(STRAY, BY_THE_STRAY, **settings).verdict()
    assert verdict[0] == tone
    assert re.match(words, verdict[1])


def test_the_notes_leave_out_only_what_the_account_tells_in_full():
    story = Run(STRAY, BY_THE_STRAY, standardize=True).story(-1)
    assert story["notes"] == [str(Message(COLUMNS_STANDARDISED))]


def test_a_swap_names_and_lights_both_rows():
    run = Run(three_clusters(), {"medoids": [0, 1, 2]}, algorithm="kmedoids", metric="manhattan")
    [j] = np.flatnonzero(np.not_equal(run.states[1]["medoids"], [0, 1, 2]))
    into = run.states[1]["medoids"][j]
    assert f"Medoid #{j + 1} was swapped from row {j + 1} to row {into + 1}." in run.story(1)["text"]
    assert run.story(1)["highlighted"] == [j, into]
    distances = np.abs(run.points[run.states[1]["medoids"]] - run.points[40]).sum(axis=1)
    assert np.exp(run.point(1, 40)["cells"]).ravel() == pytest.approx(distances)


@pytest.mark.parametrize("spread", [0.2, 0.002])
def test_bayes_rule_agrees_with_scipy_also_where_every_density_underflows(spread):
    run = Run(STRAY, {"means": BY_THE_STRAY["means"]}, start_spread=spread)
    products, working = run.log_products(0)[:, 60], run.point(0, 60)
    expected = [[np.log(1 / 3)] * 3, products + np.log(3), products, products - logsumexp(products)]
    assert pytest.approx(np.array(expected)) == np.c_[working["cells"], working["shares"]].T
    assert working["total"] == pytest.approx(logsumexp(products))
    assert ("0/0" in text_of(working["remark"])) == (np.exp(products).sum() == 0) == (spread < 0.1)


def test_the_smallest_deviation_survives_a_column_in_huge_units():
    covariances = np.array([[[1e24, 0.6e9], [0.6e9, 1e-6]], [[1.0, 1.0], [1.0, 1.0]]])
    state = {"means": [[0, 0], [0, 0]], "covariances": covariances.tolist()}
    request = json.dumps({"op": "explain.widths", "settings": {"k": 2}, "d": 2, "states": [state]})
    found = handle(request, {})[1]["widths"]
    assert found == pytest.approx([1e-3 * (1 - 0.6**2) ** 0.5, 0])


MODELS = [{"algorithm": "kmeans"}, {"algorithm": "kmedoids"}] + [
    {"algorithm": algorithm, "remedy": remedy, "covariance": covariance, "start_spread": 0.03}
    for algorithm, (remedy, covariance) in product(
        ("em", "hard-em"),
        [("none", "full"), ("floor", "diag"), ("ridge", "spherical"), ("prior", "tied"), ("reseed", "full")],
    )
]


@pytest.mark.parametrize(("columns", "k"), [(1, 4), (2, 1), (4, 5)])
def test_every_model_has_an_account_of_its_first_and_last_iterations(columns, k):
    for seed, model in enumerate(MODELS):
        run = Run(three_clusters(columns).round(2), k=k, seed=seed, max_iter=30, **model)
        for i, half in product((0, 1, -2, -1), (None, "E", "M")):
            story = run.story(i, half=half)
            assert all(line.endswith(".") for line in story["lines"]), story
            assert not re.search(r"\b(nan|inf|None)\b", story["text"]), story
            assert story["tone"] == "bad" or not run.states[i]["degenerate"], story
        assert sum(np.exp(share) for share in run.point(-1, 5)["shares"] if share is not None) == pytest.approx(1)
