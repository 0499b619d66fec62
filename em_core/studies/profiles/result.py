"""The profiles as users get them: text, HTML, JSON, a data frame and CSV."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from typing import Any, NamedTuple

import numpy as np

from em_core.data.arrays import Array
from em_core.io.labelled import BYTE_ORDER_MARK, spreadsheet_cell
from em_core.io.writing import write_file
from em_core.messages import Message, Template, plural, refusal
from em_core.results.colours import NOISE, colour
from em_core.results.printing import WIDTH, padded, table_lines
from em_core.studies.profiles import html
from em_core.studies.profiles.formats import amount, percent
from em_core.studies.profiles.layout import ProfileBlock, ProfileCell, blocks_of
from em_core.studies.profiles.measures import QUANTILES, Measures
from em_core.studies.profiles.traits import Trait

MOST_SHOWN = 40
"""Columns in a terminal or a notebook. Files have them all."""
NAME_CHARACTERS = 28
FIELDS = ("cluster", "name", "size", "column", "fitted", "level", "count", "share", "missing", *QUANTILES, "sets_apart")
ALL_ROWS = "All rows"

PROFILES_HEADING = Template("{k:plural cluster} of {rows} rows, described by {count:plural column}")
MORE_COLUMNS = Template(
    "Of {count:,} columns, these {most} most set the clusters apart. The HTML and the CSV have all."
)
NOT_A_PROFILE_FILE = Template('"{path}" names no kind of file for profiles. End it in .html or .csv.')
NEEDS_PANDAS = Template("to_frame needs pandas. Install it, or use to_dict or to_csv.")


class Cluster(NamedTuple):
    label: int
    """As in `Result.labels`: from 0, and -1 for noise."""
    name: str
    size: float
    """Its rows, or their weight."""
    share: float
    sentence: str

    @property
    def title(self) -> str:
        """The name, with the number that the cluster has in every picture."""
        is_plain = self.label < 0 or self.name == f"Cluster {self.label + 1}"
        return self.name if is_plain else f"{self.label + 1}. {self.name}"

    @property
    def size_text(self) -> str:
        return f"{amount(self.size)} {'row' if self.size == 1 else 'rows'}, {percent(self.share)}"


@dataclass(frozen=True, eq=False, repr=False)
class Profiles:
    """What the rows of each cluster are like. Each row counts in its likeliest cluster."""

    clusters: list[Cluster]
    notes: list[str]
    _columns: Sequence[Measures] = field(kw_only=True)
    _traits: Sequence[Trait] = field(kw_only=True)
    _messages: Sequence[Message] = field(kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """Give strict JSON: the `clusters`, and the `rows` of `to_frame`."""
        clusters = [cluster._asdict() for cluster in self.clusters]
        return {"clusters": clusters, "rows": list(self._records()), "notes": list(self.notes)}

    def to_frame(self) -> Any:
        """Make a pandas frame with a row for each cluster and column of numbers, or cluster and level.

        `cluster` counts from 1, as in labelled files. It is -1 for noise, and missing for all the rows together.
        """
        try:
            import pandas as pd
        except ImportError:
            raise refusal(NEEDS_PANDAS) from None
        return pd.DataFrame(list(self._records()), columns=list(FIELDS)).astype({"cluster": "Int64"})

    def to_csv(self) -> str:
        """Write the rows of `to_frame`. No name or level can run as a spreadsheet's formula."""
        lines = [FIELDS, *(map(_csv_cell, record.values()) for record in self._records())]
        text = "".join(f"{','.join(line)}\n" for line in lines)
        return text if text.isascii() else BYTE_ORDER_MARK + text

    def to_html(self, title: str = "Cluster profiles") -> str:
        """Write a whole page, which needs no other file. It holds no rows."""
        return self._page(title, ())

    def save(self, path: "str | PathLike[str]") -> None:
        """Write the page or the CSV, as the name ends in .html or .csv."""
        write_file(path, [self.to_html() if is_page(fspath(path)) else self.to_csv()])

    def _repr_html_(self) -> str:
        blocks, notes = self._shortened()
        return html.fragment(self._heading(), self._cards(()), blocks, notes)

    def __repr__(self) -> str:
        return f"<Profiles: {plural(len(self.clusters), 'cluster')}, {plural(len(self._columns), 'column')}>"

    def __str__(self) -> str:
        blocks, notes = self._shortened()
        said = (_printable(f"{it.title} ({it.size_text}). {it.sentence}") for it in self.clusters)
        table = [["", *(_short(it.title) for it in self.clusters), ALL_ROWS]]
        for block in blocks:
            for line in block["lines"]:
                level = "" if line["cells"][-1]["detail"] else f": {_short(line['title'])}"
                level = level if line["is_level"] or not level else f" ({line['title']})"
                table.append([_short(block["column"]) + level, *map(_cell_text, line["cells"])])
        stub, *columns = zip(*table, strict=True)
        return "\n".join(
            [
                self._heading(),
                *(textwrap.fill(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False) for text in said),
                "",
                "Medians with quartiles, and shares. A star marks what most sets a cluster apart.",
                *(line.rstrip() for line in table_lines([padded(stub, str.ljust), *columns])),
                *(f"Note: {note}" for note in notes),
            ]
        )

    @property
    def _sizes(self) -> Array:
        sizes = [cluster.size for cluster in self.clusters]
        return np.array([*sizes, sum(sizes)])

    def _blocks(self) -> list[ProfileBlock]:
        return blocks_of(self._columns, self._traits, self._sizes)

    def _shortened(self) -> tuple[list[ProfileBlock], list[str]]:
        if len(self._columns) <= MOST_SHOWN:
            return self._blocks(), self.notes
        note = Message(MORE_COLUMNS, count=len(self._columns), most=MOST_SHOWN)
        return self._blocks()[:MOST_SHOWN], [str(note), *self.notes]

    def _heading(self) -> str:
        k = sum(cluster.label >= 0 for cluster in self.clusters)
        return str(Message(PROFILES_HEADING, k=k, rows=amount(self._sizes[-1]), count=len(self._columns)))

    def _cards(self, colours: Sequence[str]) -> list[html.Card]:
        def colour_of(label: int) -> str:
            if label < 0:
                return NOISE
            return colours[label % len(colours)] if colours else colour(label)

        return [html.Card(it.title, it.size_text, it.sentence, colour_of(it.label)) for it in self.clusters]

    def _page(self, title: str, colours: Sequence[str]) -> str:
        """Write the page in these `colours`, each as #rrggbb, or else in those of the library's pictures."""
        return html.page(title, html.fragment(self._heading(), self._cards(colours), self._blocks(), self.notes))

    def _records(self) -> Iterator[dict[str, Any]]:
        traits = {(it.cluster, it.column): it for it in self._traits}
        groups = [(it.label + 1 or -1, it.name) for it in self.clusters]
        for at, ((number, name), size) in enumerate(
            zip([*groups, (None, ALL_ROWS)], self._sizes.tolist(), strict=True)
        ):
            for column in self._columns:
                missing, trait = float(column.missing[at]), traits.get((at, column.name))
                common = {"cluster": number, "name": name, "size": size, "column": column.name, "fitted": column.fitted}
                for place, entries in enumerate(_entries(column, at, size - missing)):
                    is_trait = trait and (not place if trait.level is None else trait.level == entries["level"])
                    words = str(trait.words) if trait and is_trait else None
                    yield dict.fromkeys(FIELDS) | common | entries | {"missing": missing, "sets_apart": words}


