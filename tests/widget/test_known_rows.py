"""A lab takes known labels and pins, hands them to the page as a scene has them, and gives them back."""

import pandas as pd

from em_core.widget import Lab

FRAME = pd.DataFrame({"x": [0, 1, 2, 8, 9, 10.5], "kind": ["low", None, None, None, "high", "low"]})


def test_labels_and_pins_reach_the_page_and_the_result():
    lab = Lab(FRAME, 2, known="kind", pins={"means": [[9]]})
    settings = lab._document.for_page(None)["settings"]
    assert settings["known"] == {"rows": [[4], [0, 5]], "names": ["high", "low"]}
    assert settings["pins"] == {"means": [[9]]}
    lab.settings["tol"] = 0
    lab.step(3)
    assert lab.known == ["low", None, None, None, "high", "low"]
    assert (lab.result.labels[5], lab.result.means[0, 0]) == (1, 9)
    lab.points = [[1], [2], [5]]
    assert lab.known == [None] * 3
