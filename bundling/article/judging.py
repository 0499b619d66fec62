"""What the second article quotes in its last parts: the test of k, and the profiles of the clusters."""

import numpy as np

import em_core
from bundling.article.drawing import number
from bundling.article.examples import fit, points_of, scenes
from bundling.article.measurements import Measurements


def ratio_test(found: Measurements) -> None:
    one, two, three = (fit("one-column", k=k, start="auto", seed=0).objective for k in (1, 2, 3))
    found.quote(ratio_second=number(2 * (two - one)), ratio_third=number(2 * (three - two)))
    found.claim("The model has two components", scenes()["one-column"]["settings"]["k"] == 2)


def profiles(found: Measurements) -> None:
    result = fit("faithful", columns=scenes()["faithful"]["columns"])
    medians = {(row["cluster"], row["column"]): row["median"] for row in em_core.profile(result).to_dict()["rows"]}
    short, long = (result.means[:, 0].argsort() + 1).tolist()
    length = scenes()["faithful"]["columns"][0]
    found.quote(
        profile_rows=len(points_of("faithful")),
        profile_short=int(np.sum(result.labels == short - 1)),
        profile_short_length=number(medians[short, length], 2),
        profile_long_length=number(medians[long, length], 2),
        profile_entropy=number(result.entropy or 0.0, 3),
    )
    found.claim("hardly a row is in doubt", (result.predict_proba().max(axis=1) < 0.9).mean() < 0.02)
