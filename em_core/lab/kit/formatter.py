"""Words a message as plain text for the page, where a setting goes by its control's label."""

from em_core.messages import FileFormatter
from em_core.settings.options import OPTIONS


class DialogFormatter(FileFormatter):
    def setting(self, name: str) -> str:
        return f'"{OPTIONS[name].label}"'
