"""What the worker for the user's code calls. Each public method of Service is an op: see em_core/lab/protocol.py."""

import io
import json
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from typing import Any, NotRequired, TypedDict

import numpy as np

from em_core.algorithms.loop import State, advance
from em_core.lab import own_families
from em_core.lab.call import OUT_OF_MEMORY, Call, Encoded, encode, snapshot_of, start_of
from em_core.lab.code.chain_checks import check_chain
from em_core.lab.code.chain_driving import UserChain
from em_core.lab.code.chain_program import CHAIN, ChainProgram
from em_core.lab.code.checks import Finding, check
from em_core.lab.code.driving import UserEM
from em_core.lab.code.field import as_bytes, field
from em_core.lab.code.own.checks import check_family_on
from em_core.lab.code.own.loading import faults_of, key_of, load_family
from em_core.lab.code.parameters import model
from em_core.lab.code.plain import has_plain_steps
from em_core.lab.code.program import Fault, Program, silenced
from em_core.lab.protocol import Colours, Floats, SessionRequest, Snapshot, Start, StateRequest, Timed, Viewport
from em_core.messages import InputError, Message, Template, refusal

MOST_OUTPUT = 8_000
"""Characters that one request may print."""

NO_PLAIN_STEPS = Template("The family {family:quoted} has no steps in plain NumPy to change or check. Choose another.")
OTHER_MODEL = Template(
    "This code is for {chain:if a chain, but the figure has a mixture|a mixture, but the figure has a chain}. "
    "Switch the model, or choose the exercise “None”."
)


class Output(io.TextIOBase):
    """Passes text on as it is printed, so that it shows even if the code never returns."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self._send, self._room = send, MOST_OUTPUT

    def write(self, text: str) -> int:
        if text and self._room >= 0:
            self._send(text if len(text) <= self._room else f"{text[: self._room]}\n… more output was left out\n")
            self._room -= len(text)
        return len(text)


class LoadRequest(TypedDict):
    """`family` says which parameters the functions take. It is "chain" for those of forward-backward."""

    source: str
    family: NotRequired[str]
    trials: NotRequired[int]


class Loaded(TypedDict):
    has_initialize: bool


class CheckRequest(LoadRequest):
    """With the `k` and the `parameters` of a figure that has enough points, it is a SessionRequest too."""

    exercise: str | None
    k: NotRequired[int]
    parameters: NotRequired[Start | None]


class CheckReport(TypedDict):
    findings: list[Finding]


class FamilyRequest(TypedDict):
    source: str


class LoadedFamily(TypedDict):
    """`name` is the value of the setting `family` that now stands for it, in the bridge's ops."""

    name: str
    declaration: dict[str, Any]


class FamilyCheckRequest(FamilyRequest):
    """With the `k` of a figure that has enough points, it is a SessionRequest too."""

    exercise: str
    k: NotRequired[int]


class StepsRequest(SessionRequest, Timed):
    """Take up to `steps` steps, from `resume` or else from `start`. With neither, `initialize` draws the start."""

    steps: int
    resume: NotRequired[Snapshot]
    start: NotRequired[Start | None]


class Steps(TypedDict):
    begun: NotRequired[Snapshot]
    states: list[Snapshot]
    remarks: list[str]


class ColourRequest(StateRequest):
    of_points: bool
    viewport: Viewport | None


class Reported(TypedDict):
    """K rows of N responsibilities, in full precision."""

    reported: Floats


def _program_of(args: LoadRequest) -> Program:
    if args.get("family") == CHAIN:
        return ChainProgram(args["source"])
    settings = model(args.get("family", "gaussian"), args.get("trials"))
    if not has_plain_steps(settings.family.name):
        raise refusal(NO_PLAIN_STEPS, family=settings.family.label)
    return Program(args["source"], settings)


