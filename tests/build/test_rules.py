"""The page reads the library's rules as data, and comes to the same answers."""

import json
import random
import subprocess

import numpy as np

from bundling.scripts import write_generated
from bundling.stages import ROOT, build_lock
from bundling.tools import node
from em_core import fit
from em_core.results.fitted import run_of
from em_core.runs.beginning import algorithm_for
from em_core.settings.applicability import obstacle
from em_core.settings.checked import describe_options


def in_page(module, name, calls):
    with build_lock():
        write_generated()
    script = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ {name} }} from "./web/state/{module}.js";
        console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map((args) => {name}(...args))));"""
    command = [node(), "--input-type=module", "-e", script]
    return json.loads(subprocess.check_output(command, cwd=ROOT, input=json.dumps(calls), text=True))


def test_the_page_and_the_library_agree_on_which_settings_apply():
    options, rng = describe_options()["options"], random.Random(0)
    menus = {name: [it["value"] for it in option["choices"]] for name, option in options.items() if option["choices"]}
    drawn = [{name: rng.choice(values) for name, values in menus.items() if rng.random() < 0.5} for _ in range(150)]
    calls = [(name, settings) for settings in drawn for name in options]
    answers = in_page("settings", "applies", calls)
    assert [call for call, applies in zip(calls, answers, strict=True) if applies == bool(obstacle(*call))] == []


def test_the_page_fades_the_components_that_the_library_no_longer_uses_also_when_weights_are_shares():
    rng = np.random.default_rng(0)
    points, weights = np.r_[rng.normal(0, 1, 57), rng.normal(30, 1, 3)], np.full(60, 0.1)
    settings = {"algorithm": "variational", "concentration": 0.01}
    result = fit(points, 4, sample_weight=weights, start="kmeans", **settings)
    run = run_of(result)
    alive = algorithm_for(run.data, run.settings).alive(run.last.fit).tolist()
    data = {"n": 60, "weights": weights.tolist()}
    shown = {"parameters": {"weights": result.weights.tolist()}, "settings": {"k": 4, **settings}, "data": data}
    (presences,) = in_page("families", "presences", [[shown]])
    assert [it > 0 for it in presences] == alive
    assert 1 < sum(alive) < 4