def is_page(path: str) -> bool:
    """Tell a page from a CSV file by its name, and refuse any other."""
    if not path.lower().endswith((".html", ".htm", ".csv")):
        raise refusal(NOT_A_PROFILE_FILE, path=path)
    return not path.lower().endswith(".csv")


def _entries(column: Measures, at: int, present: float) -> Iterator[dict[str, Any]]:
    if column.quantiles is not None:
        values = (None if math.isnan(value) else value for value in column.quantiles[at].tolist())
        yield {"count": present, **dict(zip(QUANTILES, values, strict=True))}
    if column.counts is not None:
        counts = column.counts[at].tolist()
        total = sum(counts)
        for level, count in zip(column.levels, counts, strict=True):
            yield {"level": level, "count": count, "share": count / total if total else None}


def _csv_cell(value: Any) -> str:
    if isinstance(value, str):
        return spreadsheet_cell(value)
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value).lower()


def _cell_text(cell: ProfileCell) -> str:
    detail = f" ({cell['detail']})" if cell["detail"] else ""
    return f"{cell['text']}{detail}{'*' if cell['marked'] else ' '}"


def _printable(text: str) -> str:
    """Replace what a terminal would take for a command or a new line."""
    return "".join(character if character.isprintable() else " " for character in text)


def _short(name: str) -> str:
    return _printable(name if len(name) <= NAME_CHARACTERS else f"{name[: NAME_CHARACTERS - 3]}...")
