"""The legal combinations of the named settings, each on data and further settings drawn from its own seed."""

import json
import zlib
from itertools import cycle, pairwise, product

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st

import em_core
from em_core.search import centre_search, mixture_search
from em_core.settings.checked import OPTIONS, applicable

pytestmark = pytest.mark.filterwarnings("error")
NEED_COMMON_UNITS = ("spherical", "EII", "EVE", "VVE", "EEV", "VEV")
FAULTS = ["none", "copies", "outlier", "rounded", "few", "line", "constant", "tiny", "offset", "far apart"]


def choices(name):
    return [choice.value for choice in OPTIONS[name].choices]


def legal_combinations():
    starts = [*choices("start"), "explicit"]
    usual, others = choices("covariance")[:4], choices("covariance")[4:]
    for values in product(["em", "hard-em"], starts, usual, choices("remedy")):
        yield dict(zip(["algorithm", "start", "covariance", "remedy"], values, strict=True))
    # The other ten structures meet every remedy and algorithm, and the starts in turn.
    for start, values in zip(cycle(starts), product(others, choices("remedy"), ["em", "hard-em"])):
        yield dict(zip(["start", "covariance", "remedy", "algorithm"], (start, *values), strict=True))
    for start in starts:
        yield {"algorithm": "kmeans", "start": start}
        yield from ({"algorithm": "kmedoids", "start": start, "metric": metric} for metric in choices("metric"))


EVERY = pytest.mark.parametrize("named", list(legal_combinations()), ids=lambda named: "-".join(named.values()))


@pytest.fixture(autouse=True)
def brief_search(monkeypatch):
    """These properties hold however long the search is."""
    monkeypatch.setattr(mixture_search, "MOST_FIELD", 4)
    monkeypatch.setattr(mixture_search, "PATIENCE", 1)
    monkeypatch.setattr(mixture_search, "BUDGET", 2e6)
    monkeypatch.setattr(centre_search, "BUDGET", 2e5)


def make_points(rng, d, fault):
    points = rng.normal(size=(40, d)) + 4 * rng.normal(size=(3, d))[rng.integers(3, size=40)]
    match fault:
        case "copies":
            points[:12] = points[0]
        case "outlier":
            points[0] = 10 ** rng.uniform(2, 12)
        case "rounded":
            points = points.round() + 0.5
        case "few":
            points = points[: d + 3]
        case "line":
            points[:15] = points[0] + np.outer(rng.normal(size=15), rng.normal(size=d))
        case "constant":
            points[:, 0] = 3.0
        case "tiny":
            points *= 1e-40
        case "offset":
            points += 1e10
        case "far apart":
            points[:20] += 1e8
    return points


def complete(named, points, k, rng):
    """The named settings, with the others drawn."""
    settings = {**named, "seed": int(rng.integers(1000)), "max_iter": 20 if named["start"] == "auto" else 8}
    settings |= {name: bool(rng.random() < 0.25) for name in ("standardize", "fix_weights", "fix_covariances")}
    if rng.random() < 0.4:
        settings["sample_weight"] = np.r_[np.ones(k), rng.choice([0, 0.5, 1, 3], len(points) - k)]
    if named["start"] == "explicit":
        settings["start"] = {"means": points[:k]}
    return applicable(settings)


def condition(entry):
    """How many times rounding is magnified in the thin direction of the flattest component."""
    covariances = np.array(entry.get("covariances", [[[1.0]]]))
    deviations = np.sqrt(covariances.diagonal(0, 1, 2))
    return np.linalg.cond(covariances / deviations[:, None] / deviations[..., None]).max()


def assert_finite_and_monotone(points, k, settings):
    result = em_core.fit(points, k, **settings)
    report = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert sum(report["weights"]) == pytest.approx(1)
    assert len(report["labels"]) == len(points) and set(report["labels"]) <= set(range(k))
    assert np.allclose(result.predict_proba(points).sum(axis=1), 1)
    assert result.degenerate or result.status != "collapsed"
    assert result.notes or not result.degenerate
    assert str(result)
    sign = 1 if "em" in settings["algorithm"] else -1
    for before, after in pairwise(report["history"]):
        size = abs(before["objective"]) + result.n * (sign > 0)
        slack = 1e-9 + 1e-15 * max(condition(before), condition(after))
        if sign * (after["objective"] - before["objective"]) < -slack * size:
            assert settings.get("remedy") == "ridge" or after["reseeds"] > before["reseeds"]
            assert after["status"] != "converged"
    return result


@EVERY
def test_output_is_finite_monotone_and_the_same_in_other_units(named):
    rng = np.random.default_rng(zlib.crc32(str(named).encode()))
    d, k = int(rng.integers(2 if "metric" in named else 1, 5)), int(rng.integers(2, 4))
    points = make_points(rng, d, "none")
    settings = complete(named, points, k, rng)
    plain = assert_finite_and_monotone(points, k, settings)

    # A ridge is in the data's units by definition, so it is given the same change, which must be one for all columns.
    by_column = settings["standardize"] or named.get("covariance", "spherical") not in NEED_COMMON_UNITS
    scale = 10 ** rng.uniform(-6, 6, d if by_column and named.get("remedy") != "ridge" else 1)
    shift = 1e4 * scale * (named.get("metric") != "cosine")
    if named.get("remedy") == "ridge":
        settings["strength"] = 1e-6 * scale[0] ** 2
    if named["start"] == "explicit":
        settings["start"] = {"means": points[:k] * scale + shift}
    moved = em_core.fit(points * scale + shift, k, **settings)
    assert em_core.adjusted_rand_index(plain.labels, moved.labels) == 1
    assert len(plain.degenerate) == len(moved.degenerate)


@hypothesis.settings(max_examples=400, derandomize=True, database=None, deadline=None)
@hypothesis.given(
    named=st.sampled_from(list(legal_combinations())),
    fault=st.sampled_from(FAULTS),
    d=st.integers(1, 4),
    k=st.integers(1, 4),
    seed=st.integers(0, 2**32),
)
def test_awkward_data_give_finite_monotone_output_or_a_refusal_that_names_the_cause(named, fault, d, k, seed):
    rng = np.random.default_rng(seed)
    points = make_points(rng, d, fault)
    try:
        assert_finite_and_monotone(points, k, complete(named, points, k, rng))
    except em_core.InputError as error:
        causes = ["distinct row", "same value", "cannot fix", "rows are the same", "only one row", "no direction"]
        assert fault in ("few", "constant", "rounded") and any(cause in str(error) for cause in causes)


JUNK = st.one_of(
    st.floats(),
    st.integers(max_value=-1),
    st.text(max_size=4),
    st.lists(st.floats() | st.lists(st.floats(), max_size=3), max_size=3),
    st.dictionaries(st.sampled_from(["means", "weights", "medoids", "covariances"]), st.lists(st.floats(), max_size=2)),
    st.just(object()),
)


@hypothesis.settings(max_examples=300, derandomize=True, database=None, deadline=None)
@hypothesis.given(name=st.sampled_from(list(OPTIONS)), value=JUNK)
def test_any_value_of_a_setting_works_or_is_refused_by_name(name, value):
    hypothesis.assume(name not in ("restarts", "max_iter") or not isinstance(value, float) or not value > 20)
    points = make_points(np.random.default_rng(0), 2, "none")
    try:
        result = em_core.fit(points, **{"k": 2, "start": "random", "max_iter": 2, name: value})
    except em_core.InputError as error:
        assert name in str(error) and str(error).endswith(".")
    else:
        json.dumps(result.to_dict(), allow_nan=False)
