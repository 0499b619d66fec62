"""Models of every kind with small data, and a page that can put any op to them."""

import json
from itertools import count

import numpy as np

from em_core.families import FAMILIES
from em_core.lab.bridge import op_module
from em_core.lab.call import Call, encode
from em_core.settings.checked import check_family
from tests import toy_families

TOYS = [
    toy_families.Logistic,
    toy_families.BellWithFormulas,
    toy_families.Waiting,
    toy_families.Coin,
    toy_families.Drift,
]
STRUCTURES = ["EII", "VEI", "EVE", "VEV"]
VIEWPORT = {"box": [-4, 14, -4, 14], "width": 60, "height": 60}
GROUPS = np.repeat([0, 1], [22, 18])
LEVELS = ["cat", "dog", "fish"]
_numbers = count(70_000)


def rows_for(family, gaps=False):
    """Two groups of values that the family can have made."""
    rng, side = np.random.default_rng(5), GROUPS[:, None]
    if family.discrete:
        rows = rng.binomial(10, 0.25 + side * [0.45, 0.35]).astype(float)
    else:
        rows = rng.gamma(6, 0.3 + side * [0.9, 0.7])
    if gaps:
        rows[[3, 17, 30], [0, 1, 1]] = np.nan
    return rows


def table_for(families, gaps):
    """Give rows and levels for a family that is made for its table."""
    rows, counts = rows_for(FAMILIES["gamma"], gaps), rows_for(FAMILIES["poisson"], gaps)
    each = [families] * 2 if isinstance(families, str) else list(families.values())
    for column, name in enumerate(each):
        cells = {"categorical": counts // 4, "poisson": counts, "0 or gamma": rows * (counts % 2)}
        rows[:, column] = cells.get(name, rows)[:, column]
    return rows, [LEVELS if name == "categorical" else None for name in each]


def models():
    """Yield a name and the settings of each model: plain, and with the prior and any gaps that it can keep."""
    plain = {name: {"family": name} for name in FAMILIES}
    plain["networks"] |= {"hidden_units": 1}  # Larger ones overfit so few rows.
    plain["trials by row"] = {"family": "binomial", "trials": "b"}
    plain |= {toy.__name__: {"family": check_family(toy)} for toy in TOYS}
    plain |= {code: {"covariance": code} for code in STRUCTURES}
    for name, settings in plain.items():
        yield name, settings
        if name == "Drift":  # Its columns share a parameter, so it cannot leave a cell out.
            yield f"{name}, prior", settings | {"remedy": "prior"}
        else:
            yield f"{name}, prior, gaps", settings | {"remedy": "prior", "missing": "keep"}


MODELS = dict(models())
# Row 3 is of the first group, so its label is wrong.
MODELS["known labels"] = {"row_labels": {0: 0, 1: 0, 3: 1, 30: 1, 31: 1}}
MODELS["hurdle, prior, gaps"] = {"family": {"a": "poisson", "b": "0 or gamma"}, "remedy": "prior", "missing": "keep"}
MODELS["chain"] = {"model": "hmm"}
MODELS["chain, Student-t, prior, gaps"] = {"model": "hmm", "family": "student-t", "remedy": "prior", "missing": "keep"}
MODELS["chain of symbols"] = {"model": "hmm", "family": "categorical"}
MODELS["chain, Viterbi, known"] = {
    "model": "hmm",
    "family": "poisson",
    "algorithm": "hard-em",
    "row_labels": {0: 0, 30: 1},
}
MODELS["pins"] = {"pins": {"means": [[2, 2]], "weights": [0.5]}}


class Page:
    """It skips the JSON of a request, so that the settings can hold a family that has no name in the table."""

    def __init__(self, model, points=None, start=None, levels=None, columns=None):
        self.settings = {"k": 2, "start": "kmeans", "trials": 10, "max_iter": 4, "tol": 0, **model}
        labels = self.settings.pop("row_labels", None)
        self.has_labels = labels is not None
        self.family = check_family(self.settings.get("family", "gaussian"))
        self.levels, is_made_up = levels, points is None
        if self.family.needs_table and points is None:
            points, self.levels = table_for(model["family"], "missing" in model)
        self.points = rows_for(self.family, model.get("missing") == "keep") if points is None else points
        if "model" in model and is_made_up:  # With only one change of state, a resampled path would often have none.
            self.points = self.points[np.argsort(np.r_[0:22, 0:18] // 3, kind="stable")]
        if self.settings["trials"] == "b" and points is None:
            self.points[:, 1] += np.nan_to_num(self.points[:, 0])
        self.columns = columns or ["a", "b", "c"][: self.points.shape[1]]
        self.number = next(_numbers)
        self.session = {"slot": self.number, "table": {"id": 1, "columns": self.columns}, "settings": self.settings}
        if self.levels and any(self.levels):
            self.session["table"]["levels"] = self.levels
        rows = {"points": memoryview(self.points.tobytes())}
        if labels:
            rows["row_labels"] = memoryview(
                np.int32([labels.get(row, -1) for row in range(len(self.points))]).tobytes()
            )
        run = self.ask("run.advance", **rows, start=start, steps=2000)
        self.start, self.history = run["start"], [run["begun"], *run["states"]]
        if self.levels:
            self.family = Call(self.session).settings.family

    def ask(self, op, **args):
        """The reply, with its arrays. It must be strict JSON."""
        module, name = op.split(".")
        function = getattr(op_module(module), name)
        text, arrays = encode(function(Call({**self.session, "ms": 1e6, **args})))
        return json.loads(text) | arrays

    def step(self, at=1, axis=""):
        around = {"earlier": self.history[at - 1], "state": self.history[at], "after": None}
        return self.ask("why.step", axis=axis, plotted=[0, 1], **around)["picture"]

    def story(self, at=-1):
        state = self.history[at]
        previous = self.history[at - 1] if state["iteration"] else None
        asked = {"state": state, "previous": previous, "start": self.start, "iteration": state["iteration"]}
        return self.ask("explain.story", **asked)["account"]
