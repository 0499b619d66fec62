"""The dialogs' side of a file, without a browser."""

import json
from itertools import count

from em_core.lab.bridge import handle

SETTINGS = {"k": 3, "algorithm": "em", "covariance": "full", "start": "kmeans", "remedy": "floor", "seed": 0}
_numbers = count(1)


def ask(op, buffers=(), **args):
    views = {name: memoryview(content) for name, content in dict(buffers).items()}
    reply, arrays = handle(json.dumps({"op": op, **args}), views)
    return json.loads(reply), arrays


class SentFile:
    def __init__(self, content, piece=2**21):
        self.number, self.content = next(_numbers), content.encode() if isinstance(content, str) else content
        for at in range(0, len(self.content) or 1, piece):
            bytes_ = self.content[at : at + piece]
            ask("tables.receive", {"bytes": bytes_}, file=self.number, size=len(self.content), at=at)

    def slices(self, most_rows=1_000_000, **options):
        request = {"file": self.number, "name": "data.csv", "options": options, "most_rows": most_rows, "ms": 0}
        while (reply := ask("tables.read", **request)[0]).get("done") is False:
            yield reply
        yield reply

    def read(self, **options):
        return list(self.slices(**options))[-1]

    def select(self, columns, truth=None, weights=None, take=True, **settings):
        request = {"file": self.number, "columns": columns, "truth": truth, "weights": weights, "take": take}
        return ask("tables.select", **request, settings={**SETTINGS, **settings})
