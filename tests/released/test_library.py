"""From an explicit start, the library gives the numbers that its first release gave.

Sentences, counts of iterations, random starts and the default search may change, so none of them is held here.
"""

import json
from pathlib import Path
from random import Random

import numpy as np
import pytest

import em_core

FROZEN = Path(__file__).parents[1] / "frozen" / "library.jsonl"
CASES = [json.loads(line) for line in FROZEN.read_text("utf-8").splitlines()]
EXACT = ("status", "n", "n_parameters", "medoids", "degenerate", "labels")
OBJECTIVES = ("objective", "first_objectives")


def clusters(seed, d, *sizes):
    rng = Random(seed)
    centres = [[rng.uniform(-6, 6) for _ in range(d)] for _ in sizes]
    rows = [[rng.gauss(at, 1) for at in centre] for centre, n in zip(centres, sizes, strict=True) for _ in range(n)]
    return np.array(rows) @ (np.eye(d) + 0.4 * np.eye(d, k=1))


TABLES = {
    "plain": clusters(1, 2, 30, 25, 20),
    "stray": np.vstack([clusters(2, 2, 25, 25), [[14, 9]] * 3, [[-90, 40]]]) + 1e6,
    "line": clusters(3, 1, 30, 20),
    "wide": clusters(4, 6, 40, 30) * [1, 10, 100, 1, 1, 0.01],
}


def summarize(result, points):
    """Add to the result's fields the short forms in which the file holds the larger ones."""
    fields = json.loads(json.dumps(result.to_dict()))
    return fields | {
        "labels": "".join(map(str, fields["labels"])),
        "mean_offsets": (fields["means"] - points[0]).sum(axis=1).tolist(),
        "covariance_norms": np.linalg.norm(fields["covariances"], axis=(1, 2)).tolist(),
        "first_objectives": [entry["objective"] for entry in fields["history"][:3]],
    }


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_a_fit_from_an_explicit_start_gives_what_it_gave(case):
    points, released = TABLES[case["table"]], case["gives"]
    found = summarize(em_core.fit(points, case["k"], **case["settings"]), points)
    for key, value in released.items():
        if key in EXACT:
            assert found[key] == value, key
            continue
        # A run that converges may stop at another point that is as near to the optimum.
        tolerance = 1e-3 if released["status"] == "converged" and key not in OBJECTIVES else 1e-6
        assert found[key] == pytest.approx(value, rel=tolerance, abs=tolerance / 10), key
