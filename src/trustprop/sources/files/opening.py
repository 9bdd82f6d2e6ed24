"""Folders, archives and compressed files, opened down to the plain files inside them.

Nothing is ever unpacked to disk, so a member named ../x cannot overwrite a file.
"""

import io
import lzma
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

from trustprop.base.errors import InputError
from trustprop.model.platform import Export
from trustprop.sources.files import limits, streams
from trustprop.sources.files.exports import passed_over

HEAD = 8192
"""The number of leading bytes used to recognise a file."""

_LONGER_HEAD = limits.MEGABYTE  # holds the longest post that a platform allows
_ZIP, _SEVEN_ZIP = b"PK\x03\x04", b"7z\xbc\xaf"


@dataclass(frozen=True)
class File:
    """An open file.

    name: what to call it in a message.
    container: the name of the folder or archive that holds it.
    head: its first bytes.
    longer_head: more of them, for JSON, whose first value may be a long post.
    raw, packed: the file on disk that it came from, and that file's size.
    size: its own size, where that is known.
    can_seek: false within a tar archive, which is read in one pass.
    is_found: it was found in a folder or archive, not given by name, so may be a side file.
    """

    name: str
    container: str
    stream: IO[bytes]
    raw: IO[bytes]
    packed: int
    size: int | None
    head: bytes = b""
    longer_head: bytes = b""
    can_seek: bool = True
    is_found: bool = False

    @property
    def stem(self) -> str:
        """The name without folders or endings."""
        return re.split(r"[\\/]", self.name)[-1].partition(".")[0]

    @cached_property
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

    @property
    def opening(self) -> bytes:
        """`head` without its last line, if that line is incomplete."""
        end = max(self.head.rfind(b"\n"), self.head.rfind(b"\r"))
        return self.head[:end] if len(self.head) == HEAD and end > 0 else self.head

    def read(self) -> bytes:
        """The whole content. Raises if a line of text is too long."""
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


def open_path(path: Path, is_named: bool = True, exports: Sequence[Export] = ()) -> Iterator[File]:
    """The plain files in the file at `path`. Each is open only until the next is asked for.

    Where an archive holds one of the `exports`, its attachments are left out.
    """
    name = "standard input" if str(path) == "-" else str(path)
    with _damage_reported(name):
        stream: IO[bytes] = sys.stdin.buffer if str(path) == "-" else path.open("rb")
        if str(path) == "-" or not stream.seekable():
            spooled = tempfile.TemporaryFile()  # noqa: SIM115 (closed below)
            shutil.copyfileobj(stream, spooled)
            stream = spooled
    with stream:
        size = stream.seek(0, io.SEEK_END)
        folder = path.absolute().parent.name
        file = File(name, folder, stream, stream, size, size, is_found=not is_named)
        yield from _unpacked(file, exports, 0)


def _unpacked(file: File, exports: Sequence[Export], depth: int) -> Iterator[File]:
    if depth > limits.NESTING:
        raise InputError(f"{file.name}: archives are nested more than {limits.NESTING} deep.")
    file = _with_head(file)
    if unpacked := streams.decompressed(file.head, file.stream):
        yield from _unpacked(replace(file, stream=unpacked, size=None), exports, depth + 1)
    elif streams.is_tar(file.head):
        yield from _tarred(file, exports, depth)
    elif file.head.startswith(_ZIP):
        yield from _zipped(file, exports, depth)
    else:
        yield file


def _with_head(file: File) -> File:
    """The file with its `head`, and its stream at the start."""
    with _damage_reported(file.name):
        if file.can_seek:
            file.stream.seek(0)
        file = replace(file, head=file.stream.read(HEAD), longer_head=b"")
        if len(file.head) == HEAD and file.start.startswith((b"{", b"[")):
            file = replace(file, longer_head=file.head + file.stream.read(_LONGER_HEAD))
        if file.can_seek:
            file.stream.seek(0)
            return file
    chunks = chain([file.longer_head or file.head], file.chunks())
    # Buffer an archive in memory, since its files are listed before any is read.
    if file.head.startswith((_ZIP, _SEVEN_ZIP)) or streams.is_tar(file.head):
        return replace(file, stream=io.BytesIO(b"".join(chunks)), can_seek=True)
    return replace(file, stream=streams.joined(chunks))


def _tarred(file: File, exports: Sequence[Export], depth: int) -> Iterator[File]:
    """A tar's files in their stored order, since seeking back would decompress it all again."""
    with _damage_reported(file.name):
        names, total = [], 0
        for member, _ in streams.tar_members(file.chunks()):
            names.append(member.name)
            total += member.size
            limits.check_expansion(file.name, file.packed, total)
        wanted = _wanted(file, names, exports)
        file.stream.seek(0)
        for member, stream in streams.tar_members(file.chunks()):
            if member.name in wanted:
                inner = _member(file, member.name, stream, member.size)
                yield from _unpacked(replace(inner, can_seek=False), exports, depth + 1)


def _zipped(file: File, exports: Sequence[Export], depth: int) -> Iterator[File]:
    with _damage_reported(file.name):
        archive = zipfile.ZipFile(file.stream)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # a workbook
        file.stream.seek(0)
        yield file
        return
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    limits.check_expansion(file.name, file.packed, sum(member.file_size for member in members))
    wanted = _wanted(file, [name for name in archive.namelist() if not name.endswith("/")], exports)
    for member in (each for each in members if each.filename in wanted):
        with _damage_reported(f"{file.name}/{member.filename}"):
            stream = archive.open(member)
        inner = _member(file, member.filename, stream, member.file_size)
        yield from _unpacked(inner, exports, depth + 1)


def _wanted(archive: File, names: list[str], exports: Sequence[Export]) -> set[str]:
    shown = {name for name in names if not any(map(is_hidden, PurePosixPath(name).parts))}
    return shown - passed_over(archive.name, shown, exports)


def _member(archive: File, name: str, stream: IO[bytes], size: int) -> File:
    # A name in a tar archive may hold bytes that are not valid text.
    path = PurePosixPath(name.encode(errors="replace").decode())
    container = path.parent.name or Path(archive.name).name
    inner = f"{archive.name}/{path}"
    return File(inner, container, stream, archive.raw, archive.packed, size, is_found=True)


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
        streams.zstd.ZstdError,
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{name} is damaged, cut short or locked: {error}.") from None
