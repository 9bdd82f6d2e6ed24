"""Telling a clone that keeps an export, such as a backup, from a clone of a project's code."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import note, quiet
from trustprop.sources.files.limits import MEGABYTE
from trustprop.sources.git.reader import Clone
from trustprop.sources.git.repository import git_folder, opened
from trustprop.sources.groups import Group
from trustprop.sources.reading import read_groups
from trustprop.sources.tables.table import Hints

Name = TypeVar("Name")

_DATA = re.compile(r"(?i)\.([ct]sv|jsonl?|xml|parquet|xlsx|mbox|eml|7z|zip|tar|t?gz|bz2|xz|zst)$")
_MAYBE_DATA = re.compile(r"(?i)\.(txt|edges|edgelist|mtx|graphml)$|(^|/)(out\.[^/]*|\d+)$")
_PAPERWORK = re.compile(r"(?i)\.(md|png|jpe?g|gif|pdf)$|^licen[cs]e|(^|/)\.")
_TEST = re.compile(r"(?i)(^|/)(tests?|testdata|specs?|fixtures|examples?|samples?)/")
_TRIED = 20  # files
_SURELY_DATA = 50 * MEGABYTE  # a project keeps no such file beside its code


def with_clones(
    sources: Sequence[Any], hints: Hints, known: pl.DataFrame | None = None
) -> list[Any]:
    """The sources, with a `Clone` for each folder that is to be read as history."""
    found = []
    for source in sources:
        path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
        if not (path and (history := git_folder(path))):
            found.append(source)
        elif history != path and _holds_export(path, hints):
            note(f"{source} is read as an export. For its commits, give {history}.")
            found.append(source)
        else:
            found.append(Clone(path, known))
    return found


def _holds_export(folder: Path, hints: Hints) -> bool:
    """Whether a working copy has posts or ratings at its top or in `data`, or mostly consists of
    them. The files that a project's tests read are neither."""
    near = (path for place in ("[!.]*", "data/[!.]*") for path in sorted(folder.glob(place)))
    if any(_has_rows(path, hints) for path in _spread([p for p in near if _DATA.search(p.name)])):
        return True
    try:
        with opened(folder) as repository:
            names = repository.files()
    except InputError:  # nothing is committed, or git is not at hand
        names = sorted(path.relative_to(folder).as_posix() for path in folder.glob("[!.]*/**/*.*"))
    names = [name for name in names if not _PAPERWORK.search(name)]
    data = [n for n in names if (_DATA.search(n) or _MAYBE_DATA.search(n)) and not _TEST.search(n)]
    if not data or 2 * len(data) < len(names):
        return False
    tried = _spread(data)
    return 2 * len(data) * sum(_has_rows(folder / n, hints) for n in tried) >= len(names) * len(
        tried
    )


def _spread(files: list[Name]) -> list[Name]:
    return files[:: 1 + len(files) // _TRIED]


def _has_rows(path: Path, hints: Hints) -> bool:
    if not path.is_file():
        return False
    if path.stat().st_size > _SURELY_DATA:
        return True
    try:
        with quiet():
            found = read_groups([Group(path, [path], set())], hints)
            return not all(records.is_empty() for records in found)
    except InputError:  # reading it as an export will say what is wrong
        return path.name.lower().startswith(("posts.", "ratings."))
