"""Every op of the protocol serves every model, or refuses it in words. A new op or family is included by itself."""

from typing import get_type_hints

import numpy as np
import pytest

from bundling.protocol import bridge_operations
from em_core.lab.call import start_of
from em_core.messages import InputError
from tests.bridge.every_model import GROUPS, MODELS, VIEWPORT, Page

LAST = ("tables.release", "session.release")
FIRST = ("tables.receive", "tables.read", "models.save", "selection.fit", "bootstrap.refit")
"""Later ops need what these leave or give."""
OPS = {name: request for name, request, _ in bridge_operations()}
ORDER = [*FIRST, *(name for name in OPS if name not in (*FIRST, *LAST)), *LAST]
SLOW = {"basins.sort", "landscape.relief", "landscape.held", "ratio.observe", "ratio.replicate"}
"""Only the first slices of these are asked for."""


def may_refuse(op, page):
    """The ops that cannot serve some models, and say so."""
    is_chain = "model" in page.settings
    if op.startswith(("landscape.", "basins.")) and ("pins" in page.settings or is_chain):
        return True
    if op in ("ratio.observe", "ratio.replicate"):
        return page.settings.get("algorithm", "em") != "em" or page.has_labels
    is_own = not isinstance(page.settings.get("family", ""), str | dict)
    return {
        "binomial.expected": True,  # It is for one column, and has tests of its own.
        "photo.redraw": True,  # It is for three or five columns, and has tests of its own.
        "exports.script": page.family.name != "gaussian" or page.settings.keys() & {"covariance", "remedy", "model"},
        "passes.both": not is_chain,
        "explain.widths": not page.family.width_name,
        "typed.generate": page.family.made_for_table or (is_own and page.family.name != "BellWithFormulas"),
        # A model file holds no code, so it cannot bring a family that the page lacks.
        "models.read": is_own,
        "models.labelled": is_own,
    }.get(op, False)


def spelled(cell, levels):
    return "" if np.isnan(cell) else levels[int(cell)] if levels else str(cell)


def as_text(values):
    return list(map(as_text, values)) if isinstance(values, list) else str(values)


def fields_for(page):
    """A value for each field of a request, by its name."""
    first, state = page.history[0], page.history[2]
    lines = [",".join(map(spelled, row, page.levels or [None] * len(row))) for row in page.points.tolist()]
    table = "\n".join(["a,b", *lines]).encode()
    typed = {name: as_text(values) for name, values in start_of(state).items()}
    run = {"first": first, "earlier": page.history[1], "previous": page.history[1], "state": state, "after": None}
    run |= {"states": page.history, "start": page.start, "iteration": 2, "steps": 1, "row": 3, "d": 2}
    frame = {"summarize": state, "colour": state, "of_points": True, "viewport": VIEWPORT}
    plane = {"anchor": state, "x": "", "y": "", "axis": "", "ridges": False, "plotted": [0, 1], "held": True}
    file = {"file": page.number, "bytes": memoryview(table), "at": 0, "size": len(table), "name": "rows.csv"}
    file |= {"options": {}, "most_rows": 100, "columns": [0, 1], "truth": None, "weights": None, "take": True}
    file["categories"] = [at for at, own in enumerate(page.levels or []) if own]
    exports = {"job": 1, "source": "rows", "rows_file": "rows.txt", "keep_gaps": "missing" in page.settings}
    studies = {"count": 2, "resamples": 20, "censuses": [[[0, "optimum", -1.0]]], "rows": [0, 3]}
    studies |= {"replicates": 19, "replicate": 1, "gains": [0.5, None]}
    studies["observed"] = {"log_likelihoods": [-9.0, -7.0], "doubts": []}
    truth = {"origins": memoryview(GROUPS.astype(np.int32).tobytes()), "typed": typed, "n": 9, "seed": 0}
    photo = {"assigning": state, "soft": False, "only": None}
    photo |= dict.fromkeys(("pixels", "across", "down"), memoryview(bytes(8)))
    return page.session | run | frame | plane | file | exports | studies | truth | photo


def particular(op, page, replies):
    """Fields whose value depends on the op."""
    if op == "typed.generate":
        trials = {"trials": 10} if "trials" in page.family.option_values() else {}
        trials |= {"hidden_units": page.settings["hidden_units"]} if "hidden_units" in page.settings else {}
        bounds = {"bounds": ["0", "9"]} if page.family.conditional else {}
        return {"family": page.settings.get("family", "gaussian"), "columns": page.columns, **trials, **bounds}
    if op == "explain.widths" and page.family.made_for_table:
        return {"families": list(page.family.column_families), "levels": page.levels}
    if op == "selection.fit":
        return {"settings": page.settings | {"start": "auto", "restarts": 2}, "earlier": None}
    if op == "bootstrap.refit":
        return {"first": 0, "count": 20}
    if op == "bootstrap.summarize":
        refits = replies["bootstrap.refit"]
        buffers = {name: memoryview(refits[name].tobytes()) for name in ("numbers", "stayed")}
        return {**buffers, "unfinished": refits["unfinished"]}
    if op.startswith("basins."):
        grid = {"ends": [], "labels": [-1] * 4, "runs": 0, "work": 0}
        end = {"status": "converged", "x": 0.0, "y": 0.0, "objective": -1.0}
        return {"grid": grid, "piece": 0, "pieces": [{"ends": [end], "labels": [0] * 4, "work": 1}]}
    if op == "selection.winners":
        return {"rows": [replies["selection.fit"]["row"]]}
    if op in ("landscape.held", "landscape.start"):
        if may_refuse(op, page):
            return {"place": [0, 0]}
        plane = {"first": page.history[0], "anchor": page.history[2], "x": "", "y": "", "ridges": False}
        return {"place": page.ask("landscape.path", plotted=[0, 1], states=page.history[:1], **plane)["places"][0]}
    if op.startswith("models.") and op != "models.save":
        return {"model": memoryview(replies["models.save"]["model"].tobytes())}
    return {}


@pytest.mark.parametrize("name", MODELS)
def test_every_op_serves_the_model_or_says_that_it_cannot(name):
    page, replies, failures = Page(MODELS[name]), {}, {}
    fields = fields_for(page)
    for op in ORDER:
        request = {field: fields[field] for field in get_type_hints(OPS[op]) if field in fields}
        request |= particular(op, page, replies)
        assert OPS[op].__required_keys__ <= request.keys(), f"Give the fields of {op} a value in `fields_for`."
        try:
            for _ in range(3 if op in SLOW else 1):
                replies[op] = page.ask(op, **request, ms=0 if op in SLOW else 1e6)
            assert "fault" not in replies[op], replies[op]
        except InputError as error:
            if not may_refuse(op, page):
                failures[op] = str(error)
        except Exception as error:
            failures[op] = repr(error)
    assert not failures, "\n".join(map(str, failures.items()))
