"""A dump's XML, parsed as it arrives."""

import codecs
import re
from collections.abc import Callable, Iterable
from xml.parsers import expat

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints
from trustprop.base.errors import InputError
from trustprop.model.records import Dropped
from trustprop.sources.files import limits
from trustprop.sources.stackexchange.plain_rows import PlainRows
from trustprop.sources.tables.layouts import simplified
from trustprop.sources.tables.table import LINE, Hints, Table

ATTRIBUTES = {
    "posts": {
        "id": "Id",
        "post_type_id": "PostTypeId",
        "parent": "ParentId",
        "author": "OwnerUserId",
        "created": "CreationDate",
        "edited": "LastActivityDate",
        "closed": "ClosedDate",
        "title": "Title",
        "body": "Body",
        "tags": "Tags",
        "score": "Score",
        "accepted_answer": "AcceptedAnswerId",
        "deleted": "DeletionDate",
    },
    "users": {"id": "Id", "display_name": "DisplayName", "account_id": "AccountId"},
    "votes": {
        "id": "Id",
        "post_id": "PostId",
        "vote_type_id": "VoteTypeId",
        "created": "CreationDate",
    },
    "postlinks": {"post_id": "PostId", "other_id": "RelatedPostId", "link_type": "LinkTypeId"},
}

UNUSED_TABLES = ("badges", "comments", "posthistory", "postlinks", "tags")

ROW = b"<row "

Batch = Callable[[], Table]

_FIRST_ROW = re.compile(rb"<row [^<]*(?=<row )")
_CUT_SHORT = [
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
    )
]
_CHUNK = limits.MEGABYTE
_BATCH = 8 * limits.MEGABYTE  # bytes of XML parsed at once, which bounds the memory in use
_LONGEST_REFERENCE = 12  # bytes; &#x10FFFF; has ten
# Real dumps hold characters that XML forbids, both bare and as references.
_FORBIDDEN_REFERENCE = re.compile(
    rb"&#(?:x0*(?:[0-8BCEFbcef]|1[0-9A-Fa-f]|[Dd][89A-Fa-f][0-9A-Fa-f]{2}|[Ff]{3}[EeFf])"
    rb"|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]));"
)
_FORBIDDEN_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))


def _allowed(chunk: bytes) -> bytes:
    codes = np.frombuffer(chunk, np.uint8)
    if codes[codes < ord(" ")].tobytes().strip(b"\t\n\r"):
        chunk = chunk.translate(None, _FORBIDDEN_BYTES)
    return _FORBIDDEN_REFERENCE.sub(b" ", chunk)


class DumpParser:
    """Takes a file's bytes through `write`, and hands batches of its rows to `deliver`.

    The root element tells which table it is. Unused tables deliver nothing. A batch is
    a function that makes the table, which may run on another thread.
    """

    def __init__(self, name: str, deliver: Callable[[Batch], None], first_line: int = 1) -> None:
        self.kind: str | None = None
        self._name = name
        self._deliver = deliver
        self._decoder: codecs.IncrementalDecoder | None = None
        self._held = bytearray()
        self._rows: list[dict[str, str]] = []
        self._lines: list[int] = []
        self._depth = self._fed = self._fed_at_row = 0
        self._lines_unfed = first_line - 1
        self._is_between_rows = False
        self._parser = expat.ParserCreate("utf-8")
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype

    def write(self, data: bytes) -> None:
        is_first = not (self._decoder or self._fed or self._held)
        if is_first and data[:2] in (b"\xff\xfe", b"\xfe\xff"):
            self._decoder = codecs.getincrementaldecoder("utf-16")("replace")
        for start in range(0, len(data), _CHUNK):
            chunk = data[start : start + _CHUNK]
            self._held += self._decoder.decode(chunk).encode() if self._decoder else chunk
            if len(self._held) >= _BATCH or self.kind not in ATTRIBUTES:
                self._take_rows()

    def close(self) -> None:
        self._take_rows()
        self._parse(_allowed(bytes(self._held)), is_final=True)

    def _take_rows(self) -> None:
        """Parse all held rows but the last, which may not be whole yet."""
        if not self._is_between_rows and (first := _FIRST_ROW.search(self._held)):
            self._parse(self._take(first.end()))
        cut = self._held.rfind(ROW)
        if cut <= 0 and len(self._held) >= _BATCH:
            # A character reference must not be cut in two.
            reference = self._held.find(b"&", -_LONGEST_REFERENCE)
            cut = reference if reference >= 0 else len(self._held)
        if cut <= 0:
            return
        xml = self._take(cut)
        if self._is_between_rows and (plain := PlainRows.of(xml)):
            self._hand_on(plain.columns, self._line + plain.lines[:-1])
            self._lines_unfed += int(plain.lines[-1])
        else:
            self._parse(xml)

    def _take(self, count: int) -> bytes:
        taken, self._held = bytes(self._held[:count]), self._held[count:]
        return _allowed(taken)

    def _parse(self, xml: bytes, is_final: bool = False) -> None:
        try:
            self._parser.Parse(xml, is_final)
        except expat.ExpatError as error:
            cause = "the file ends too soon" if error.code in _CUT_SHORT else "the XML is damaged"
            raise InputError(
                f"{self._name}, line {self._line}: {cause} ({expat.ErrorString(error.code)})."
                " Download or unpack it again."
            ) from None
        last_tag = self._fed + xml.rfind(b"<")
        self._is_between_rows = self._depth == 1 and self._fed <= last_tag == self._fed_at_row
        self._fed += len(xml)
        if not self._rows and self._fed - self._fed_at_row > limits.FIELD:
            megabytes = limits.FIELD // limits.MEGABYTE
            raise self._fault(f"a row is longer than the limit of {megabytes} MB")
        rows, lines, self._rows, self._lines = self._rows, self._lines, [], []
        if rows or is_final:
            self._hand_on(lambda names: pl.from_dicts(rows, dict.fromkeys(names, pl.String)), lines)

    @property
    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._lines_unfed

    def _start(self, element: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if element == "row" and self._depth == 2:
            self._rows.append(attributes)
            self._lines.append(self._line)
            self._fed_at_row = self._parser.CurrentByteIndex
        elif self._depth == 1:
            self.kind = element.lower()
        elif self.kind in ATTRIBUTES:
            raise self._fault(f"a Stack Exchange dump has no <{element[:40]}> here")
        elif self._depth > limits.XML_DEPTH:
            raise self._fault("this is not a Stack Exchange dump")

    def _end(self, element: str) -> None:
        self._depth -= 1

    def _refuse_doctype(self, *declaration: object) -> None:
        raise self._fault("a dump has no DOCTYPE, and trustprop loads no XML entities")

    def _fault(self, cause: str) -> InputError:
        return InputError(f"{self._name}, line {self._line}: {cause}.")

    def _hand_on(
        self, columns: Callable[[Iterable[str]], pl.DataFrame], lines: Ints | list[int]
    ) -> None:
        if (kind := self.kind) not in ATTRIBUTES:
            return
        names = ATTRIBUTES[kind]

        def table() -> Table:
            frame = columns(names.values()).select(
                pl.Series(LINE, lines, pl.UInt32),
                **{ours: pl.col(theirs).replace("", None) for ours, theirs in names.items()},
            )
            headings = {ours: simplified(theirs) for ours, theirs in names.items()}
            return Table(self._name, kind, frame, headings, Hints(), Dropped())

        self._deliver(table)
