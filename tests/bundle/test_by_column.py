"""The page declares a family for each column without Python. It must declare what Python then sends."""

import json
import subprocess

import pytest

import em_core
from bundling.scripts import write_generated
from bundling.tools import ROOT, node
from tests.bridge.mixed_table import COLUMNS, FAMILY, LEVELS, line_for, mixed_points

READ = """
import { readFileSync } from "node:fs";
import { familyOf, startOf } from "./web/state/families.js";
import { readScene } from "./web/state/scene.js";
const { settings, start } = readScene(JSON.parse(readFileSync(0)));
console.log(JSON.stringify([Object.keys(familyOf(settings).parameters), startOf(start), settings.family]));
"""
OTHER = FAMILY | {"smokes": "categorical", "visits": "negative-binomial", "claims": "1 or negative-binomial"}


@pytest.mark.parametrize(("family", "places"), [(FAMILY, range(8)), (OTHER, range(8)), ("categorical", [1, 5])])
def test_a_run_is_the_librarys_and_a_scene_holds_its_start(family, places):
    settings = {"k": 2, "family": family, "start": "kmeans", "covariance": "diag", "remedy": "floor", "max_iter": 5}
    reply = line_for(places).ask("run.advance", settings, steps=5, ms=1e6, compact=True)
    points, levels, columns = mixed_points()[:, places], [LEVELS[at] for at in places], [COLUMNS[at] for at in places]
    table = em_core.Coded(points, levels, columns)
    fitted = em_core.fit(table, **(settings | {"start": reply["start"]}))
    assert reply["states"][-1]["log_likelihood"] == pytest.approx(fitted.log_likelihood, rel=1e-12)

    write_generated()
    scene = {"version": 3, "points": points.tolist(), "columns": columns, "levels": levels}
    scene["settings"] = settings | {"start": reply["start"]}
    command = [node(), "--input-type=module", "-e", READ]
    names, start, kept = json.loads(subprocess.check_output(command, cwd=ROOT, input=json.dumps(scene), text=True))
    assert ["weights", *names] == list(reply["start"])
    assert (start, kept) == (reply["start"], family)
