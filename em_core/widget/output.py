"""The picture that stands under a lab in a cell's output. It is what a saved or exported notebook shows.

It is an output of its own, since JupyterLab never falls back from a widget that has lost its kernel to a picture in the
same output. While the lab is live, web/notebook/widget.js hides it.
"""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from importlib.util import find_spec
from typing import Any

from IPython.display import display, update_display

from em_core.messages import InputError, Message, Template
from em_core.result import Result
from em_core.widget.source import new_id

WIDGET = "application/vnd.jupyter.widget-view+json"
STYLE = """
.em-lab-absent[data-picture="{id}"],
.jp-OutputArea-child:has(+ * .{id}):not(:has(.jp-OutputArea-output *)) {{ display: none }}
"""
"""Hides what stands in the place of a lab that has no kernel: its own words, or JupyterLab's "model not found"."""

PICTURE_TEXT = Template("EM Lab: {summary}. To use the lab, run this cell in a notebook with a kernel.")


class OutputPicture:
    def __init__(self) -> None:
        self.id = f"em-lab-{new_id()}"
        """Both the display's id and the picture's class."""
        self.is_shown = False

    def show(self, png: bytes | None, summary: str, notes: Sequence[str]) -> None:
        display(self._bundle(png, summary, notes), raw=True, display_id=self.id)
        self.is_shown = True

    def update(self, png: bytes | None, summary: str, notes: Sequence[str]) -> None:
        if self.is_shown:
            update_display(self._bundle(png, summary, notes), raw=True, display_id=self.id)

    def _bundle(self, png: bytes | None, summary: str, notes: Sequence[str]) -> dict[str, Any]:
        bundle = {"text/plain": "\n".join([f"<Lab: {summary}>", *notes])}
        parts = [f"<p>{escape(note)}</p>" for note in notes]
        if png:
            bundle["image/png"] = b64encode(png).decode()
            address = f"data:image/png;base64,{bundle['image/png']}"
            parts.append(f'<img src="{address}" alt="{escape(summary)}" width="900" style="max-width: 100%">')
        parts.append(f"<p><small>{escape(str(Message(PICTURE_TEXT, summary=summary)))}</small></p>")
        style = STYLE.format(id=self.id)
        return {**bundle, "text/html": f'<div class="{self.id}"><style>{style}</style>{"".join(parts)}</div>'}


def draw(result: Result | None) -> bytes | None:
    """Draw a PNG with no page, as nbconvert needs. Returns None if there is nothing to draw, or no matplotlib."""
    if result is None or find_spec("matplotlib") is None:
        return None
    from em_core.pictures.fit import fit_picture

    try:
        return fit_picture(result).render("EM Lab", "png")
    except InputError:
        return None
