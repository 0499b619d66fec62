"""How the command words a message: settings are flags, and rows are lines of the file."""

from em_core.messages import FileFormatter


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


class TerminalFormatter(FileFormatter):
    def setting(self, name: str) -> str:
        """A name of one word, such as "tol", already reads as its flag."""
        return flag_of(name) if "_" in name else name

    def file_option(self, name: str) -> str:
        return flag_of(name)
