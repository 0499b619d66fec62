"""Answers the page's requests with the bridge, as the site's worker does. web/transport/channel.js is the other end."""

import json
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from em_core.lab import sessions
from em_core.lab.bridge import handle

_bridge = threading.RLock()
"""JupyterLab may deliver messages on several threads, and the bridge's caches are shared by all labs."""

ARRAYS = {"uint8": "Uint8Array", "int32": "Int32Array", "float32": "Float32Array", "float64": "Float64Array"}

Reply = tuple[dict[str, Any], Mapping[str, NDArray[Any]]]
"""Its JSON and its arrays."""
Op = Callable[[Mapping[str, Any], Mapping[str, Any]], Reply]
"""It is given a request and its buffers."""


class Channel:
    def __init__(self) -> None:
        self._slots: set[int] = set()

    def answer(
        self, message: Mapping[str, Any], buffers: Sequence[Any], own_ops: Mapping[str, Op]
    ) -> tuple[dict[str, Any], list[bytes]]:
        """Return the reply to a message, and its buffers. `own_ops` are those that are not the bridge's.

        A message with no request only asks whether Python is there.
        """
        header = {"id": message["id"]}
        if "request" not in message:
            # A page that was reloaded cannot free its slots. A page that is still open sends its points again.
            if message.get("first"):
                self.release()
            return header, []
        # They are copied out of the message, where they may not be aligned.
        given = {name: memoryview(bytearray(it)) for name, it in zip(message["buffers"], buffers, strict=True)}
        try:
            reply, arrays = self._handle(message["request"], given, own_ops)
        except Exception:
            return {**header, "traceback": traceback.format_exc()}, []
        kinds = [[name, ARRAYS[array.dtype.name]] for name, array in arrays.items()]
        return {**header, "reply": reply, "buffers": kinds}, [array.tobytes() for array in arrays.values()]

    def _handle(
        self, text: str, buffers: dict[str, memoryview], own_ops: Mapping[str, Op]
    ) -> tuple[str, Mapping[str, NDArray[Any]]]:
        request = json.loads(text)
        if request["op"] in own_ops:
            reply, arrays = own_ops[request["op"]](request, buffers)
            return json.dumps(reply), arrays
        # The user's own np.seterr is not meant for the lab.
        with _bridge, np.errstate(all="ignore"):
            if request.get("slot") is not None:
                self._slots.add(request["slot"])
            return handle(text, buffers)

    def release(self) -> None:
        with _bridge:
            while self._slots:
                sessions.release(self._slots.pop())
