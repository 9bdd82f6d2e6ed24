"""Folders, archives and compressed files, opened down to the plain files inside them.

Nothing is ever unpacked to disk, so a member named ../x cannot overwrite a file.
"""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from trustprop.base.errors import InputError
from trustprop.sources import limits

_HEAD = 8192  # bytes; enough to recognise every format
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class File:
    """An open file.

    name: what to call it in a message.
    container: the name of the folder or archive that holds it.
    head: its first bytes.
    raw: the file on disk that it came from, and `packed` is that file's size.
    size: its own size, where that is known.
    """

    name: str
    container: str
    stream: IO[bytes]
    raw: IO[bytes]
    packed: int
    size: int | None
    head: bytes = b""

    @property
    def stem(self) -> str:
        """The name without folders or endings."""
        return re.split(r"[\\/]", self.name)[-1].partition(".")[0]

    @property
    def start(self) -> bytes:
        """`head` without a byte order mark, leading blanks or the zero bytes of UTF-16."""
        return self.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")

    def chunks(self) -> Iterator[bytes]:
        total, start = 0, self.raw.tell()
        with _damage_reported(self.name):
            while chunk := self.stream.read(limits.MEGABYTE):
                total += len(chunk)
                limits.check_expansion(self.name, self.raw.tell() - start, total)
                yield chunk

    def read(self) -> bytes:
        """All of it, unless a line of text turns out to be too long."""
        is_text = not self.head.startswith((b"PAR1", b"PK", b"\xd0\xcf"))
        longest = limits.MESSAGE if self.head.lstrip()[:1] in b"[{" else limits.FIELD
        data, unbroken = io.BytesIO(), 0
        for chunk in self.chunks():
            unbroken = 0 if b"\n" in chunk or b"\r" in chunk else unbroken + len(chunk)
            if is_text and unbroken > longest:
                line = data.getvalue().count(b"\n") + 1
                raise InputError(
                    f"{self.name}, line {line}: a line is over the limit of"
                    f" {longest // limits.MEGABYTE} MB."
                )
            data.write(chunk)
        return data.getvalue()


def open_path(path: Path) -> Iterator[File]:
    """The plain files in the file at `path`. Each is open only until the next is asked for."""
    name = "standard input" if str(path) == "-" else str(path)
    with _damage_reported(name):
        stream: IO[bytes] = sys.stdin.buffer if str(path) == "-" else path.open("rb")
        if str(path) == "-" or not stream.seekable():
            spooled = tempfile.TemporaryFile()  # noqa: SIM115 (closed below)
            shutil.copyfileobj(stream, spooled)
            stream = spooled
    with stream:
        size = stream.seek(0, io.SEEK_END)
        yield from _unpacked(File(name, path.absolute().parent.name, stream, stream, size, size), 0)


def _unpacked(file: File, depth: int) -> Iterator[File]:
    if depth > limits.NESTING:
        raise InputError(f"{file.name}: archives are nested more than {limits.NESTING} deep.")
    with _damage_reported(file.name):
        file.stream.seek(0)
        head = file.stream.read(_HEAD)
        file.stream.seek(0)
    for magic, decompress in _COMPRESSIONS.items():
        if head.startswith(magic):
            yield from _unpacked(
                replace(file, stream=decompress(file.stream), size=None), depth + 1
            )
            return
    if head.startswith(b"PK\x03\x04"):
        yield from _zipped(replace(file, head=head), depth)
    else:
        yield replace(file, head=head)


def _zipped(file: File, depth: int) -> Iterator[File]:
    with _damage_reported(file.name):
        archive = zipfile.ZipFile(file.stream)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # a workbook
        file.stream.seek(0)
        yield file
        return
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    limits.check_expansion(file.name, file.packed, sum(member.file_size for member in members))
    for member in members:
        path = PurePosixPath(member.filename)
        if member.filename.endswith("/") or any(map(is_hidden, path.parts)):
            continue
        name = f"{file.name}/{path}"
        with _damage_reported(name):
            stream = archive.open(member)
        container = path.parent.name or Path(file.name).name
        yield from _unpacked(
            File(name, container, stream, file.raw, file.packed, member.file_size), depth + 1
        )


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX")) and name != ".."


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, NotADirectoryError, IsADirectoryError) as error:
        raise InputError(f"{name}: {error.strerror}.") from None
    except (
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
        lzma.LZMAError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{name} is damaged, cut short or locked: {error}.") from None
