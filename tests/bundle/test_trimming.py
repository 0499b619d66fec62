"""What is left out of the first load is fetched on demand, and ordinary work needs none of the large parts."""

import re

from bundling.scripts import write_generated
from bundling.stages import build_lock

FIRST_STEPS = """
import json, sys
import numpy as np
from em_core.lab.bridge import handle

with open("web/generated/presets.json") as file:
    scenes = [it["scene"] for it in json.load(file) if "scene" in it]
for name in ("collapse-point", "collapse-line", "faithful", "outlier", "unequal-sizes", "unscaled", "one-column"):
    with open(f"web/generated/presets/{name}.json") as file:
        scenes.append(json.load(file))
for slot, scene in enumerate(scenes):
    points = np.array(scene["points"], float)
    frame = {"viewport": {"box": [0, 1, 0, 1], "width": 80, "height": 60}, "always": True}
    request = {"op": "run.advance", "slot": slot, "table": {"id": slot, "columns": ["x", "y"][: points.shape[1]]}}
    request |= {"start": scene["settings"].pop("start"), "settings": scene["settings"], "steps": 1, "frame": frame}
    reply, _ = handle(json.dumps(request | {"ms": 1e6, "compact": True}), {"points": memoryview(points.ravel())})
    assert json.loads(reply)["summary"]["iterations"] == 1, reply
"""

ORDINARY_WORK = """
import deferred_imports, importlib, sys
import numpy as np
import em_core

for name in deferred_imports.index("core"):
    importlib.import_module(name)
assert all(hasattr(np, name) for name in ("histogram", "nanmean", "pad", "polyfit", "emath", "loadtxt"))
assert {"median", "zeros", "linalg"} <= set(np.__all__) & set(dir(np))
points = np.sin(np.arange(120.0) ** 2).reshape(60, 2)
for algorithm in ("em", "hard-em", "kmeans", "kmedoids"):
    result = em_core.fit(points, 2, algorithm=algorithm, restarts=2)
    str(result), result.to_dict(), em_core.silhouette(points, result.labels)
for remedy in ("none", "ridge", "prior", "reseed"):
    em_core.fit(points, 2, remedy=remedy, start="random", max_iter=5)
print("[fitted]", file=sys.stderr)

from em_core.io.reading import read_table
for encoding in ("utf-8-sig", "utf-16", "cp1252"):
    table = read_table("Größe;Maß;Tag\\n1,5;2;2024-01-31\\n3;4,5;2024-02-01\\n".encode(encoding), "table.csv")
    assert table.select().points.tolist() == [[1.5, 2], [3, 4.5]]
"""

EVERY_MODULE = """
import importlib.util, deferred_imports, sys
assert "asyncio.events" not in sys.modules
import asyncio.queues, decimal, sqlite3, xml.dom.minidom, numpy.fft, numpy.polynomial, numpy.testing
import numpy as np

assert asyncio.Queue(3).maxsize == 3
assert asyncio.Queue(3).maxsize == 3
assert np.fft.fft([1, 1]).tolist() == [2, 0]
assert 0 <= np.random.default_rng(0).random() < 1
assert "é".encode("cp850") == b"\\x82"
finder = sys.meta_path[-1]
assert len(deferred_imports.index("libraries")) > 500
assert [name for name in deferred_imports.index("libraries") if not finder.find_spec(name)] == []
assert importlib.util.find_spec("no_such_module") is None
"""


def test_the_first_step_of_each_gaussian_example_fetches_nothing(in_bundle):
    with build_lock():
        write_generated()
    assert "fetched" not in in_bundle(FIRST_STEPS).stderr


def test_fitting_fetches_no_whole_library_and_reading_tables_only_the_small_extras(in_bundle):
    events = re.findall(r"^\[(.+)\]$", in_bundle(ORDINARY_WORK).stderr, re.MULTILINE)
    assert sorted(events[:2]) == ["fetched on demand: more_core", "fetched on demand: more_libraries"]
    assert events[2:] == ["fitted", "fetched on demand: extras"]


def test_every_module_that_was_left_out_is_found_on_demand(in_bundle):
    fetched = re.findall(r"on demand: (\w+)", in_bundle(EVERY_MODULE).stderr)
    assert len(fetched) == len(set(fetched))
    assert {"stdlib", "numpy"} <= set(fetched)
