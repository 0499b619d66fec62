"""A family that is defined outside the package goes through every public call."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import em_core
from tests.toy_families import Bell, BellWithFormulas, Coin, Logistic, Waiting


@pytest.fixture
def two_groups():
    rng = np.random.default_rng(0)
    return np.vstack([rng.logistic([0, 5], [1, 2], (70, 2)), rng.logistic([12, -5], [0.5, 1], (50, 2))])


@pytest.fixture
def fitted(two_groups):
    return em_core.fit(two_groups, 2, family=Logistic(), start="kmeans")


def assert_rises(result):
    objectives = np.array([entry["objective"] for entry in result.history])
    assert np.diff(objectives).min() > -1e-9 * np.abs(objectives).max()


@pytest.mark.parametrize("family", [Bell(), BellWithFormulas()])
@pytest.mark.parametrize("missing", ["refuse", "keep"])
def test_a_density_alone_reaches_the_optimum_of_the_built_in_family(two_groups, family, missing):
    if missing == "keep":
        two_groups[::7, 0] = two_groups[3::7, 1] = np.nan
    own = em_core.fit(two_groups, 2, family=family, missing=missing)
    known = em_core.fit(two_groups, 2, covariance="diag", missing=missing)
    assert own.log_likelihood == pytest.approx(known.log_likelihood, abs=1e-4)
    assert own.n_parameters == known.n_parameters
    assert_allclose(own.centre, known.means, atol=5e-3)
    assert_allclose(own.width, known.deviations, rtol=5e-3)
    assert_rises(own)


def test_a_family_with_no_location_finds_both_of_its_rates():
    rng = np.random.default_rng(1)
    waits = np.concatenate([rng.exponential(2, 300), rng.exponential(900, 300)])
    assert_allclose(em_core.fit(waits, 2, family=Waiting()).rate[:, 0], [1 / 2, 1 / 900], rtol=0.15)


def test_a_family_for_counts_agrees_with_the_binomial():
    rng = np.random.default_rng(2)
    heads = rng.binomial(10, np.repeat([0.2, 0.7], 60))
    known = em_core.fit(heads, 2, family="binomial", trials=10)
    assert_allclose(em_core.fit(heads, 2, family=Coin()).chance, known.probabilities, atol=1e-3)


def test_the_result_names_the_parameters_everywhere(fitted):
    plain = json.loads(json.dumps(fitted.to_dict(), allow_nan=False))
    assert (plain["family"], np.shape(plain["width"]), np.shape(plain["history"][0]["centre"])) == (
        "Logistic",
        (2, 2),
        (2, 2),
    )
    assert "width of x2" in str(fitted)
    assert_allclose(pickle.loads(pickle.dumps(fitted)).centre, fitted.centre)


def test_a_result_is_a_start_and_has_a_bound(two_groups, fitted):
    again = em_core.fit(two_groups, 2, family=Logistic(), start=fitted, max_iter=0)
    assert again.log_likelihood == pytest.approx(fitted.log_likelihood, rel=1e-12)
    first = fitted.history[0]
    assert first["log_likelihood"] < em_core.lower_bound(two_groups, first, fitted, family=Logistic()) < again.objective


def test_select_census_and_bootstrap_take_it(two_groups, fitted):
    assert em_core.select(two_groups, 3, family=Logistic(), start="kmeans", tol=1e-5).best["bic"].k == 2
    assert em_core.census(two_groups, 2, restarts=4, family=Logistic(), tol=1e-5).optima
    interval = em_core.bootstrap(fitted, 50).intervals["width"]
    assert ((interval.low < fitted.width) & (fitted.width < interval.high)).all()


@pytest.mark.parametrize(
    "settings",
    [{"noise": True}, {"algorithm": "hard-em"}, {"fix_weights": True}, {"remedy": "prior"}, {"start_spread": 3}],
    ids=str,
)
def test_the_objective_never_falls(two_groups, settings):
    assert_rises(em_core.fit(two_groups, 3, family=Logistic(), start="random", max_iter=30, **settings))


@pytest.mark.parametrize("family", [Logistic(), BellWithFormulas()])
def test_a_collapse_is_named_and_each_remedy_acts(two_groups, family):
    points = np.append(two_groups[:40, 0], [30, 30, 30])
    start = {"centre": [0, 30], "width": [1, 1]}
    fits = {
        remedy: em_core.fit(points, 2, family=family, start=start, remedy=remedy, max_iter=100)
        for remedy in ("none", "floor", "ridge", "prior", "reseed")
    }
    assert (fits["none"].status, fits["none"].degenerate[0].rows) == ("collapsed", (40, 41, 42))
    assert "held up by the floor" in " ".join(fits["floor"].notes)
    assert_rises(fits["floor"])
    assert fits["ridge"].width[1, 0] == pytest.approx(1e-3, rel=0.1)
    assert not fits["prior"].degenerate
    assert fits["prior"].width[1, 0] > 1
    assert fits["reseed"].history[-1]["reseeds"] > 0


def test_a_setting_that_it_lacks_is_ignored_with_a_note(two_groups):
    result = em_core.fit(two_groups, 2, family=Logistic(), start="kmeans", fix_covariances=True, covariance="tied")
    assert sum("was ignored" in note for note in result.notes) == 2


def test_a_saved_model_needs_its_family_and_holds_no_code(two_groups, fitted, tmp_path):
    fitted.save(path := tmp_path / "model.json")
    assert "toy_families" not in path.read_text()
    model = em_core.load(path, family=Logistic())
    assert model.score_samples(two_groups).sum() == pytest.approx(fitted.log_likelihood)
    with pytest.raises(em_core.InputError, match="holds no code"):
        em_core.load(path)
    with pytest.raises(em_core.InputError, match="fitted with"):
        em_core.load(path, family=Waiting())


def test_rows_are_drawn_only_by_a_family_with_a_sampler(fitted):
    with pytest.raises(em_core.InputError, match="no method sample"):
        fitted.sample(5)
    points, _ = em_core.generate({"centre": [3], "width": [2]}, 4_000, family=BellWithFormulas())
    assert_allclose([points.mean(), points.std()], [3, 2], rtol=0.05)


def variant(**members):
    return type("Mine", (Logistic,), members)()


@pytest.mark.parametrize(
    ("family", "words"),
    [
        (variant(parameters={}), "declares no parameters"),
        (variant(parameters={"centre": "middle"}), "the role 'middle'"),
        (variant(parameters={"weights": "real"}), "cannot have a parameter named"),
        (variant(parameters={"centre": "location", "size": "scale"}), "raised TypeError"),
        (variant(support="whole"), "the support 'whole'"),
        (variant(name="poisson"), "built-in"),
        (variant(log_density=em_core.Family.log_density), "no method log_density"),
        (variant(log_density=lambda self, x, centre, width: -((x - centre) ** 2)), r"\.sum\(axis=1\)"),
        (variant(maximize=lambda self, x, weights, centre, width: (centre, width)), "must return a dict"),
        (
            variant(log_density=lambda self, x, centre, width: np.log(-x * x).sum(axis=1)),
            "NaN or infinite at every row",
        ),
        (variant(log_density=lambda self, x, centre, width: -np.abs(x - centre).sum(axis=1)), 'its parameter "width"'),
        (
            variant(
                log_density=lambda self, x, centre, width: (
                    -np.abs((x - centre) / width).sum(axis=1) - np.log(2) * x.shape[1]
                )
            ),
            "not to 1",
        ),
        (
            variant(maximize=lambda self, x, weights, centre, width: {"centre": x.mean(axis=0), "width": width}),
            "uses the weights",
        ),
    ],
)
def test_a_mistake_in_a_family_gets_a_clear_error(two_groups, family, words):
    with pytest.raises(em_core.InputError, match=words):
        em_core.fit(two_groups, 2, family=family)


def test_a_density_of_angles_is_not_held_to_a_total_over_all_numbers():
    class Angles(em_core.Family):
        parameters = {"direction": "location", "concentration": "positive"}

        def log_density(self, x, direction, concentration):
            return (concentration * np.cos(x - direction) - np.log(2 * np.pi * np.i0(concentration))).sum(axis=1)

    rng = np.random.default_rng(3)
    angles = np.concatenate([rng.vonmises(3.0, 8, 150), rng.vonmises(0.5, 8, 150)])
    result = em_core.fit(angles, 2, family=Angles())
    assert_allclose(np.sort(result.direction[:, 0] % (2 * np.pi)), [0.5, 3.0], atol=0.1)


def test_gaps_are_refused_where_the_columns_depend_on_each_other(two_groups):
    def round_laplace(self, x, centre, width):
        return -np.sqrt((((x - centre) / width) ** 2).sum(axis=1)) - np.log(2 * np.pi * width.prod())

    two_groups[0, 0] = np.nan
    with pytest.raises(em_core.InputError, match="not the product"):
        em_core.fit(two_groups, 2, family=variant(log_density=round_laplace), missing="keep")


def test_a_uniform_density_is_told_to_bring_its_own_m_step_and_is_then_fitted():
    class Uniform(em_core.Family):
        parameters = {"centre": "location", "reach": "positive"}

        def log_density(self, x, centre, reach):
            return np.where(np.abs(x - centre) <= reach, -np.log(2 * reach), -np.inf).sum(axis=1)

    class Fitted(Uniform):
        def maximize(self, x, weights, centre, reach):
            low, high = x[weights > 0].min(axis=0), x[weights > 0].max(axis=0)
            return {"centre": (low + high) / 2, "reach": (high - low) / 2 + 1e-9}

    points = np.linspace(10, 14, 50)
    with pytest.raises(em_core.InputError, match=r'flat in its parameter "centre".*a method maximize'):
        em_core.fit(points, 1, family=Uniform())
    assert em_core.fit(points, 1, family=Fitted()).log_likelihood == pytest.approx(-50 * np.log(4))


class BellInClosedForm(em_core.Family):
    parameters = {"centre": "location", "width": "scale"}

    def log_density(self, x, centre, width):
        return (-0.5 * ((x - centre) / width) ** 2 - np.log(width * np.sqrt(2 * np.pi))).sum(axis=1)

    def maximize(self, x, weights, centre, width):
        centre = x[0] + weights @ (x - x[0])
        return {"centre": centre, "width": np.sqrt(weights @ (x - centre) ** 2)}


def test_a_constant_column_is_named_and_not_blamed_on_a_right_m_step():
    points = np.column_stack([np.random.default_rng(0).normal(size=50), np.full(50, 4.0)])
    with pytest.raises(em_core.InputError, match="Column 2 has the same value in every row"):
        em_core.fit(points, 2, family=BellInClosedForm)
