"""The bridge's types, written in TypeScript from their Python annotations, so that tsc checks the page against them."""

import inspect
import json
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints, is_typeddict

from em_core.families import FAMILIES
from em_core.lab.bridge import OP_MODULES, op_module
from em_core.lab.call import Call
from em_core.lab.code.service import Service
from em_core.lab.protocol import Sliced, Snapshot, Start
from em_core.settings.checked import describe_options

SIMPLE = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null", Any: "any"}
OPTION_TYPES = {
    "integer": "number",
    "choice": "string",
    "bounds": "number[][]",
    "weights": "number[]",
    "column": "string | Array<string | number>",
    "labels": "never",
    "pins": "Record<string, any[]>",
    "covariance": "string | number | number[][]",
}
ALWAYS_SET = ("k", "algorithm", "covariance", "start", "remedy", "metric", "seed")


def parameter_types() -> dict[str, str]:
    """Give the type of every family's parameters. Where families give one name different shapes, it is `any`."""
    types: dict[str, str] = {}
    for family in FAMILIES.values():
        for name, parameter in family.parameters.items():
            kind = "number[]" + "[]" * len(parameter.axes)
            types[f"{name}?"] = kind if types.get(f"{name}?", kind) == kind else "any"
    return types


def operations(owner: object, prefix: str = "") -> Iterator[tuple[str, type, type]]:
    """The name, request and reply of each op of a module or class."""
    for name, function in inspect.getmembers(owner, inspect.isfunction):
        if not name.startswith("_") and function.__module__ == getattr(inspect.getmodule(owner), "__name__", None):
            hints = inspect.get_annotations(function)
            if get_origin(hints.get("call")) is Call:
                yield prefix + name, get_args(hints["call"])[0], hints["return"]


def bridge_operations() -> Iterator[tuple[str, type, type]]:
    for group in sorted(OP_MODULES):
        yield from operations(op_module(group), f"{group}.")


def declarations() -> str:
    interfaces: dict[str, tuple[type, str]] = {}

    def spell(kind: Any) -> str:
        origin, parts = get_origin(kind), get_args(kind)
        if origin is Annotated:
            return str(parts[1])
        if origin is NotRequired:
            return spell(parts[0])
        if origin in (Union, UnionType):
            return " | ".join(map(spell, parts))
        if origin is Literal:
            return " | ".join(map(json.dumps, parts))
        if origin is tuple:
            return f"[{', '.join(map(spell, parts))}]"
        if origin in (list, dict):
            return f"{'Array' if origin is list else 'Record'}<{', '.join(map(spell, parts))}>"
        if not is_typeddict(kind):
            return SIMPLE[kind]
        hints = get_type_hints(kind, include_extras=True)
        fields = {name + "?" * (name in kind.__optional_keys__): spell(hint) for name, hint in hints.items()}
        fields |= parameter_types() if kind in (Start, Snapshot) else {}
        entry = kind, interface(kind.__name__, fields, kind.__doc__)
        if interfaces.setdefault(kind.__name__, entry) != entry:
            raise TypeError(f"Two types of the protocol are named {kind.__name__}.")
        return str(kind.__name__)

    spell(Sliced)  # No op replies with this alone, but the page names it.
    tables = [
        interface(title, {json.dumps(op): f"[{spell(request)}, {spell(reply)}]" for op, request, reply in found})
        for title, found in (("Ops", bridge_operations()), ("CodeOps", operations(Service)))
    ]
    settings = {
        name + "?" * (name not in ALWAYS_SET): _option_type(option)
        for name, option in describe_options()["options"].items()
    }
    settings["family?"] = "string | Record<string, string>"
    return "\n".join([interface("Settings", settings), *(text for _, text in interfaces.values()), *tables])


def _option_type(option: dict[str, Any]) -> str:
    kind: str = OPTION_TYPES.get(option["type"], option["type"])
    return f"{kind} | string" if option["by_row"] else kind  # A column's name.


def interface(name: str, fields: dict[str, str], comment: str | None = None) -> str:
    body = "".join(f"  {field}: {kind};\n" for field, kind in fields.items())
    return f"/** {comment} */\n" * bool(comment) + f"export type {name} = {{\n{body}}};\n"