class Service:
    """It holds the program that Run last loaded, and the last few states, so that all views share one E-step."""

    def __init__(self, send: Callable[[str], object], bridge: Callable[..., Encoded] | None = None) -> None:
        """With the `answer` of the `bridge`, it also serves the bridge's ops for the families that it has loaded."""
        self._send, self._bridge = send, bridge
        self._program: Program | None = None
        self._remarks: dict[str, Message] = {}
        self._recent: deque[tuple[object, State[Any]]] = deque(maxlen=3)

    def handle(self, request: str, buffers: dict[str, memoryview]) -> Encoded:
        """An error in the user's code, or a refusal of the points, is the reply's `fault`."""
        args, output = json.loads(request) | buffers, Output(self._send)
        try:
            with redirect_stdout(output), redirect_stderr(output):
                if self._bridge and "." in args["op"]:
                    # Only the steps of the run itself may print.
                    with nullcontext() if args["op"] == "run.advance" else silenced():
                        text, arrays = self._bridge(args, faults_of(args.get("settings", {}).get("family")))
                    # Only a flat, contiguous array becomes one typed array in JavaScript.
                    return text, {name: array.ravel() for name, array in arrays.items()}
                reply = getattr(self, args["op"])(Call(args))
        except (Fault, InputError) as fault:
            reply = {"fault": {"message": str(fault), "line": getattr(fault, "line", None)}}
        except MemoryError:
            reply = {"fault": {"message": str(Message(OUT_OF_MEMORY))}}
        return encode(reply)

    def load(self, call: Call[LoadRequest]) -> Loaded:
        self._program = _program_of(call.args)
        return {"has_initialize": "initialize" in self._program.signatures() and self._program.defines("initialize")}

    def check(self, call: Call[CheckRequest]) -> CheckReport:
        args = call.args
        # The page sends its points only once, so they are taken in even if this check has no use for them.
        figure = (call.slot.points, args["k"], args["parameters"]) if "k" in args else None
        program = _program_of(args)
        if isinstance(program, ChainProgram):
            return {"findings": check_chain(program, args["exercise"])}
        return {"findings": check(program, args["exercise"], figure)}

    def load_family(self, call: Call[FamilyRequest]) -> LoadedFamily:
        family = load_family(source := call.args["source"])
        return {"name": own_families.register(family, key_of(source)), "declaration": own_families.declaration(family)}

    def check_family(self, call: Call[FamilyCheckRequest]) -> CheckReport:
        args = call.args
        figure = (call.slot.points, args["k"]) if "k" in args else None
        return {"findings": check_family_on(load_family(args["source"]), args["exercise"], figure)}

    def advance(self, call: Call[StepsRequest]) -> Steps:
        args, algorithm = call.args, self._algorithm(call)
        reply: Steps = {"states": [], "remarks": []}
        if "resume" in args:
            latest, state = args["resume"], self._state(call, algorithm, args["resume"])
            failed, fault = call.slot.cache.get("fault", (None, None))
            if failed is state:
                raise fault
        else:
            algorithm.remarks.clear()
            state = algorithm.begin(algorithm.first_parameters(args.get("start")))
            reply["begun"] = latest = snapshot_of(algorithm.data, state)

        states = reply["states"]
        try:
            while len(states) < args["steps"] and state.status == "running" and (not states or call.has_time):
                state = advance(algorithm, state)
                states.append(latest := snapshot_of(algorithm.data, state))
        except Fault as fault:
            if not states and "begun" not in reply:
                raise
            # The good iterations are delivered first. The next request meets the fault, and prints nothing twice.
            call.slot.cache["fault"] = state, fault
        self._recent.append((self._key(call, latest), state))
        return reply | {"remarks": [str(remark) for remark in algorithm.remarks.values()]}

    def colour(self, call: Call[ColourRequest]) -> Colours:
        args, algorithm = call.args, self._algorithm(call)
        with silenced():
            state = self._state(call, algorithm, args["state"])
            colours = field(algorithm.program, state.fit.parameters, args["viewport"]) if args["viewport"] else {}
        if args["of_points"]:
            colours["responsibilities"] = as_bytes(state.fit.resp.T)
            if call.settings.is_chain:
                colours["path"] = algorithm.labels(state.fit).astype(np.uint8)
        return colours

    def responsibilities(self, call: Call[StateRequest]) -> Reported:
        with silenced():
            return {"reported": self._state(call, self._algorithm(call), call.args["state"]).fit.resp.T.ravel()}

    def _algorithm(self, call: Call[SessionRequest]) -> UserEM | UserChain:
        program = self._program
        assert program is not None
        if isinstance(program, ChainProgram) != call.settings.is_chain:
            raise refusal(OTHER_MODEL, chain=not call.settings.is_chain)
        algorithm = (
            UserChain(program, call.data, call.settings)
            if isinstance(program, ChainProgram)
            else UserEM(program, call.data, call.settings)
        )
        algorithm.remarks = self._remarks
        return algorithm

    def _key(self, call: Call[SessionRequest], entry: Snapshot) -> object:
        """The page rebuilds each snapshot from the fields that it has checked, so the others cannot be compared."""
        return self._program, call.args["table"]["id"], call.args["settings"], entry["iteration"], start_of(entry)

    def _state(self, call: Call[SessionRequest], algorithm: UserEM | UserChain, entry: Snapshot) -> State[Any]:
        key = self._key(call, entry)
        if not (state := next((state for known, state in self._recent if known == key), None)):
            self._recent.append((key, state := algorithm.resume(entry)))
        return state
