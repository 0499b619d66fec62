"""Python runs this first of all. It spares the start two kinds of needless work."""

import gc
import sys
from importlib import import_module
from types import ModuleType

# Pyodide and NumPy import these at once, but a first step uses none of them. The last is LAPACK.
POSTPONED = ("asyncio", "_colorize", "dis", "pickle", "platform", "sysconfig", "numpy.linalg._umath_linalg")


class Postponed(ModuleType):
    """Stands for a module until something in it is used."""

    def __getattr__(self, name: str) -> object:
        if name == "__file__":  # Code that looks through all modules asks for this.
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


sys.modules.update({name: Postponed(name) for name in POSTPONED})
# Start-up makes little garbage, so looking for it then is wasted time.
gc.disable()
