"""What the page's worker calls: JSON and buffers in, JSON and arrays out.

The op "run.advance" is the function `advance` of the module that `OP_MODULES` has for "run". A module is
imported when it is first asked for.
"""

import json
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from types import ModuleType
from typing import Any

from em_core.lab.call import OUT_OF_MEMORY, Call, Encoded, encode
from em_core.lab.sessions import Missing
from em_core.messages import InputError, Message
from em_core.runs.preparation import FEW_DISTINCT_ROWS, NO_SPREAD

OP_MODULES = {
    "run": "bridge.run",
    "session": "bridge.session",
    "densities": "bridge.densities",
    "axes": "axes.ops",
    "basins": "why.basin_ops",
    "binomial": "expected_counts.ops",
    "bootstrap": "bootstrap.ops",
    "by_hand": "homework.by_hand_ops",
    "columns": "columns.ops",
    "compare": "compare.ops",
    "explain": "explain.ops",
    "exports": "export.ops",
    "landscape": "why.landscape_ops",
    "models": "label.ops",
    "passes": "passes.ops",
    "photo": "photo.ops",
    "profiles": "profiles.ops",
    "ratio": "choose_k.ratio_ops",
    "restarts": "restarts.ops",
    "selection": "choose_k.ops",
    "tables": "open.ops",
    "truth": "kit.truth_ops",
    "typed": "homework.typed_ops",
    "why": "why.ops",
}
"""Where the ops of each group are, in em_core.lab. Recordings store the names of "run", "densities" and "binomial"."""


def op_module(group: str) -> ModuleType:
    return import_module(f"em_core.lab.{OP_MODULES[group]}")


def _refusal(error: InputError) -> dict[str, object]:
    """Describe a refusal. A `shortage` is one that more points would cure."""
    cause = error._message
    return {
        "message": str(error),
        "file_options": cause.file_options if cause else [],
        "shortage": cause is not None and cause.template in (FEW_DISTINCT_ROWS, NO_SPREAD),
    }


def handle(request: str, buffers: dict[str, memoryview]) -> Encoded:
    """Answer one request. A refusal is part of the reply; any other exception is a bug."""
    return answer(json.loads(request) | buffers, nullcontext())


def answer(args: dict[str, Any], guard: AbstractContextManager[None]) -> Encoded:
    """Answer a request that has been read. The `guard` sees an exception first, and may raise another in its place."""
    group, _, name = args["op"].partition(".")
    try:
        with guard:
            reply = getattr(op_module(group), name)(Call(args))
    except Missing:
        reply = {"missing": True}
    except InputError as error:
        reply = {"error": _refusal(error)}
    except MemoryError:
        reply = {"error": {"message": str(Message(OUT_OF_MEMORY))}}
    return encode(reply)
