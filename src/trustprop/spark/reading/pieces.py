"""Large files cut between rows, into pieces that can be read separately."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import polars as pl

from trustprop.sources.files import limits
from trustprop.sources.files.decoding import decode, line_breaks
from trustprop.sources.files.opening import File, open_path
from trustprop.sources.groups import Group
from trustprop.sources.platforms import all_exports
from trustprop.sources.reading import Reading, reader_of
from trustprop.sources.stackexchange.dump_xml import ATTRIBUTES, ROW, DumpParser
from trustprop.sources.stackexchange.reader import StackExchange
from trustprop.sources.tables import typed_formats
from trustprop.sources.tables.header import Header, UnknownColumnsError
from trustprop.sources.tables.layouts import kinds_for
from trustprop.sources.tables.parsing import (
    dialect_of,
    frame_header,
    table_from_frame,
    table_from_text,
)
from trustprop.sources.tables.reader import Tables
from trustprop.sources.tables.table import Hints

_OPENING = limits.MEGABYTE  # holds a table's header, or a dump's root element
_SAMPLE_ROWS = 1_000  # of a Parquet file; enough to estimate the size of a row
_LONGEST_BLOCK = 2 * limits.FIELD  # holds a whole row of any allowed length
_WORKBOOK_OR_JSON = rb'PK\x03\x04|\xd0\xcf|(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"'


@dataclass(frozen=True)
class WholeFiles:
    group: Group
    spans_folders: bool = False

    @property
    def path(self) -> Path:
        return self.group.given

    def read(self, reading: Reading) -> None:
        reading.read_group(self.group)


@dataclass(frozen=True)
class ParquetRows:
    """Rows of a Parquet file. Messages call the table `name`, and count rows from `first_row`."""

    path: Path
    start: int
    count: int
    name: str
    first_row: int

    def read(self, reading: Reading) -> None:
        rows = typed_formats.parquet(self.name, self.path, self.start, self.count)
        table = table_from_frame(
            self.name, rows, kinds_for(self.name), reading.hints, self.first_row
        )
        reading.reader(Tables).add(table, self.path.parent.name)


@dataclass(frozen=True)
class _Bytes:
    path: Path
    start: int
    end: int
    first_line: int

    def data(self) -> bytes:
        with self.path.open("rb") as stream:
            stream.seek(self.start)
            return stream.read(self.end - self.start)


@dataclass(frozen=True)
class TextRows(_Bytes):
    def read(self, reading: Reading) -> None:
        name, hints = str(self.path), reading.hints
        text = decode(name, self.data(), hints.encoding)
        table = table_from_text(name, text, *_dialect(self.path, hints), hints, self.first_line)
        reading.reader(Tables).add(table, self.path.parent.name)


@dataclass(frozen=True)
class XmlRows(_Bytes):
    """A piece of XML. `opening` and `closing` are the root's tags, if the piece lacks them."""

    opening: bytes
    closing: bytes

    def read(self, reading: Reading) -> None:
        parser = reading.reader(StackExchange).parser_for(
            str(self.path), self.path.parent.name, self.first_line
        )
        parser.write(self.opening + self.data() + self.closing)
        parser.close()


Piece = WholeFiles | ParquetRows | TextRows | XmlRows


def cut(path: Path, is_named: bool, hints: Hints, size: int) -> list[Piece]:
    """Cut a file into pieces of about `size` bytes. A compressed or rowless file stays whole."""
    spans_folders, pieces = False, list[Piece]()
    for file in open_path(path, is_named, all_exports()):
        kind = reader_of(file, hints)
        spans_folders |= bool(kind and kind.spans_folders)
        if file.stream is not file.raw:
            continue
        is_large_text = file.packed > size and b"\0" not in file.head  # so not UTF-16
        with suppress(UnknownColumnsError):  # a whole read shows if it is a side file or bad input
            if file.head.startswith(b"PAR1") and kind is Tables:
                columns = typed_formats.parquet(file.name, path, 0, 0).columns
                frame_header(file.name, columns, kinds_for(file.name), hints)
                pieces += cut_parquet(path, file.name, size)
            elif is_large_text and kind is StackExchange:
                pieces += _cut_xml(path, file, size)
            elif is_large_text and kind is Tables and not re.match(_WORKBOOK_OR_JSON, file.head):
                pieces += _cut_text(path, file, hints, size)
    return pieces or [WholeFiles(Group(path, [path], {path} if is_named else set()), spans_folders)]


