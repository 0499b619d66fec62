"""The tables that pass between a lab and its pages."""

from collections.abc import Mapping
from typing import Any

from em_core.widget.channel import Reply
from em_core.widget.source import Source
from em_core.widget.table import Table


class SharedTables:
    """In each method, `present` is the table of the lab's document."""

    def __init__(self) -> None:
        self._from_page: Table | None = None
        """The latest. It may come before the scene that names it, or after."""
        self._sources: dict[str, Source] = {}
        """Of every table that a page has held, since Undo can bring it back."""

    def find(self, id: str, present: Table) -> Table | None:
        return next((table for table in (present, self._from_page) if table and table.id == id), None)

    def give(self, id: str, present: Table) -> Reply:
        """Answer a page that asks for a table. The answer is empty if the lab has moved on to another."""
        table = self.find(id, present)
        if table is None:
            return {}, {}
        self._sources[table.source.id] = table.source
        description, arrays = table.for_page()
        return {"table": description}, arrays

    def take(self, description: Mapping[str, Any], buffers: Mapping[str, Any], present: Table) -> None:
        id = description["source"]
        source = self._sources.setdefault(id, present.source.for_other_rows(id))
        self._from_page = present.edited(description, buffers, source)
