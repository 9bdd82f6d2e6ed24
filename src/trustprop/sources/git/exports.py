"""Telling a clone that keeps an export, such as a backup, from a clone of a project's code."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import note, quiet
from trustprop.model.records import IS_OPENING, height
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
_SCRIPTS, _FEW_SCRIPTS = 20, 3  # the most other files beside data that is tracked, or is not
_TRIED = 20  # files
_SURELY_DATA = 50 * MEGABYTE  # a project keeps no such file beside its code


def with_clones(
    sources: Sequence[Any], hints: Hints, known: pl.DataFrame | None = None
) -> list[Any]:
    """The sources, with a `Clone` for each folder that is to be read as history."""
    found = []
    for source in sources:
        path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
        if path and path.name == ".git" and path.is_file():  # a linked working tree's
            found.append(Clone(path.parent, known))
        elif not (path and (history := git_folder(path))):
            found.append(source)
        elif history != path and _holds_export(path, hints):
            note(f"{source} is read as an export. For its commits, give {history}.")
            found.append(source)
        else:
            found.append(Clone(path, known))
    return found


def hint_for(sources: Sequence[Any]) -> str:
    """What to say if nothing was found in a folder that is part of a clone; or else ""."""
    folders = (
        Path(each).expanduser().resolve() for each in sources if isinstance(each, str | Path)
    )
    for folder in filter(Path.is_dir, folders):
        if top := next((above for above in folder.parents if (above / ".git").exists()), None):
            inner = folder.relative_to(top).as_posix()
            return f" For its history, give the whole clone {top}, with `path={inner}`."
    return ""


def _holds_export(folder: Path, hints: Hints) -> bool:
    """Whether a working copy mostly consists of posts or ratings, or keeps some at its top or in
    `data` beside a few scripts. The files that a project's tests read are neither."""
    try:
        with opened(folder) as repository:
            names = repository.files()
    except InputError:  # nothing is committed, or git is not at hand
        names = sorted(path.relative_to(folder).as_posix() for path in folder.glob("[!.]*/**/*.*"))
    names = [name for name in names if not _PAPERWORK.search(name)]
    data = [n for n in names if (_DATA.search(n) or _MAYBE_DATA.search(n)) and not _TEST.search(n)]
    code = len(names) - len(data)
    near = [
        path
        for path in sorted([*folder.glob("[!.]*"), *folder.glob("data/[!.]*")])
        if _DATA.search(path.name)
        and code <= (_SCRIPTS if path.relative_to(folder).as_posix() in data else _FEW_SCRIPTS)
    ]
    if any(_has_rows(path, hints, needs_replies=True) for path in _spread(near)):
        return True
    if not data or len(data) < code:
        return False
    part = fmean(_has_rows(folder / name, hints) for name in _spread(data))
    return part * len(data) >= len(names) / 2


def _spread(files: list[Name]) -> list[Name]:
    return files[:: 1 + len(files) // _TRIED]


def _has_rows(path: Path, hints: Hints, needs_replies: bool = False) -> bool:
    """With `needs_replies`, a table of questions to route does not count."""
    if not path.is_file():
        return False
    if path.stat().st_size > _SURELY_DATA:
        return True
    try:
        with quiet():
            found = read_groups([Group(path, [path], set())], hints)
            rows = ~IS_OPENING | (not needs_replies)
            return any(height(each.acts) or height(each.posts.filter(rows)) for each in found)
    except InputError:  # reading it as an export will say what is wrong
        return path.name.lower().startswith(("posts.", "ratings."))
