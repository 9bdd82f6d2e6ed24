"""Which of the user's files are read together, such as the tables of one dump."""

import os
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trustprop.sources.files.exports import passed_over
from trustprop.sources.files.opening import is_hidden
from trustprop.sources.platforms import all_exports
from trustprop.sources.vouch_lists import HIDDEN_PLACE

_DUMP_TABLE = re.compile(r"(?i)(.*-)?(posts|users|votes|postlinks)(\..*)")
_ARCHIVE = re.compile(r"(?i)\.(7z|zip|001|tar(\.\w+)?|t(gz|bz2?|xz|zst))$")
_EXPORT_TABLE = re.compile(
    r"(?i)(question|answer|post|tag|topic|categorie)s?(?![a-z]).*?\.(csv|tsv|txt|parquet|xlsx|jsonl)"
)


@dataclass(frozen=True)
class Group:
    """Files that belong together, found at or under the path `given`.

    `named` holds those that the user listed by name, which are never skipped.
    """

    given: Path
    paths: list[Path]
    named: set[Path]


def grouped(sources: Sequence[Any], is_store: Callable[[Path], bool]) -> Iterator[Any]:
    """Group the paths, and pass frames through. A file that is given twice is yielded once."""
    seen: set[Path] = set()
    named = {Path(s).expanduser() for s in sources if isinstance(s, str | os.PathLike)}
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            yield source
            continue
        for paths in _files_of(given := Path(source).expanduser(), named, is_store):
            real = {path: path.resolve() for path in paths}
            if fresh := [path for path in paths if real[path] not in seen]:
                seen.update(real.values())
                yield Group(given, fresh, named.intersection(fresh))


def _files_of(
    path: Path, named: Container[Path], is_store: Callable[[Path], bool]
) -> Iterator[list[Path]]:
    """The groups of files that `path` stands for. `named` is every path that the user gave."""
    if path.is_dir():
        found = list(_in_folder(path, is_store))
        inner = {file: file.relative_to(path).as_posix() for files in found for file in files}
        skipped = passed_over(str(path), inner.values(), all_exports())
        yield from ([file for file in files if inner[file] not in skipped] for files in found)
    elif _is_later_volume(path):
        yield [path.with_suffix(".001")]
    else:
        yield sorted({*_dump_tables(path, named), *_export_tables(path, named)}) or [path]


def _dump_tables(path: Path, named: Container[Path]) -> list[Path]:
    if not (table := _DUMP_TABLE.fullmatch(path.name)) or not path.exists():
        return []
    # Someone's own posts.csv may lie beside a users.csv that is unrelated.
    is_dump = table[2].istitle() or table[3].lower().startswith((".xml", ".7z"))
    return [
        other
        for other in path.parent.iterdir()
        if (found := _DUMP_TABLE.fullmatch(other.name))
        and found[1] == table[1]
        and (other in named or (is_dump and found[3] == table[3]))
        and not _is_later_volume(other)
    ]


def _export_tables(path: Path, named: Container[Path]) -> list[Path]:
    """Tables given one by one that complete each other, such as questions and their tags."""
    if not (_EXPORT_TABLE.search(path.name) and path.exists()):
        return []
    subjects = {
        other: found[1].lower()
        for other in path.parent.iterdir()
        if other in named and (found := _EXPORT_TABLE.search(other.name))
    }
    return list(subjects) if len(set(subjects.values())) > 1 else []


def _in_folder(folder: Path, is_store: Callable[[Path], bool]) -> Iterator[list[Path]]:
    """Each archive alone, and each folder's other files together."""
    entries = [path for path in sorted(folder.iterdir()) if not is_hidden(path.name)]
    files = [path for path in entries if path.is_file() and not _is_later_volume(path)]
    files += filter(Path.is_file, [folder / HIDDEN_PLACE])
    archives = [path for path in files if _ARCHIVE.search(path.name)]
    yield from ([archive] for archive in archives)
    yield sorted(set(files) - set(archives))
    for path in entries:
        is_loop = path.is_symlink() and folder.resolve().is_relative_to(path.resolve())
        if path.is_dir() and not is_store(path) and not is_loop:
            yield from _in_folder(path, is_store)


def _is_later_volume(path: Path) -> bool:
    return bool(re.search(r"\.7z\.(?!001$)\d{3}$", path.name))
