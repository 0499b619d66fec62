"""The likelihood-ratio test, a table at a time. The page keeps the gains, so any worker can do any replicate."""

from itertools import islice
from typing import NotRequired, TypedDict

from em_core.data.work import Work, part
from em_core.lab.call import Call
from em_core.lab.kit.formatter import DialogFormatter
from em_core.lab.protocol import SessionRequest, Sliced
from em_core.studies import ratio_test
from em_core.studies.ratio_result import RatioTest


class Observed(TypedDict):
    """The data's own log-likelihoods with k and k + 1, and sentences that qualify any answer."""

    log_likelihoods: tuple[float, float]
    doubts: list[str]


class ObserveReply(Sliced):
    observed: NotRequired[Observed]


class ReplicateRequest(SessionRequest):
    """Replicates count from 0."""

    replicate: int


class ReplicateReply(Sliced):
    """Once it is done, `gain` is None for a replicate that failed."""

    gain: float | None


class AnswerRequest(SessionRequest):
    """`gains` are those of the first so many of the `replicates`."""

    observed: Observed
    replicates: int
    gains: list[float | None]


class RatioAnswer(TypedDict):
    """The answer so far. `count` and `verdict` are sentences."""

    statistic: float
    simulated: list[float]
    p_value: float | None
    count: str
    verdict: str
    notes: list[str]


def observe(call: Call[SessionRequest]) -> ObserveReply:
    """Continue the fits of the settings' k and of k + 1 to the data. The last reply has what was `observed`."""

    def fit_both() -> Work[Observed]:
        null = yield from part(_null_model(call), 0.0, ratio_test.SMALLER_SHARE)
        heights, doubts = yield from part(ratio_test.observe(null, call.settings), ratio_test.SMALLER_SHARE, 1.0)
        return {"log_likelihoods": heights, "doubts": list(map(DialogFormatter().say, doubts))}

    work = call.work("ratio test", call.args["settings"], fit_both)
    if not work.done:
        return {"done": False, "progress": work.progress}
    return {**work.standing, "observed": work.result}


def replicate(call: Call[ReplicateRequest]) -> ReplicateReply:
    """Continue one replicate. A worker's first also fits the model from which they are all drawn."""
    number = call.args["replicate"]

    def draw_and_fit() -> Work[float | None]:
        null = yield from part(_null_model(call), 0.0, 0.0)
        seed = next(islice(ratio_test.replicate_seeds(call.settings), number, None))
        return (yield from ratio_test.replicate_gain(null, seed))

    work = call.work("ratio test", (call.args["settings"], number), draw_and_fit)
    return {**work.standing, "gain": work.result}


def answer(call: Call[AnswerRequest]) -> RatioAnswer:
    """Sum up the replicates so far."""
    args, observed = call.args, call.args["observed"]
    test = RatioTest(call.settings.k, args["replicates"], observed["log_likelihoods"], (), 0)
    test = test._with_replicates(args["gains"])
    _, count, verdict = test._heading()
    return {
        "statistic": test.statistic,
        "simulated": test.simulated.tolist(),
        "p_value": test.p_value,
        "count": count,
        "verdict": verdict,
        "notes": [*observed["doubts"], *map(DialogFormatter().say, test._messages)],
    }


def _null_model(call: Call[SessionRequest]) -> Work[ratio_test.NullModel]:
    key, slot = call.args["settings"], call.slot
    if "null model" not in call.cache or call.cache["null model"][0] != key:
        fitted = yield from ratio_test.fit_null_model(slot.coded, call.settings, slot.columns)
        call.cache["null model"] = key, fitted
    null: ratio_test.NullModel = call.cache["null model"][1]
    return null
