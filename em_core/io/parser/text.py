"""Rule: a table is text in one encoding, within the limits. A file of another known kind is refused by name."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from em_core.messages import Template, refusal

MAX_BYTES = 200_000_000
MAX_LINES = 3_000_000
MAX_CELLS = 100_000_000
MAX_LINE_LENGTH = 1_000_000
PIECE = 1 << 16
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
"""Those that need not be named. A table has too few words to tell more of them apart."""

BAD_ENCODING = Template('<encoding> cannot be "{encoding}". Give one such as utf-8, cp1251 or shift-jis.')
FILE_TOO_LARGE = Template("{name} is larger than the limit of {megabytes} MB. Use a sample of its rows.")
TOO_MANY_LINES = Template("{name} has more than the limit of {most:,} lines. Use a sample of its rows.")
LINE_TOO_LONG = Template("{name} has a line longer than the limit of {most:,} characters.")
IS_A_WORKBOOK = Template("{name} is a workbook, not a text table. Open it in your spreadsheet and save as CSV.")
IS_A_ZIP = Template("{name} is a zip archive or a workbook. Unpack it, or open it in your spreadsheet and save as CSV.")
IS_COMPRESSED = Template("{name} is compressed. Unpack it first.")
IS_BINARY = Template("{name} is binary data. Open it in the program that made it and save as CSV.")
IS_A_DOCUMENT = Template("{name} is a document or a picture. Copy the table out and save as CSV.")
IS_MARKUP = Template("{name} is HTML or XML. Open it in your spreadsheet and save as CSV.")
IS_JSON = Template("{name} is JSON, not a table. Write its rows out as CSV.")
IS_ARFF = Template("{name} is an ARFF file, which EM Lab does not read. Save it as CSV, as Weka and OpenML can.")
UNDECODABLE = Template('{name} is not text in one known encoding. Save it as "CSV UTF-8", or set <encoding>.')
NOT_TEXT = Template('{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as "CSV UTF-8", or set <encoding>.')


SIGNATURES = {
    rb"\xd0\xcf\x11\xe0": IS_A_WORKBOOK,
    rb"PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|xl/|docProps/|mimetype|Index/)": IS_A_WORKBOOK,
    rb"PK\x03\x04": IS_A_ZIP,
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": IS_COMPRESSED,
    rb"PAR1\x15|ARROW1\0|\x93NUMPY|\x89HDF|SQLite format|MATLAB \d|RD[AX]\d\n|\$FL2": IS_BINARY,
    rb"%PDF-|\{\\rtf|\x89PNG|\xff\xd8\xff|GIF8[79]a": IS_A_DOCUMENT,
}
MARKUP = {
    r"<(?:\?xml|!doctype|html|table|head|meta)\b": IS_MARKUP,
    r'\{\s*"|\[\s*(?:[\[{]|[-\d.]+\s*,)': IS_JSON,
    r"(?:%.*\n\s*)*@relation\s": IS_ARFF,
}
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def check_size(size: int, name: str) -> None:
    """Refuse a file by its size in bytes, which a caller may know before reading it."""
    if size > MAX_BYTES:
        raise refusal(FILE_TOO_LARGE, name=name, megabytes=MAX_BYTES // 10**6)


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
                    raise refusal(LINE_TOO_LONG, name=self.name, most=MAX_LINE_LENGTH)
                # Byte-order marks also stand within a file that was joined from several.
                yield (piece + rest).replace("\ufeff", "").removesuffix("\n") + "\n"
        except UnicodeError:
            raise refusal(UNDECODABLE, name=self.name) from None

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
    for signature, template in SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            raise refusal(template, name=name)
    text = Text(content, name, encoding or _encoding_of(content), is_named=bool(encoding))
    try:
        head = text.head
    except LookupError:
        raise refusal(BAD_ENCODING, encoding=encoding) from None
    if len(CONTROL.findall(head)) > 2 + len(head) / 20:
        raise refusal(NOT_TEXT, name=name)
    for pattern, template in MARKUP.items():
        if re.match(pattern, head.lstrip(), re.IGNORECASE):
            raise refusal(template, name=name)
    if text.line_count > MAX_LINES:
        raise refusal(TOO_MANY_LINES, name=name, most=MAX_LINES)
    return text


def _encoding_of(content: bytes) -> str:
    import chardet  # The page fetches this package only when a file is opened.

    found = chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"
