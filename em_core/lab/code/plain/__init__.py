"""Each family's EM in plain NumPy. The editor shows a module's functions, below the shapes in its docstring."""

from importlib.util import find_spec


def has_plain_steps(family: str) -> bool:
    """Whether there is a module here for the family of this name."""
    return find_spec(f"{__name__}.{family.replace('-', '_')}") is not None
