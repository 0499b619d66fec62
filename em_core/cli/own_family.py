"""The value of --family: a built-in family's name, or FILE.py:CLASS for one that the user wrote."""

import runpy
from argparse import ArgumentTypeError

from em_core.cli.column_families import read_column_families
from em_core.families.family import Family
from em_core.messages import Message, Template

OWN_FAMILY_HELP = "Or FILE.py:CLASS, which runs that file and takes your own subclass of em_core.Family from it."
FILE_FAILED = Template("{path} could not be run: {kind}: {cause}")
NO_SUCH_CLASS = Template(
    "{path} has no subclass of em_core.Family{name:if  named |}{name}. Write FILE.py:CLASS.{found:if  It has |}{found}"
)


def read_family(text: str) -> str | dict[str, str] | Family:
    """Only a file that is named here is ever run. A saved model holds no code, and no path."""
    path, _, name = (text, "", "") if text.endswith(".py") else text.rpartition(":")
    if not path.endswith(".py"):
        return read_column_families(text) if "=" in text else text.lower()
    try:
        defined = runpy.run_path(path, run_name="own_family")
    except Exception as error:
        raise ArgumentTypeError(str(Message(FILE_FAILED, path=path, kind=type(error).__name__, cause=error))) from None
    classes = {
        key: value
        for key, value in defined.items()
        if isinstance(value, type) and issubclass(value, Family) and value.__module__ == "own_family"
    }
    if not name and len(classes) == 1:
        [name] = classes
    if name not in classes:
        raise ArgumentTypeError(str(Message(NO_SUCH_CLASS, path=path, name=name, found=", ".join(classes))))
    return classes[name]()
