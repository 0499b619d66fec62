"""What the page's worker calls: JSON and buffers in, JSON and arrays out.

The op "run.advance" is the function `advance` of `ops/run.py`. A module is imported when it is first asked for.
"""

import json
from importlib import import_module

from em_core.lab.call import OUT_OF_MEMORY, Call, Encoded, encode
from em_core.lab.sessions import Missing
from em_core.messages import InputError, Message


def handle(request: str, buffers: dict[str, memoryview]) -> Encoded:
    """Answer one request. A refusal is part of the reply; any other exception is a bug."""
    args = json.loads(request) | buffers
    module, _, name = args["op"].partition(".")
    try:
        reply = getattr(import_module(f"{__name__}.ops.{module}"), name)(Call(args))
    except Missing:
        reply = {"missing": True}
    except InputError as error:
        reply = {
            "error": {"message": str(error), "file_options": error._message.file_options if error._message else []}
        }
    except MemoryError:
        reply = {"error": {"message": str(Message(OUT_OF_MEMORY))}}
    return encode(reply)
