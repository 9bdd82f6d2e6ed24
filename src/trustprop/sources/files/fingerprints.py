"""Hashes of the files that an update read, so that the next one can skip unchanged files."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import polars as pl

from trustprop.base.fitted import Saved
from trustprop.base.progress import step
from trustprop.sources.groups import Group

FETCH_STATE = ".trustprop-fetch.json"
"""The file that marks a folder as written by `fetch`."""


@dataclass(frozen=True)
class Fingerprints:
    """threads: a hash for each thread that `fetch` saved, since those can be read on their own.
    rest: one hash for all other files, which may depend on each other. None matches nothing.
    """

    NAME: ClassVar[str] = "fingerprints"
    VERSION: ClassVar[int] = 1

    threads: frozenset[str] = frozenset()
    rest: str | None = None

    def save(self) -> Saved:
        threads = pl.LazyFrame({"hash": sorted(self.threads)}, {"hash": pl.String})
        return Saved({"threads": threads}, {"rest": self.rest})

    @classmethod
    def load(cls, saved: Saved) -> Self:
        return cls(frozenset(saved.tables["threads"].collect()["hash"]), saved.values["rest"])


def unread(groups: list[Any], known: Fingerprints, release: str) -> tuple[list[Any], Fingerprints]:
    """What is left to read of these groups and frames, and the fingerprints of them all.

    Another `release` of trustprop, or other readers, may find more in the same files.
    """
    if not all(isinstance(each, Group) and _can_be_read_twice(each.paths) for each in groups):
        return groups, Fingerprints()
    threads, others = {}, [release, _readers_hash()]
    try:
        with step("Looking for changes"):
            for group in groups:
                is_fetched = (group.given / FETCH_STATE).is_file()
                for path in group.paths:
                    if is_fetched and path.suffix == ".json" and path.stem.isdecimal():
                        threads[path] = _hash(path, group)
                    else:
                        others += (_hash(file, group) for file in _volumes(path))
    except OSError:  # the reader will say what is wrong
        return groups, Fingerprints()
    rest = hashlib.sha256(" ".join(others).encode()).hexdigest()
    found = Fingerprints(frozenset(threads.values()), rest)
    if rest != known.rest:
        return groups, found
    if found.threads <= known.threads:
        return [], found
    return [
        replace(group, paths=[p for p in group.paths if threads.get(p) not in known.threads])
        for group in groups
    ], found


def _readers_hash() -> str:
    """A hash of the code that reads and merges, since that can change between releases too."""
    package, folders = Path(__file__).parents[2], ("base", "model", "sources", "intake")
    files = sorted(file for name in folders for file in (package / name).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _can_be_read_twice(paths: Sequence[Path]) -> bool:
    return all(str(path) != "-" and path.is_file() for path in paths)


def _volumes(path: Path) -> list[Path]:
    """The file, or all volumes of a split archive, since a group lists only the first."""
    if path.suffix != ".001":
        return [path]
    return sorted(other for other in path.parent.iterdir() if other.stem == path.stem)


def _hash(path: Path, group: Group) -> str:
    """Hash the content, and the names of the file and its folder, which affect how it is read."""
    name = (*path.absolute().parts[-2:], group.given.absolute().name, path in group.named)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(ascii(name).encode())).hexdigest()
