"""`Lab` opens a scene file with no page."""

import json

import numpy as np
import pytest

import em_core
from bundling.stages import ROOT
from em_core.widget import Lab
from tests.widget.page import shown, table_in_page

FROZEN = ROOT / "tests" / "frozen"
NUMBERS = json.loads((FROZEN / "v1-numbers.json").read_text("utf-8"))
POINTS = [[0, 0], [1, 0], [0, 1], [5, 5]]


def test_a_saved_run_opens_at_its_iteration_with_its_numbers():
    lab, expected = Lab(str(FROZEN / "v1-saved.json")), NUMBERS["v1-saved"]
    assert (lab.result.iterations, lab.result.n) == (expected["iterations"], expected["n"])
    assert lab.result.log_likelihood == pytest.approx(expected["log_likelihood"], rel=1e-12)
    np.testing.assert_allclose(lab.result.covariances, expected["covariances"], rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "means"),
    [("v1-minimal", NUMBERS["v1-minimal"]["means"]), ("v2-weighted", [[150.5], [179]]), ("v2-gaps", [[3, 6]])],
)
def test_a_scene_written_by_hand_runs_to_its_known_end(name, means):
    lab = Lab(FROZEN / f"{name}.json")
    lab.step(1000)
    np.testing.assert_allclose(sorted(lab.result.means.tolist()), means, atol=1e-2)


@pytest.mark.parametrize(("name", "objective"), [("v2-variational", -56.779539), ("v2-far-noise", -47.452514)])
def test_a_scene_of_version_2_keeps_its_priors_and_its_noise_box(name, objective):
    lab = Lab(FROZEN / f"{name}.json")
    lab.step(1000)
    assert lab.result.objective == pytest.approx(objective, abs=1e-6)


def test_the_page_is_given_a_scenes_staging_and_truth():
    scene = json.loads((FROZEN / "v1-staged.json").read_text("utf-8"))
    lab = shown(Lab(FROZEN / "v1-staged.json"))
    description, buffers = table_in_page(lab)
    labels = np.frombuffer(buffers["labels"], np.int32).tolist()
    assert {**description["truth"], "labels": labels} == scene["truth"]
    assert lab._scene["staging"] == scene["staging"]


def test_settings_beside_the_path_begin_again_and_leave_the_rest():
    lab = Lab(FROZEN / "v1-saved.json", k=2)
    assert (lab.result.k, lab.result.iterations, lab.settings["remedy"]) == (2, 0, "none")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot be read"),
        ("a,b\n1,2\n", "not a scene"),
        ([1], "not a scene"),
        ({"version": 99}, "version 99"),
        ({"points": [[1, 2], [3]]}, "cannot be opened"),
        ({"columns": 3}, '"columns" must be'),
        ({"settings": {"colour": 0}}, "colour"),
        ({"settings": {"algorithm": "kmeans", "family": "poisson"}}, "family"),
        ({"settings": {"algorithm": ["em"]}}, "algorithm"),
        ({"settings": 3}, '"settings" must be an object'),
        ({"position": {"iteration": -1}}, '"iteration" must be'),
        ({"truth": {"labels": [0]}}, '"labels" must be'),
    ],
)
def test_a_file_that_cannot_be_opened_is_named_with_the_cause(tmp_path, content, words):
    path = tmp_path / "mine.json"
    if isinstance(content, dict):
        content = {"version": 2, "points": POINTS, **content}
    if content is not None:
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(em_core.InputError, match=f"mine.json.*{words}"):
        Lab(path)


@pytest.mark.parametrize(("version", "is_penalised"), [(1, False), (2, False), (3, True)])
def test_counts_in_a_scene_before_version_3_ignore_a_prior_that_was_left_over(tmp_path, version, is_penalised):
    settings = {"k": 2, "family": "poisson", "start": {"rates": [[1], [8]]}}
    scene = {"version": version, "points": [[0], [1], [7], [9]], "settings": settings, "unused": {"remedy": "prior"}}
    (tmp_path / "counts.json").write_text(json.dumps(scene))
    result = Lab(tmp_path / "counts.json").result
    assert (result.objective != result.log_likelihood) == is_penalised
