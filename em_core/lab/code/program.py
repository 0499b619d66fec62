"""The user's source, run as a module. Whatever goes wrong in it becomes a sentence and a line number."""

import builtins
import inspect
import io
import linecache
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.lab.code.parameters import GAUSSIAN, Parameters, layout, trials_of
from em_core.messages import Message, Template
from em_core.settings.checked import Settings

FILE = "your_code.py"
LONGEST_MESSAGE = 500

EXCEPTION_RAISED = Template("{kind}{detail:if : |}{detail}")
NO_MODULE = Template("No module named {name!r}. There are NumPy, em_core and the standard library.")
NO_FUNCTION = Template("There is no function {function}. Define {function}({arguments}).")
COMPLAINT_OF_FUNCTION = Template("{function} {complaint}")
WRONG_ARGUMENTS = Template("must take the arguments ({arguments}).")
RETURNED_NOTHING = Template("returned nothing. Does it end with a return statement?")
RETURNED_SEVERAL = Template("returned {count} values. Return only the responsibilities, as (N, K).")
RETURNED_WRONG_COUNT = Template("must return {count} things: {names}.")
NOT_NUMBERS = Template("returned {what} that are not an array of real numbers, of the shape {letters}.")
WRONG_SHAPE = Template(
    "returned {what} of the shape {found}, not {letters} = {wanted}.{transposed:if  Transpose them.|}"
)


class Fault(Exception):
    """Something is wrong with the user's code. `line` counts from 1."""

    def __init__(self, message: Message, line: int | None = None) -> None:
        super().__init__(str(message))
        self.message, self.line = message, line


def run_module(source: str, **given: Any) -> ModuleType:
    """Run the source. The `given` names are among the built-in ones, so the user can still define their own."""
    # Warnings quote their line from this cache, and dataclasses look for their module by name.
    linecache.cache[FILE] = (len(source), None, source.splitlines(keepends=True), FILE)
    module = sys.modules["your_code"] = ModuleType("your_code")
    vars(module)["__builtins__"] = vars(builtins) | given
    with blamed():
        exec(compile(source, FILE, "exec"), vars(module))
    return module


class Program:
    """Its functions get copies, so they may overwrite their arguments. What they return has the right shape."""

    def __init__(self, source: str, model: Settings = GAUSSIAN) -> None:
        self.model = model
        self._module = run_module(source, TRIALS=trials_of(model))
        self._given = vars(self._module)["__builtins__"]
        for name, arguments in self.signatures().items():
            if not self.defines(name):
                if name == "initialize":
                    continue
                raise Fault(Message(NO_FUNCTION, function=name, arguments=arguments))
            try:
                inspect.signature(getattr(self._module, name)).bind(*arguments.split(","))
            except (TypeError, ValueError):
                raise self.fault(name, Message(WRONG_ARGUMENTS, arguments=arguments)) from None

    def signatures(self) -> dict[str, str]:
        """List the functions that drive a run, each with its arguments."""
        names = ", ".join(layout(self.model))
        return {"initialize": "x, k, rng", "e_step": f"x, {names}", "m_step": f"x, resp, {names}"}

    def defines(self, name: str) -> bool:
        return callable(getattr(self._module, name, None))

    def line(self, name: str) -> int | None:
        """Where a function begins, if it is in the user's own source."""
        code = getattr(getattr(self._module, name, None), "__code__", None)
        return code.co_firstlineno if code and code.co_filename == FILE else None

    def fault(self, name: str, complaint: Message) -> Fault:
        return Fault(Message(COMPLAINT_OF_FUNCTION, function=name, complaint=complaint), self.line(name))

    def initialize(self, x: Array, settings: Settings) -> Parameters:
        returned = self._call("initialize", settings, x.copy(), settings.k, np.random.default_rng(settings.seed))
        return self._mixture("initialize", returned, settings, settings.k, x.shape[1])

    def e_step(self, x: Array, mixture: Parameters) -> Array:
        returned = self._call("e_step", mixture.model, x.copy(), *(part.copy() for part in mixture))
        if isinstance(returned, tuple):
            raise self.fault("e_step", Message(RETURNED_SEVERAL, count=len(returned)))
        return self._array("e_step", returned, "responsibilities", "(N, K)", (len(x), mixture.k))

    def m_step(self, x: Array, resp: Array, mixture: Parameters) -> Parameters:
        returned = self._call("m_step", mixture.model, x.copy(), resp.copy(), *(part.copy() for part in mixture))
        return self._mixture("m_step", returned, mixture.model, mixture.k, x.shape[1])

    def _call(self, name: str, model: Settings, *arguments: Any) -> Any:
        self._given["TRIALS"] = trials_of(model)
        # NumPy cannot warn of NaN in WebAssembly, so it is silent everywhere, and the results are looked at instead.
        with blamed(), np.errstate(all="ignore"):
            returned = getattr(self._module, name)(*arguments)
        if returned is None:
            raise self.fault(name, Message(RETURNED_NOTHING))
        return returned

    def _mixture(self, name: str, returned: Any, model: Settings, k: int, d: int) -> Parameters:
        wanted, arrays = layout(model), {}
        if not isinstance(returned, tuple | list) or len(returned) != len(wanted):
            raise self.fault(name, Message(RETURNED_WRONG_COUNT, count=len(wanted), names=", ".join(wanted)))
        for value, (what, parameter) in zip(returned, wanted.items(), strict=True):
            sizes = [
                ("K", k),
                *(
                    zip(
                        ("d - 1" if axis == "p" else str(axis) for axis in parameter.axes),
                        parameter.shape(d),
                        strict=True,
                    )
                ),
            ]
            letters, shape = zip(*sizes, strict=True)
            arrays[what] = self._array(name, value, what, f"({', '.join(letters)}{',' * (len(shape) == 1)})", shape)
        return Parameters(model, arrays)

    def _array(self, name: str, value: Any, what: str, letters: str, shape: tuple[int, ...]) -> Array:
        try:
            array = np.asarray(value)
        except Exception:
            array = np.array(None)
        if array.dtype.kind not in "biuf":
            raise self.fault(name, Message(NOT_NUMBERS, what=what, letters=letters))
        if array.shape != shape:
            shapes = {"found": array.shape, "wanted": shape, "transposed": array.shape == shape[::-1]}
            raise self.fault(name, Message(WRONG_SHAPE, what=what, letters=letters, **shapes))
        return array.astype(np.float64)


@contextmanager
def silenced() -> Iterator[None]:
    """For calls that the user did not ask for, such as those on a grid. What they print would only confuse."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        yield


@contextmanager
def blamed() -> Iterator[None]:
    """Blame any exception, SystemExit too, on the innermost of the user's lines that led to it."""
    try:
        yield
    except BaseException as error:
        raise fault_of(error) from None


def fault_of(error: BaseException) -> Fault:
    """Put an exception into words, with the innermost of the user's lines that led to it, if any did."""
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE]
    line, words = lines[-1] if lines else None, str(error)
    if isinstance(error, SyntaxError) and error.filename == FILE:
        line, words = error.lineno, error.msg
    elif isinstance(error, NameError | AttributeError):
        # Only the full report has Python's "Did you mean".
        words = traceback.format_exception(error)[-1].partition(": ")[2].strip() or words
    elif isinstance(error, ModuleNotFoundError):
        words = str(Message(NO_MODULE, name=error.name))
    return Fault(Message(EXCEPTION_RAISED, kind=type(error).__name__, detail=words[:LONGEST_MESSAGE]), line)
