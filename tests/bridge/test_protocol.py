"""mypy and tsc check the protocol. These tests cover what they cannot: the dicts that the library makes."""

import pytest

from bundling.protocol import declarations
from em_core.families import FAMILIES
from em_core.lab.protocol import Degeneracy, Event, Snapshot
from tests.bridge.study_line import NARROW, Line, three_clusters


def test_the_snapshots_of_all_algorithms_have_between_them_exactly_the_declared_fields():
    states = []
    others = [{"algorithm": name} for name in ("kmeans", "kmedoids", "variational")]
    others += [{"family": "lines"}, {"model": "hmm"}]
    for model in (*others, {"remedy": "floor", "k": 9}, {"noise": True}):
        reply = Line(three_clusters()).ask("run.advance", NARROW | model, steps=50, ms=1e6)
        states += [reply["begun"], *reply["states"]]
    faults, events = ([item for state in states for item in state[name]] for name in ("degenerate", "events"))
    for kind, found in ((Snapshot, states), (Degeneracy, faults), (Event, events)):
        assert set().union(*found) - FAMILIES["lines"].parameters.keys() == set(kind.__annotations__)
        assert set.intersection(*map(set, found)) == kind.__required_keys__


@pytest.mark.parametrize(
    "line",
    [
        '"run.advance": [AdvanceRequest, Advance];',
        '"load": [LoadRequest, Loaded];',
        "origins?: Int32Array;",
        'kind: "point" | "flat" | "empty";',
        "censuses: Array<Array<[number, string, number]>>;",
        "start_spread?: number;",
        "silhouette: number | null;",
    ],
)
def test_annotations_are_written_in_typescript(line):
    assert line in declarations()
