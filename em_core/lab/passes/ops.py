"""What each pass of a chain's E-step knows at every step, to be shown along time."""

from typing import TypedDict

from em_core.algorithms.baum_welch import BaumWelch
from em_core.kernels.base import as_bytes
from em_core.lab.call import Call
from em_core.lab.protocol import Bytes, StateRequest
from em_core.messages import Template, refusal

NO_PASSES = Template("A mixture judges each row alone, so its E-step has no forward or backward pass.")


class Passes(TypedDict):
    """Each is K rows of N bytes: the states' shares given the rows so far, the later rows alone, and all the rows."""

    forward: Bytes
    backward: Bytes
    posteriors: Bytes


def both(call: Call[StateRequest]) -> Passes:
    algorithm = call.algorithm
    if not isinstance(algorithm, BaumWelch):
        raise refusal(NO_PASSES)
    found = algorithm.kernel.sequences.messages(call.state(call.args["state"]).fit.mixture)
    forward, backward, posteriors = (
        as_bytes(iter([(slice(None), shares)]), *shares.shape)
        for shares in (found.filtered, found.future, found.posteriors)
    )
    return {"forward": forward, "backward": backward, "posteriors": posteriors}
