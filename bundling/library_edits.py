"""Changes to the libraries of the lab's own Python, to spare its start needless work. The Code tab's has none."""

import ast
import re

from bundling.stages import Files, replace_once

REPLACED = {
    # All that these do is attach docstrings to C functions.
    "numpy/_core/_add_newdocs.py": "",
    "numpy/_core/_add_newdocs_scalars.py": "",
    "_pyodide/docstring.py": "def get_cmeth_docstring(function): return ''",
    # This looks for a module that only Linux distributions add.
    "numpy/_distributor_init.py": "",
    # This sets up an event loop, which the lab does not use. See also web/transport/sitecustomize.py.
    "pyodide/__init__.py": "",
    # This installs packages, for which it imports zipfile, shutil, tempfile and four ways to compress.
    "pyodide/_package_loader.py": """
import site
class Folder:
    def __init__(self, path): self.path = path
    def __str__(self): return self.path
SITE_PACKAGES, DSO_DIR = Folder(site.getsitepackages()[0]), Folder("/usr/lib")
def init_loaded_packages(): pass
""",
}

# Each of these lines would bring a module into the first step. The second string takes its place.
NEEDLESS_IMPORTS = {
    "numpy/lib/_function_base_impl.py": ("from numpy.lib._histograms_impl import histogram, histogramdd", ""),
    "numpy/lib/_shape_base_impl.py": (
        "from numpy.lib._index_tricks_impl import ndindex",
        "def ndindex(shape): return np.ndindex(shape)",
    ),
    "numpy/matrixlib/defmatrix.py": (
        "from numpy.linalg import matrix_power",
        "def matrix_power(a, n): from numpy import linalg; return linalg.matrix_power(a, n)",
    ),
}

# An import at the top of numpy/__init__.py or numpy/lib/__init__.py that can wait until one of its names is used.
CAN_WAIT = re.compile(r"^( *)from \.(?:lib\S*|matrixlib|_arrayterator_impl|_version)? import (?:\([^)]*\)|.*)$", re.M)
NEEDED_AT_ONCE = {"version", "_distributor_init", "_core", "exceptions"}

ON_FIRST_USE = """
def __getattr__(name, otherwise=globals().get("__getattr__")):
    if name in _WAITING:
        from importlib import import_module
        module, attribute = _WAITING[name]
        value = globals()[name] = getattr(import_module(module), attribute) if attribute else import_module(module)
        return value
    if otherwise is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return otherwise(name)

def __dir__(listed=globals().get("__dir__", lambda: globals())):
    return sorted({*listed(), *_WAITING})
"""
NUMPY_ALL = "    __all__ = [*__numpy_submodules__, *_core.__all__, 'show_config', '__version__']\n"

Waiting = dict[str, tuple[str, str | None]]
"""For each name, its module, and its name there unless it is that module."""


def edited(library: Files) -> Files:
    """The files of the standard library or of a wheel, as the lab gets them."""
    changes = {name: source for name, source in REPLACED.items() if name in library}
    if "dataclasses.py" in library:
        # The bytecode has no docstrings, so this would make one up for every class, from its signature.
        source = library["dataclasses.py"].decode()
        changes["dataclasses.py"] = replace_once(source, "if not getattr(cls, '__doc__'):", "if False:")
    if "inspect.py" in library:
        # This table is all that its import asks of the disassembler, which sitecustomize postpones.
        (flags,) = re.findall(r"^COMPILER_FLAG_NAMES = (\{.*?\})", library["dis.py"].decode(), re.M | re.S)
        table = repr(ast.literal_eval(flags))
        changes["inspect.py"] = replace_once(library["inspect.py"].decode(), "dis.COMPILER_FLAG_NAMES", table)
    if "numpy/__init__.py" in library:
        source, waiting = postpone_imports(library["numpy/__init__.py"].decode(), "numpy")
        # The original asks each module for its names.
        (original,) = re.findall(r"^    __all__ = list\(\n.*?^    \)\n", source, re.M | re.S)
        public = [name for name in waiting if name not in ("lib", "_mat")]
        changes["numpy/__init__.py"] = f"{source.replace(original, NUMPY_ALL)}__all__ += {public}\n"
        changes["numpy/lib/__init__.py"] = postpone_imports(library["numpy/lib/__init__.py"].decode(), "numpy.lib")[0]
        # Importing a module that sitecustomize has postponed does not make it an attribute of its package.
        linalg = library["numpy/linalg/__init__.py"].decode()
        changes["numpy/linalg/__init__.py"] = f"{linalg}from . import _umath_linalg\n"
        for name, (line, instead) in NEEDLESS_IMPORTS.items():
            changes[name] = replace_once(library[name].decode(), line, instead)
    return library | {name: source.encode() for name, source in changes.items()}


def numpy_homes(library: Files) -> dict[str, str]:
    """The module that each `np.name` imports on first use."""
    waiting = postpone_imports(library["numpy/__init__.py"].decode(), "numpy")[1]
    return {name: module for name, (module, _) in waiting.items()}


def postpone_imports(source: str, package: str) -> tuple[str, Waiting]:
    waiting: Waiting = {}

    def postpone(match: re.Match[str]) -> str:
        (node,) = ast.parse(match[0].strip()).body
        assert isinstance(node, ast.ImportFrom)
        if node.names[0].name in NEEDED_AT_ONCE:
            return match[0]
        for alias in node.names:
            home = f"{package}.{node.module or alias.name}"
            # These two only pass through the large module for reading and writing files.
            home = "numpy._core.multiarray" if alias.name in ("packbits", "unpackbits") else home
            waiting[alias.asname or alias.name] = (home, alias.name if node.module else None)
        return f"{match[1]}pass"

    return f"{CAN_WAIT.sub(postpone, source)}\n_WAITING = {waiting}\n{ON_FIRST_USE}", waiting
