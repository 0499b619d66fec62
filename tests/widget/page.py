"""Sends a `Lab` what its page would."""

import json

import numpy as np


def ask(lab, op, buffers=None, **args):
    replies = []
    lab.send = lambda content, buffers: replies.append((content, buffers))
    message = {"id": 1, "request": json.dumps({"op": op, **args}), "buffers": list(buffers or ())}
    lab._handle_custom_msg(message, list((buffers or {}).values()))
    return replies[0]


def shown(lab):
    lab._handle_custom_msg({"id": 1, "first": True}, [])
    return lab


def table_in_page(lab):
    """The description and the buffers of the lab's table."""
    content, buffers = ask(lab, "notebook.get_table", id=lab._document.table.id)
    names = [name for name, _ in content["buffers"]]
    return json.loads(content["reply"])["table"], dict(zip(names, buffers, strict=True))


def change_in_page(lab, points=None, row_ids=None, table=None, **changes):
    """Change the scene, and with `points` the table. `table` is changes to its description."""
    scene = {**shown(lab)._scene, **changes}
    if points is not None:
        id = f"edit of {lab._document.table.id}"
        row_ids = np.array(range(len(points)) if row_ids is None else row_ids, np.int32)
        buffers = {"points": points.tobytes(), "row_ids": row_ids.tobytes()}
        ask(lab, "notebook.put_table", buffers, table={**table_in_page(lab)[0], **(table or {}), "id": id})
        scene |= {"table": id, "run": id}
    lab.set_state({"_page_scene": scene})
