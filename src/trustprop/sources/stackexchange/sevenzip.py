"""A dump's .7z archive, whole or in numbered volumes, streamed in one pass."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import multivolumefile
import py7zr
from py7zr.io import NullIO, WriterFactory

from trustprop.base.errors import InputError, TrustpropError
from trustprop.base.progress import Advance, step
from trustprop.sources.files import limits
from trustprop.sources.files.opening import File
from trustprop.sources.stackexchange.dump_xml import ATTRIBUTES, DumpParser

ParserFor = Callable[[str, str], DumpParser]
"""Makes the parser for a file, from its name and that of its folder or archive."""


def read_archive(file: File, parser_for: ParserFor) -> bool:
    """Feed the archive's posts, users, votes and post links to parsers. True if it has any."""
    path = Path(file.name)
    try:
        with ExitStack() as stack:
            stream: Any = file.stream
            packed = file.packed
            if path.suffix == ".001":
                stream = stack.enter_context(
                    multivolumefile.MultiVolume(path.with_suffix(""), "rb")
                )
                packed = stream.stat().st_size
            archive = stack.enter_context(py7zr.SevenZipFile(stream))
            members = archive.list()
            limits.check_expansion(file.name, packed, sum(m.uncompressed for m in members))
            wanted = {
                member.filename: member.uncompressed
                for member in members
                if PurePosixPath(member.filename).name.lower() in {f"{t}.xml" for t in ATTRIBUTES}
            }
            if not wanted:
                return False
            advance = stack.enter_context(step(f"Reading {path.name}", sum(wanted.values())))
            feeds = _Feeds(file.name, parser_for, advance)
            archive.extract(targets=list(wanted), factory=feeds)
    except (TrustpropError, MemoryError):
        raise
    except Exception as error:  # py7zr lets through whatever its decompressors raise
        raise InputError(
            f"{file.name} is damaged or cut short, or lacks a volume ({error!r:.100})."
            " Download it again."
        ) from None
    for parser in feeds.parsers:
        parser.close()
    return True


@dataclass
class _Feed(NullIO):
    parser: DumpParser
    advance: Advance

    def write(self, data: bytes | bytearray) -> int:
        for start in range(0, len(data), limits.MEGABYTE):
            self.parser.write(chunk := bytes(data[start : start + limits.MEGABYTE]))
            self.advance(len(chunk))
        return len(data)


@dataclass
class _Feeds(WriterFactory):
    archive: str
    parser_for: ParserFor
    advance: Advance
    parsers: list[DumpParser] = field(default_factory=list)

    def create(self, filename: str) -> _Feed:
        container = PurePosixPath(filename).parent.name or Path(self.archive).name
        self.parsers.append(self.parser_for(f"{self.archive}/{filename}", container))
        return _Feed(self.parsers[-1], self.advance)
