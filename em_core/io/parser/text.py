"""Rule: a table is text in one encoding, within the limits. A file of another known kind is refused by name."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from em_core.messages import refusal

MAX_BYTES = 200_000_000
MAX_LINES = 3_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_LINE_LENGTH = 1_000_000
PIECE = 1 << 16
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
"""Those that need not be named. A table has too few words to tell more of them apart."""

SIGNATURES = {
    rb"\xd0\xcf\x11\xe0": "tables.workbook",
    rb"PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|xl/|docProps/|mimetype|Index/)": "tables.workbook",
    rb"PK\x03\x04": "tables.zip",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "tables.compressed",
    rb"PAR1\x15|ARROW1\0|\x93NUMPY|\x89HDF|SQLite format|MATLAB \d|RD[AX]\d\n|\$FL2": "tables.binary",
    rb"%PDF-|\{\\rtf|\x89PNG|\xff\xd8\xff|GIF8[79]a": "tables.document",
}
MARKUP = {
    r"<(?:\?xml|!doctype|html|table|head|meta)\b": "tables.markup",
    r'\{\s*"|\[\s*(?:[\[{]|[-\d.]+\s*,)': "tables.json",
    r"(?:%.*\n\s*)*@relation\s": "tables.arff",
}
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def check_size(size: int, name: str) -> None:
    """Refuse a file by its size in bytes, which a caller may know before reading it."""
    if size > MAX_BYTES:
        raise refusal("tables.too_large", name=name, megabytes=MAX_BYTES // 10**6)


@dataclass(frozen=True)
class Text:
    """A file's bytes, decoded a piece at a time: as one string they could take four times the file's size."""

    content: bytes = field(repr=False)
    name: str
    encoding: str
    is_named: bool  # Whether the user gave the encoding.

    def pieces(self) -> Iterator[str]:
        """Runs of whole lines, each line ending in a line feed."""
        stream = io.TextIOWrapper(io.BytesIO(self.content), self.encoding)
        try:
            while piece := stream.read(PIECE):
                rest = stream.readline(MAX_LINE_LENGTH)
                if len(rest) == MAX_LINE_LENGTH:
                    raise refusal("tables.line_too_long", name=self.name, most=MAX_LINE_LENGTH)
                # Byte-order marks also stand within a file that was joined from several.
                yield (piece + rest).replace("\ufeff", "").removesuffix("\n") + "\n"
        except UnicodeError:
            raise refusal("tables.undecodable", name=self.name) from None

    @cached_property
    def head(self) -> str:
        return next(self.pieces(), "")[:PIECE]

    @cached_property
    def is_ascii(self) -> bool:
        return all(map(str.isascii, self.pieces()))

    @cached_property
    def is_assumed(self) -> bool:
        """Whether the letters may be wrong. Unicode shows itself in the bytes, but code pages all look alike."""
        return not self.is_named and not self.encoding.lower().startswith("utf") and not self.content.isascii()

    @cached_property
    def line_count(self) -> int:
        return sum(piece.count("\n") for piece in self.pieces())


def decode(content: bytes, name: str, encoding: str | None = None) -> Text:
    """The text of a file in `encoding`, or else in UTF-8, UTF-16 or Windows-1252."""
    check_size(len(content), name)
    for signature, code in SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            raise refusal(code, name=name)
    text = Text(content, name, encoding or _encoding_of(content), is_named=bool(encoding))
    try:
        head = text.head
    except LookupError:
        raise refusal("tables.bad_encoding", encoding=encoding) from None
    if len(CONTROL.findall(head)) > 2 + len(head) / 20:
        raise refusal("tables.not_text", name=name)
    for pattern, code in MARKUP.items():
        if re.match(pattern, head.lstrip(), re.IGNORECASE):
            raise refusal(code, name=name)
    if text.line_count > MAX_LINES:
        raise refusal("tables.too_many_lines", name=name, most=MAX_LINES)
    return text


def _encoding_of(content: bytes) -> str:
    import chardet  # The page fetches this package only when a file is opened.

    found = chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"
