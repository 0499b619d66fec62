"""The lab in a notebook. docs/reference/notebooks.md is its manual. Only `Lab` is public."""

from importlib.util import find_spec

from em_core.messages import Message, Template

NO_ANYWIDGET = Template(
    "The lab in a notebook needs anywidget, and matplotlib for its saved picture. "
    "Install them with: pip install anywidget matplotlib"
)

if find_spec("anywidget") is None:
    raise ModuleNotFoundError(str(Message(NO_ANYWIDGET)), name="anywidget")

from em_core.widget.lab import Lab  # noqa: E402 (it imports anywidget)

__all__ = ["Lab"]
