"""The page's Python uses the SIMD kernel, and NumPy where it cannot. tests/core/test_kernels.py checks its sums."""

import json

from numpy.testing import assert_allclose

WITH_AND_WITHOUT = """
import json
import numpy as np
import em_core
from em_core.runs.preparation import prepare
from em_core.runs.beginning import algorithm_for, first_state
from em_core.settings.checked import make_settings
from em_core import simd

points = np.sin(np.arange(402.0) ** 2).reshape(-1, 2) + np.arange(201)[:, None] % 3

def run(name):
    settings = make_settings(3, algorithm=name, start="points")
    algorithm = algorithm_for(prepare(points, settings), settings)
    return {
        "kernel": type(getattr(algorithm, "kernel", None)).__name__,
        "colours": algorithm.responsibility_bytes(first_state(algorithm).fit).tolist(),
        "means": em_core.fit(points, 3, algorithm=name, start="points", max_iter=5).means.tolist(),
    }

# To a browser without SIMD, the byte that begins each vector instruction means as little as 0xff does to any.
from pathlib import Path
unknown = Path(simd.MODULE).with_name("unknown.wasm")
unknown.write_bytes(Path(simd.MODULE).read_bytes().replace(b"\\xfd\\xf2\\x01", b"\\xff\\xf2\\x01"))
found = []
for simd.MODULE in (unknown, simd.MODULE):
    simd.library.cache_clear()
    found.append([run("em"), run("kmeans")])
print(json.dumps(found))
"""


def test_a_browser_that_cannot_compile_the_kernel_gets_the_same_fits_from_numpy(in_bundle):
    done = in_bundle(WITH_AND_WITHOUT)
    without, with_simd = json.loads(done.stdout)
    assert (without[0]["kernel"], with_simd[0]["kernel"]) == ("TwoColumnKernel", "SimdGaussianKernel")
    assert done.stderr.count("fetched") == done.stderr.count("fetched on demand: more_")
    for plain, quick in zip(without, with_simd, strict=True):
        assert_allclose(quick["means"], plain["means"], rtol=1e-10)
        assert quick["colours"] == plain["colours"]


# Each is a browser that takes one vector instruction for another. The module still compiles.
MISTAKES = {
    "adds where it should subtract": ("fdf101", "fdf001"),
    "multiplies where it should divide": ("fdf301", "fdf201"),
    "takes the larger for the smaller": ("fdf601", "fdf701"),
    "shifts the wrong way": ("fdcb01", "fdcd01"),
    "takes unequal for equal": ("fd47", "fd48"),
}

MISCOMPILED = """
import ctypes, json, sys
from pathlib import Path
import numpy as np
import em_core
from em_core import simd

points = np.sin(np.arange(402.0) ** 2).reshape(-1, 2) + np.arange(201)[:, None] % 3

def fits(library):
    simd.library = library
    found = []
    for settings in ({}, {"algorithm": "hard-em"}, {"algorithm": "kmeans"}):
        try:
            found.append(em_core.fit(points, 3, start="points", max_iter=3, **settings).means.round(8).tolist())
        except (ArithmeticError, np.linalg.LinAlgError):
            found.append(None)
    return found

checked, right = simd.library, Path(simd.MODULE)
report = {"numpy": fits(lambda: None)}
for name, (meant, taken) in json.loads(sys.argv[1]).items():
    simd.MODULE = right.with_name(f"{meant}.wasm")
    simd.MODULE.write_bytes(right.read_bytes().replace(bytes.fromhex(meant), bytes.fromhex(taken)))
    unchecked = ctypes.CDLL(str(simd.MODULE))
    checked.cache_clear()
    report[name] = {"unchecked": fits(lambda: unchecked), "checked": fits(checked)}
print(json.dumps(report))
"""


def test_a_kernel_that_compiles_and_gives_wrong_numbers_is_not_used(in_bundle):
    report = json.loads(in_bundle(MISCOMPILED, json.dumps(MISTAKES)).stdout)
    for mistake in MISTAKES:
        assert report[mistake]["unchecked"] != report["numpy"], mistake
        assert report[mistake]["checked"] == report["numpy"], mistake
