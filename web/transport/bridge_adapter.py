"""Runs in the worker, between JavaScript's typed arrays and the bridge's buffers. Each is copied exactly once."""

import gc
import traceback
from typing import Any

from deferred_imports import NotFetched
from pyodide.ffi import to_js

from em_core.lab.bridge import handle

# sitecustomize paused the collector for the imports. What they made lives for good, so it need never be scanned.
gc.freeze()
gc.enable()


def call(request: str, entries: Any) -> Any:
    """Answer one request with the JavaScript array [reply, [[name, typed array], ...], traceback]."""
    try:
        reply, arrays = handle(request, {name: array.to_memoryview() for name, array in entries})
        # Flat, or to_js would make an array of rows. With no proxies, JavaScript has nothing to free.
        return to_js([reply, [[name, array.reshape(-1)] for name, array in arrays.items()], ""], create_pyproxies=False)
    except (Exception, NotFetched):
        # An exception that reached JavaScript would stay in sys.last_exc, and keep its frames' arrays alive.
        return to_js(["", [], traceback.format_exc()])
