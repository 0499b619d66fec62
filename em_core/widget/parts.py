"""Joins the messages that web/transport/parts.js has cut up, as Jupyter's server refuses any above 10 MiB."""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

MOST_UNFINISHED = 4
"""A message that has lost a part is never finished, so only the newest are kept."""


class Parts:
    def __init__(self) -> None:
        self._unfinished: dict[int, dict[int, bytes]] = {}

    def join(self, message: Mapping[str, Any], buffers: Sequence[Any]) -> tuple[Mapping[str, Any], list[Any]] | None:
        """Return the whole message and its buffers, or None while a part is missing. Parts may come in any order."""
        if "part" not in message:
            return message, list(buffers)
        parts = self._unfinished.setdefault(message["id"], {})
        parts[message["part"]] = bytes(buffers[0])
        if len(parts) < message["parts"]:
            for old in list(self._unfinished)[:-MOST_UNFINISHED]:
                del self._unfinished[old]
            return None
        del self._unfinished[message["id"]]
        whole = memoryview(b"".join(parts[number] for number in range(len(parts))))
        text, *joined = (whole[start:end] for start, end in pairwise(accumulate(message["sizes"], initial=0)))
        return json.loads(bytes(text)), joined