def cut_parquet(path: Path, name: str, size: int, rows_before: int = 0) -> list[ParquetRows]:
    """Pieces of about `size` bytes in memory, judged by the first rows."""
    sample = typed_formats.parquet(name, path, 0, _SAMPLE_ROWS)
    count = pl.scan_parquet(path, glob=False).select(pl.len()).collect().item()
    each = max(int(size * sample.height // (sample.estimated_size() + 1)), 1)
    return [
        ParquetRows(path, start, min(each, count - start), name, rows_before + start + 1)
        for start in range(0, count or 1, each)
    ]


def _cut_xml(path: Path, file: File, size: int) -> list[XmlRows]:
    """Cut before `<row `, which no attribute can hold.

    A comment could hold it, so a file with one among its rows gives no pieces and is read whole.
    """
    opening = file.stream.read(_OPENING).partition(ROW)[0]
    parser = DumpParser(file.name, lambda batch: None)
    parser.write(opening + ROW)
    root = re.search(rb"<(\w+)[^<>]*>\s*$", opening)
    if parser.kind not in ATTRIBUTES or not root:
        return []
    found, start, line = [], 0, 1
    while start < file.packed:
        block = _block(file.stream, start, size + len(opening), ROW)
        if re.search(rb"<[!?]", block[0 if start else len(opening) :]):
            return []
        is_last = start + len(block) == file.packed
        end = len(block) if is_last else max(block.rfind(ROW), 0) or len(block)
        start_tag = b"<%s>" % root[1] if start else b""
        end_tag = b"" if is_last else b"</%s>" % root[1]
        found.append(XmlRows(path, start, start + end, line, start_tag, end_tag))
        start, line = start + end, line + line_breaks(block[:end])
    return found


def _cut_text(path: Path, file: File, hints: Hints, size: int) -> Iterator[TextRows]:
    if b"\n" not in file.head:
        return
    header, separator = _dialect(path, hints)
    start, line = 0, 1
    while start < file.packed:
        wanted, end = size, 0
        while not end:
            block = _block(file.stream, start, wanted, b"\n")
            if start + len(block) == file.packed or wanted > max(size, _LONGEST_BLOCK):
                end = len(block)  # if this cuts a row, it is too long, and reading reports that
            elif start or block.count(b"\n") > header.first:
                end = _end_of_rows(block, separator)
            wanted *= 2
        yield TextRows(path, start, start + end, line)
        start, line = start + end, line + line_breaks(block[:end])


def _block(stream: IO[bytes], start: int, size: int, mark: bytes) -> bytes:
    """`size` bytes, or as many more as it takes to hold `mark` past the start."""
    stream.seek(start)
    block = stream.read(size)
    while block.find(mark, 1) < 0 and len(block) <= _LONGEST_BLOCK and (more := stream.read(size)):
        block += more
    return block


def _end_of_rows(block: bytes, separator: str) -> int:
    """Where the last whole row ends. A line break inside quotes does not end a row."""
    end = block.rfind(b"\n") + 1
    if b'"' not in block:
        return end
    csv.field_size_limit(limits.FIELD)
    lines, whole = io.BytesIO(block[:end]), 0
    texts = (line.decode("latin-1") for line in lines)
    try:
        for _ in csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True):
            whole = lines.tell()
    except csv.Error:  # a row that the block cuts short, or an error that reading will report
        pass
    return whole


def _dialect(path: Path, hints: Hints) -> tuple[Header, str]:
    with path.open("rb") as stream:
        opening = stream.read(_OPENING) + stream.readline(limits.FIELD)
    return dialect_of(
        str(path), decode(str(path), opening, hints.encoding), kinds_for(str(path)), hints
    )
