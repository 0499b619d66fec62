"""Runs inside Pyodide, since only it can write its own bytecode: compile every module under /lib into a folder."""

import ast
import marshal
import os
import sys
from importlib.util import MAGIC_NUMBER

# With no source beside a .pyc file, Python checks nothing of its header but the magic number.
HEADER = MAGIC_NUMBER + bytes(12)


def drop_annotations(node: ast.AST) -> None:
    """Remove the types from functions, each of which would get a second function. Classes need theirs for fields."""
    if isinstance(node, ast.FunctionDef):
        node.returns = None
        arguments = node.args
        for argument in (
            *arguments.posonlyargs,
            *arguments.args,
            *arguments.kwonlyargs,
            arguments.vararg,
            arguments.kwarg,
        ):
            if argument:
                argument.annotation = None
    for statement in getattr(node, "body", []):
        drop_annotations(statement)


def parse(source: bytes, path: str) -> ast.Module | bytes:
    """Give what is to be compiled. A library may read its own annotations, so all but Pyodide's stubs keep them."""
    if "/em_core/" not in path and not path.endswith("/_pyodide/_core_docs.py"):
        return source
    tree = ast.parse(source, path)
    drop_annotations(tree)
    return tree


def compile_modules(output: str) -> None:
    """Without docstrings and assertions. The first load, in which this also runs, has no pathlib."""
    for folder, _, names in os.walk("/lib"):
        for path in (f"{folder}/{name}" for name in names if name.endswith(".py")):
            os.makedirs(output + folder, exist_ok=True)
            with open(path, "rb") as source, open(f"{output}{path}c", "wb") as target:
                code = compile(parse(source.read(), path), path, "exec", dont_inherit=True, optimize=2)
                target.write(HEADER + marshal.dumps(code))


compile_modules(sys.argv[1])
