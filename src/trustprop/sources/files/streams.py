"""Compressed streams and tar archives, read from start to end without going back."""

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
from collections import deque
from collections.abc import Callable, Iterator
from typing import IO, Any, Self

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["decompressed", "is_tar", "joined", "tar_members", "zstd"]

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,  # the digit is the block size
    rb"\xfd7zXZ|\x5d\0\0": lzma.open,  # xz, and the older .lzma
    rb"\x28\xb5\x2f\xfd": zstd.open,
}


def decompressed(head: bytes, stream: IO[bytes]) -> IO[bytes] | None:
    """The stream's content, or None if its first bytes show no compression."""
    for magic, decompress in _COMPRESSIONS.items():
        if re.match(magic, head):
            return decompress(stream)
    return None


def is_tar(head: bytes) -> bool:
    """Detect a tar by its first header's checksum, since the oldest format has no magic number."""
    try:
        tarfile.TarInfo.frombuf(head[: tarfile.BLOCKSIZE], "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def tar_members(chunks: Iterator[bytes]) -> Iterator[tuple[tarfile.TarInfo, IO[bytes]]]:
    """The regular files. Each can be read only until the next is asked for."""
    with tarfile.open(fileobj=joined(chunks), mode="r|", tarinfo=_StrictMember) as archive:
        for member in archive:
            if member.isfile() and (stream := archive.extractfile(member)):
                yield member, stream
    deque(chunks, maxlen=0)  # read to the end, where the compression's checksum is verified


def joined(chunks: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Joined(chunks))


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(rest))
        buffer[:count], self._rest = rest[:count], rest[count:]
        return count


class _StrictMember(tarfile.TarInfo):
    """Raises on a damaged or missing header, which `tarfile` silently takes for the end."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            raise
        except tarfile.HeaderError as error:
            raise tarfile.ReadError(error) from None
