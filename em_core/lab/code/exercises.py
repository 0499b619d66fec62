"""What the editor offers: the plain modules, and exercises made by replacing parts. Links name each by its id."""

import ast
import math
from functools import partial
from pathlib import Path
from typing import Any

from em_core.families import FAMILIES
from em_core.lab.code.plain import has_plain_steps

DENSITY = '''
def density(x, mean, covariance):
    """One Gaussian's density at each point, as (N,)."""
    offsets = x - mean
    squares = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)
    volume = np.sqrt(np.linalg.det(2 * np.pi * covariance))
    return np.exp(-0.5 * squares) / volume
'''

BLANK_E_STEP = '''
def e_step(x, weights, means, covariances):
    """Share each point among the components, by Bayes' rule."""
    n, k = len(x), len(weights)
    # resp[i, j] should be the probability that point i came from
    # component j. For now, every point is shared equally.
    resp = np.full((n, k), 1 / k)
    return resp
'''

DIRECT_E_STEP = '''
def e_step(x, weights, means, covariances):
    """Share each point among the components, by Bayes' rule."""
    joint = np.empty((len(x), len(weights)))
    for j, weight in enumerate(weights):
        joint[:, j] = weight * density(x, means[j], covariances[j])
    return joint / joint.sum(axis=1, keepdims=True)
'''

BLANK_M_STEP = '''
def m_step(x, resp, weights, means, covariances):
    """Refit each component to its share of the points."""
    for j in range(len(weights)):
        share = resp[:, j]  # How much of each point is j's: (N,)
        # Set weights[j], means[j] and covariances[j].
        # For now, they stay as they were.
    return weights, means, covariances
'''

BLANK_POISSON_M_STEP = '''
def m_step(x, resp, weights, rates):
    """Refit each component to its share of the points."""
    for j in range(len(weights)):
        share = resp[:, j]  # How much of each point is j's: (N,)
        # Set weights[j], and rates[j] with a rate for each column.
        # For now, they stay as they were.
    return weights, rates
'''

FLOORED_M_STEP = '''
def m_step(x, resp, weights, means, covariances):
    """Refit each component, but let none get thinner than a floor."""
    floor = 1e-3 * x.var(axis=0).min()
    counts = resp.sum(axis=0)
    weights = counts / counts.sum()
    for j, count in enumerate(counts):
        means[j] = resp[:, j] @ x / count
        offsets = x - means[j]
        scatter = (resp[:, j] * offsets.T) @ offsets / count
        # The eigenvalues are the variances along the ellipse's axes.
        variances, axes = np.linalg.eigh(scatter)
        covariances[j] = (axes * np.maximum(variances, floor)) @ axes.T
    return weights, means, covariances
'''

NEAREST_E_STEP = '''
def e_step(x, weights, means, covariances):
    """Give each point wholly to the nearest mean."""
    squares = ((x[:, None] - means) ** 2).sum(axis=2)
    return np.eye(len(means))[squares.argmin(axis=1)]
'''

CENTRES_M_STEP = '''
def m_step(x, resp, weights, means, covariances):
    """Move each mean to the centre of its points, and nothing else."""
    for j, count in enumerate(resp.sum(axis=0)):
        if count > 0:
            means[j] = resp[:, j] @ x / count
    return weights, means, covariances
'''

BLANK_FORWARD = '''
def forward(density, initial, transitions):
    """Each state's probability, given the steps so far."""
    alpha = np.empty(density.shape)
    for t in range(len(density)):
        # alpha[t] should also depend on the past.
        # For now, each step is judged alone.
        alpha[t] = density[t] / density[t].sum()
    return alpha
'''


def _plain_file(family: str) -> Path:
    return Path(__file__).parent / "plain" / f"{family.replace('-', '_')}.py"


def _plain_parts(family: str) -> tuple[str, dict[str, str]]:
    """The opening of a family's plain module, and its functions without their annotations."""
    text = _plain_file(family).read_text("utf-8")
    module, lines = ast.parse(text), text.splitlines()
    functions, imports = (
        {},
        [ast.unparse(node) for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)],
    )
    for node in module.body:
        if isinstance(node, ast.FunctionDef):
            head = f"def {node.name}({', '.join(argument.arg for argument in node.args.args)}):"
            functions[node.name] = "\n".join([head, *lines[node.body[0].lineno - 1 : node.end_lineno]])
    shapes = (ast.get_docstring(module) or "").partition("\n\n")[2]
    return "\n".join([*(f"# {line}" for line in shapes.splitlines()), *imports]), functions


def _joined(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts) + "\n"


def _round_start(deviation: float, *means: list[float]) -> dict[str, Any]:
    covariance = [[deviation**2, 0], [0, deviation**2]]
    return {"weights": [1 / len(means)] * len(means), "means": list(means), "covariances": [covariance] * len(means)}


def _two_rates() -> list[int]:
    """The counts that 180 rows at the rate 2 and 120 at the rate 9 are expected to have."""
    expected = (
        sum(n * rate**x / math.exp(rate) for n, rate in ((180, 2), (120, 9))) / math.factorial(x) for x in range(20)
    )
    return [x for x, rows in enumerate(expected) for _ in range(round(rows))]


