"""The families that the Open dialog proposes."""

import numpy as np
import pandas as pd

from tests.bridge.files import SentFile

RNG = np.random.default_rng(0)
N = 300
TABLE = pd.DataFrame(
    {
        "who": [f"p{row}" for row in range(N)],
        "street": [f"street {it}" for it in RNG.integers(0, 150, N)],
        "country": "Chile",
        "length": 180 + RNG.exponential(12, N).round(1),
        "income": RNG.lognormal(10, 0.8, N).round(2),
        "children": RNG.poisson(1, N),
        "debt": (RNG.lognormal(5, 1, N) * (RNG.random(N) < 0.3)).round(2),
        "plan": RNG.choice(["basic", "full"], N),
        "home": RNG.choice(["owns", "rents"], N),
    }
)


def columns_of(frame):
    return {it["name"]: it for it in SentFile(frame.to_csv(index=False)).read()["table"]["columns"]}


def test_a_mixed_table_begins_with_a_family_for_each_column_and_says_why_some_are_left_out():
    columns = columns_of(TABLE)
    assert {name: it["family"] for name, it in columns.items() if it["used"]} == {
        "length": "gaussian",
        "income": "log-normal",
        "children": "negative-binomial",
        "debt": "0 or log-normal",
        "plan": "categorical",
        "home": "categorical",
    }
    assert "identifiers" in columns["who"]["reason"]
    assert f"{TABLE['street'].nunique()} levels" in columns["street"]["reason"]
    assert "same value" in columns["country"]["reason"]
    assert {"poisson", "categorical"} <= set(columns["children"]["choices"]) - set(columns["income"]["choices"])


def test_numbers_with_one_column_of_text_begin_as_gaussians_and_the_proposals_are_only_offered():
    columns = columns_of(TABLE[["length", "income", "plan", "country"]])
    assert [it["used"] for it in columns.values()] == [True, True, False, False]
    assert (columns["income"]["family"], columns["income"]["proposed"]) == ("gaussian", "log-normal")


def test_a_lone_column_of_text_is_fitted_when_there_is_nothing_else():
    assert [it["used"] for it in columns_of(TABLE[["who", "plan"]]).values()] == [False, True]
