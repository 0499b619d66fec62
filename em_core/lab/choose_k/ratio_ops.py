"""The likelihood-ratio test. The page keeps the replicates, so a test can stop and go on, and outlives the worker."""

from typing import NotRequired, TypedDict

from em_core.lab.call import Call
from em_core.lab.kit.formatter import DialogFormatter
from em_core.lab.protocol import SessionRequest, Sliced
from em_core.studies.ratio_result import RatioTest
from em_core.studies.ratio_test import run_ratio_test


class RatioRequest(SessionRequest):
    """`gains` and `failed` are those of the latest reply, for a worker that has not got so far."""

    replicates: int
    gains: list[float]
    failed: int


class RatioAnswer(TypedDict):
    """The answer so far. `count` and `verdict` are sentences."""

    statistic: float
    simulated: list[float]
    p_value: float | None
    count: str
    verdict: str
    notes: list[str]
    gains: list[float]
    failed: int


class RatioReply(Sliced):
    answer: NotRequired[RatioAnswer]


def run(call: Call[RatioRequest]) -> RatioReply:
    """Continue the test of the settings' k against k + 1. A reply has an `answer` if another table is done."""
    args, slot = call.args, call.slot
    earlier = args["gains"], args["failed"]
    work = call.work(
        "ratio test",
        (args["settings"], args["replicates"]),
        lambda: run_ratio_test(slot.coded, call.settings, args["replicates"], slot.columns, *earlier),
    )
    tests = [news for news in (*work.yielded, work.result) if isinstance(news, RatioTest)]
    if not tests:
        return {"done": work.done, "progress": work.progress}
    test = tests[-1]
    _, count, verdict = test._heading()
    answer: RatioAnswer = {
        "statistic": test.statistic,
        "simulated": test.simulated.tolist(),
        "p_value": test.p_value,
        "count": count,
        "verdict": verdict,
        "notes": list(map(DialogFormatter().say, test._messages)),
        "gains": list(test._gains),
        "failed": test.failed,
    }
    return {**work.standing, "answer": answer}
