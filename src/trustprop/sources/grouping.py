"""Which files belong together, such as the tables of one dump."""

import re
from collections.abc import Callable, Container, Iterator
from pathlib import Path

from trustprop.sources.files import is_hidden

_DUMP_TABLE = re.compile(r"(?i)(.*-)?(posts|users|votes)(\..*)")


def groups(
    path: Path, named: Container[Path], is_store: Callable[[Path], bool]
) -> Iterator[list[Path]]:
    """The groups of files that `path` stands for. `named` is every path that the user gave."""
    if path.is_dir():
        yield from _in_folder(path, is_store)
    elif _is_later_volume(path):
        yield [path.with_suffix(".001")]
    elif table := _DUMP_TABLE.fullmatch(path.name):
        # Someone's own posts.csv may lie beside a users.csv that is nothing to do with it.
        is_dump = table[2].istitle() or table[3].lower().startswith((".xml", ".7z"))
        yield [
            other
            for other in sorted(path.parent.iterdir())
            if (found := _DUMP_TABLE.fullmatch(other.name))
            and found[1] == table[1]
            and (other in named or (is_dump and found[3] == table[3]))
            and not _is_later_volume(other)
        ] or [path]
    else:
        yield [path]


def _in_folder(folder: Path, is_store: Callable[[Path], bool]) -> Iterator[list[Path]]:
    """Each archive alone, and each folder's other files together."""
    entries = [path for path in sorted(folder.iterdir()) if not is_hidden(path.name)]
    files = [path for path in entries if path.is_file() and not _is_later_volume(path)]
    archives = [path for path in files if path.suffix.lower() in (".7z", ".zip", ".001")]
    yield from ([archive] for archive in archives)
    yield sorted(set(files) - set(archives))
    for path in entries:
        is_loop = path.is_symlink() and folder.resolve().is_relative_to(path.resolve())
        if path.is_dir() and not is_store(path) and not is_loop:
            yield from _in_folder(path, is_store)


def _is_later_volume(path: Path) -> bool:
    return bool(re.search(r"\.7z\.(?!001$)\d{3}$", path.name))
