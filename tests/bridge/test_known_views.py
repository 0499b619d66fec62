"""The tabs' arithmetic keeps to known labels and pins."""

import numpy as np
import pytest

from tests.bridge.every_model import MODELS, Page


def test_the_bound_touches_the_log_likelihood_of_labelled_rows():
    page = Page(MODELS["known labels"])
    _, touching, after = page.step()["split"]
    assert touching == pytest.approx([page.history[1]["objective"]] * 2)
    assert touching[0] < after[0] < after[1] == pytest.approx(page.history[2]["objective"])


def test_a_known_row_is_shown_wholly_with_its_component():
    page = Page(MODELS["known labels"])
    assert page.ask("explain.point", state=page.history[1], row=3)["shares"] == [None, 0]
    sheet = page.ask("by_hand.sheet", state=page.history[1])
    logs = next(column for column in sheet["columns"] if column["title"] == "ln sum")
    assert logs["total"] == pytest.approx(page.history[1]["log_likelihood"])


def test_free_weights_are_worked_out_beside_a_pinned_one():
    page = Page({"k": 3, "pins": {"weights": [0.25]}})
    sheet = page.ask("by_hand.sheet", state=page.history[1])
    counts = np.array(sheet["sums"][0]["totals"])
    assert page.history[2]["weights"] == pytest.approx([0.25, *(0.75 * counts[1:] / counts[1:].sum())])
    assert sheet["constants"]["free N"] == pytest.approx(counts[1:].sum())
