"""The family that the user's source defines, and whose fault it is when work on it fails."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from em_core.families.declaration import METHOD_RAISED, WRONG_PARAMETERS_RETURNED
from em_core.families.density import WRONG_DENSITY_SHAPE
from em_core.families.family import Family
from em_core.families.self_check import MAXIMIZE_FALLS, NO_EFFECT, NO_POSSIBLE_ROW, WRONG_TOTAL
from em_core.lab import own_families
from em_core.lab.code.program import FILE, Fault, blamed, fault_of, run_module
from em_core.messages import InputError, Message, Template, message_of
from em_core.settings.checked import check_family

NO_FAMILY = Template("There is no family. Define a class such as `class Mine(em_core.Family):`, with its `parameters`.")
WHY_ONE = Template(
    "{finding} Why it matters: EM would gain by making the total large, and not by fitting the points. "
    "Subtract the logarithm of the total."
)

METHOD_AT_FAULT = {
    WRONG_DENSITY_SHAPE: "log_density",
    NO_POSSIBLE_ROW: "log_density",
    NO_EFFECT: "log_density",
    WRONG_TOTAL: "log_density",
    MAXIMIZE_FALLS: "maximize",
    WRONG_PARAMETERS_RETURNED: None,
    METHOD_RAISED: None,
}
"""The library's refusals that are about the code, and not the points. With None, the message names the method."""


def key_of(source: str) -> str:
    """Make a key that changes with the source, so that the page reuses no result of an earlier text."""
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()[:12]


def load_family(source: str) -> Family:
    """Run the source, and check the last family that it defines. Raises Fault."""
    defined = [
        it
        for it in vars(run_module(source)).values()
        if isinstance(it, type) and issubclass(it, Family) and it.__module__ == "your_code"
    ]
    if not defined:
        raise Fault(Message(NO_FAMILY))
    with blamed():
        instance = defined[-1]()
    try:
        return check_family(instance)
    except InputError as error:
        raise Fault(message_of(error), getattr(defined[-1], "__firstlineno__", None)) from None


def line_of(family: Family, method: str) -> int | None:
    """Find where a method begins, if it is in the user's own source."""
    code = getattr(getattr(family, method, None), "__code__", None)
    return code.co_firstlineno if code and code.co_filename == FILE else None


@contextmanager
def faults_of(family: Any) -> Iterator[None]:
    """Turn what the library says of the code into a Fault with a line. `family` may be its name in the page."""
    try:
        yield
    except InputError as error:
        message = message_of(error)
        if message.template not in METHOD_AT_FAULT:
            raise
        if error.__cause__ and (fault := fault_of(error.__cause__)).line:
            raise fault from None
        method = METHOD_AT_FAULT[message.template] or message.parameters["method"]
        explained = Message(WHY_ONE, finding=message) if message.template == WRONG_TOTAL else message
        raise Fault(explained, line_of(own_families.resolve(family), method)) from None
    except (SystemExit, KeyboardInterrupt) as error:
        raise fault_of(error) from None