def describe_exercises() -> dict[str, Any]:
    """Each family's plain source and the exercises, for the page.

    An exercise has the points of a `preset`, or `counts` of its own. One with no `start` takes that of its preset.
    """
    parts = {family: _plain_parts(family) for family in (*FAMILIES, "chain") if has_plain_steps(family)}
    (opening, plain), (poisson_opening, poisson) = parts["gaussian"], parts["poisson"]
    e_step, m_step, log_density = plain["e_step"], plain["m_step"], plain["log_density"]
    source = partial(_joined, opening)
    chain_opening, chain = parts["chain"]
    after_forward = chain["backward"], chain["e_step"], chain["m_step"]

    exercises: list[dict[str, Any]] = [
        {
            "id": "e-step",
            "title": "Write the E-step",
            "preset": "three-clusters",
            "task": "Make `e_step` return the responsibilities: for each point, the probability that it came from each "
            "component. `density` is there for you to use.",
            "hint": "Bayes' rule: multiply each component's weight by its density at the point, then divide by the sum "
            "of those products over the components. `sum(axis=1, keepdims=True)` adds up each row.",
            "skeleton": source(BLANK_E_STEP, DENSITY, m_step),
            "solution": source(DIRECT_E_STEP, DENSITY, m_step),
        },
        {
            "id": "m-step",
            "title": "Write the M-step",
            "preset": "three-clusters",
            "task": "Make `m_step` return the weights, means and covariances that best fit the points, when each point "
            "counts for a component as much as its responsibility says.",
            "hint": "`share.sum()` is how many points the component has. Its weight is that count over N. Its mean is "
            "the weighted average of the points, and its covariance the weighted average of the outer products of "
            "their offsets from the new mean.",
            "skeleton": source(BLANK_M_STEP, e_step, log_density),
            "solution": source(m_step, e_step, log_density),
        },
        {
            "id": "log-space",
            "title": "Make it stable in log space",
            "preset": "outlier",
            "start": _round_start(0.015, [0.25, 0.3], [0.22, 0.68]),
            "task": "This E-step is right on paper, but press Run: at the far point every density rounds to 0, and "
            "0 / 0 is NaN. Rewrite it so that it is exact however far away a point lies.",
            "hint": "Compute log(weight) + log(density) without ever calling `exp`. Subtract each row's largest value, "
            "which cancels in Bayes' rule, and only then take `exp` and normalise.",
            "skeleton": source(DIRECT_E_STEP, DENSITY, m_step),
            "solution": source(e_step, log_density, m_step),
        },
        {
            "id": "collapse",
            "title": "Stop the collapse",
            "preset": "collapse-point",
            "task": "Press Run, and component 3 shrinks onto one point. Change `m_step` so that no component can "
            "collapse onto a point or a line, while all K stay and healthy clusters are still fitted well.",
            "hint": "A collapse is a variance that reaches 0 in some direction. Add a little to each covariance's "
            "diagonal, or raise its eigenvalues (`np.linalg.eigh`) to a floor, or blend it with a prior guess.",
            "skeleton": source(m_step, e_step, log_density),
            "solution": source(FLOORED_M_STEP, e_step, log_density),
        },
        {
            "id": "k-means",
            "title": "Turn EM into k-means",
            "preset": "unequal-variances",
            "start": _round_start(0.07, [0.5, 0.2], [0.15, 0.6], [0.85, 0.6]),
            "task": "This is EM. Change it until its means move exactly as those of k-means do, and watch the tight "
            "clusters steal from the wide one. `m_step` must still return weights and covariances to draw.",
            "hint": "k-means is EM with three assumptions: equal weights, one round covariance for all, and each point "
            "given wholly to its best component. Together they make the best component the nearest one.",
            "skeleton": source(e_step, m_step, log_density),
            "solution": source(NEAREST_E_STEP, CENTRES_M_STEP),
        },
        {
            "id": "poisson-m-step",
            "title": "Write the Poisson M-step",
            "family": "poisson",
            "counts": _two_rates(),
            "start": {"weights": [0.5, 0.5], "rates": [[5], [7]]},
            "task": "Each point is now a count, and each component is a Poisson distribution with its own rate. Make "
            "`m_step` return the weights and rates that best fit the counts, when each belongs to a component as much "
            "as its responsibility says.",
            "hint": "A rate is a mean. For one Poisson distribution the likeliest rate is the average count; here it "
            "is the average weighted by `share`, for each column. The weights are found as for Gaussians.",
            "skeleton": _joined(poisson_opening, BLANK_POISSON_M_STEP, poisson["e_step"], poisson["log_probability"]),
            "solution": _joined(poisson_opening, poisson["m_step"], poisson["e_step"], poisson["log_probability"]),
        },
        {
            "id": "forward",
            "title": "Write the forward pass",
            "family": "chain",
            "preset": "earthquakes",
            "task": "These years are in order, and each one's state depends on the last. Make `forward` return, for "
            "each step, the probability of each state given that step and all the earlier ones. Each row adds up to 1.",
            "hint": "Keep a `past`, which is `initial` at first. At each step multiply it by `density[t]`, and divide "
            "by the sum. Then carry the result over by the transitions, which run from row to column, to get the next "
            "step's past.",
            "skeleton": _joined(chain_opening, BLANK_FORWARD, *after_forward),
            "solution": _joined(chain_opening, chain["forward"], *after_forward),
        },
    ]
    return {
        "plain": {family: _joined(head, *functions.values()) for family, (head, functions) in parts.items()},
        "exercises": [{"family": "gaussian"} | exercise for exercise in exercises],
    }
