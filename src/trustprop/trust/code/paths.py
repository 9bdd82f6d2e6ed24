"""Files and folders as a subject."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from trustprop.base.arrays import Floats, maxima
from trustprop.base.errors import InputError, not_found, quoted
from trustprop.base.notes import listed, note, warn
from trustprop.index.paths import PathIndex
from trustprop.model.paths import matching, within_folders
from trustprop.ranking.network import Network
from trustprop.ranking.subject import Match, Subject
from trustprop.trust.standing import path_index

_GLOB = re.compile(r"[*?\[]")
_MOST_GLOBS = 100  # each is tried on every path
_NAMES_SHOWN = 3
_MOST_SUGGESTED = 20_000  # paths to compare with a misspelt one


def typed_paths(given: str | Path | Sequence[str | Path]) -> list[str]:
    """The paths as git writes them, where "" is the whole repository."""
    paths: list[str] = []
    for each in map(str, [given] if isinstance(given, str | Path) else given):
        lines = re.split(r"[\r\n\0]+", each)
        paths += filter(None, (line.strip().lstrip("\ufeff") for line in lines))
    if not paths:
        raise InputError("`path=` names no file or folder.")
    return list(dict.fromkeys(map(_as_in_git, paths)))


def _as_in_git(path: str) -> str:
    path = path.encode(errors="replace").decode()
    if quoted_by_git := re.fullmatch(r'"((?:[^\\]|\\[0-3][0-7]{2}|\\["\\tn])*)"', path):
        escaped = quoted_by_git[1].encode().decode("unicode_escape")
        path = escaped.encode("latin-1").decode(errors="replace")
    path = posixpath.normpath("/" + path.replace("\\", "/").lstrip("/"))
    return path.removeprefix("/")


def files_meant(index: PathIndex, typed: Sequence[str]) -> dict[str, pl.Series]:
    """The known files that each typed file, folder or glob stands for. A file or folder that is
    known only by a former name stands for what it became."""
    globs = set(filter(_GLOB.search, typed))
    if len(globs) > _MOST_GLOBS and len(globs - set(index.known)) > _MOST_GLOBS:
        raise InputError(f"`path=` takes at most {_MOST_GLOBS} patterns.")
    former = index.renames["old"].unique().sort()
    found = {each: _among(index.known, each) for each in typed}
    return {
        each: files
        if len(files) or not len(old := _among(former, each))
        else index.later_names(old)
        for each, files in found.items()
    }


def files_of_change(index: PathIndex, typed: Sequence[str]) -> list[str]:
    """The files that a new change or issue concerns. A new file stays, since its folders tell."""
    meant = files_meant(index, list(map(_as_in_git, typed)))
    found = (files if len(files) else [each] for each, files in meant.items())
    return sorted({file for files in found for file in files})


def _among(paths: pl.Series, typed: str) -> pl.Series:
    """`paths` are sorted. A name such as app/[id] is taken literally if that finds anything."""
    if not typed:
        return paths
    # The file itself lies between the first two, and the folder's files between the last two.
    bounds = pl.Series([typed + last for last in ("", "\0", "/", chr(ord("/") + 1))])
    file, after, start, end = paths.search_sorted(bounds)
    found = pl.concat([paths[file:after], paths[start:end]])
    if len(found) or not _GLOB.search(typed):
        return found
    try:
        return paths.filter(matching(paths, typed))
    except ValueError:
        raise InputError(f"{quoted(typed)} is not a valid pattern.") from None


def require_paths(network: Network, what: str) -> PathIndex:
    if (index := path_index(network)).cells.is_empty():
        raise InputError(
            f"{what} needs the files of changes, and this data has none.",
            advice="Add a clone with its history, or a column of `paths`.",
        )
    return index


def note_missing_files(network: Network) -> None:
    """Say so if most merged changes came without their list of files."""
    merged = network.dataset.posts.filter("is_contribution", ~pl.col("is_routine"))[
        "thread"
    ].unique()
    known = merged.is_in(path_index(network).cells.filter("is_listed")["thread"].implode()).sum()
    if 2 * known < len(merged):
        note(
            f"{len(merged) - known:,} of the {len(merged):,} merged changes list no files,"
            " so only the files of review comments count.",
            advice="Add a clone as a source to have them all.",
        )


@dataclass(frozen=True)
class Paths(Subject):
    """A post counts if its change touches one of the `paths`. A bulk change counts little."""

    paths: tuple[str, ...] = ()

    @classmethod
    def typed(cls, given: str | Path | Sequence[str | Path]) -> Self:
        paths = typed_paths(given)
        name = ", ".join(path or "/" for path in paths[:_NAMES_SHOWN])
        others = len(paths) - _NAMES_SHOWN
        return cls(f"{name} and {others:,} more" if others > 0 else name, tuple(paths))

    def checked(self, network: Network) -> Self:
        index = require_paths(network, "`path=`")
        unknown = [each for each, files in files_meant(index, self.paths).items() if not len(files)]
        if len(unknown) == len(self.paths):
            folders = (
                within_folders(index.known.to_frame())["folder"].unique().str.strip_suffix("/")
            )
            known = pl.concat([folders.sort(), index.known]).head(_MOST_SUGGESTED)
            raise not_found("file or folder", unknown[0], known)
        if unknown:
            warn(f"No change has touched these, so they are left out: {listed(unknown)}.")
        note_missing_files(network)
        return self

    def match(self, network: Network, credit: Floats | None = None) -> Match:
        index, thread = path_index(network), network.dataset.posts["thread"].to_numpy()
        files = pl.concat(files_meant(index, self.paths).values())
        is_inside = pl.col("path").is_in(files.implode())
        cells = index.cells.filter(is_inside)
        if not cells["is_generated"].all():
            cells = index.weighed.filter(is_inside)
        weight = cells["weight"].to_numpy()
        weights = maxima(cells["thread"].to_numpy(), weight, thread.max(initial=0) + 1)[thread]
        return Match(weights, sharper=weights)

    def answers(self, network: Network) -> pl.DataFrame:
        """Someone's merged changes there, and their reviews of others', each thread once."""
        posts = network.dataset.posts.drop("topics").filter(self.match(network).weights > 0)
        is_work = pl.col("is_contribution") | (pl.col("author") != pl.col("asker"))
        posts = posts.filter("is_answer", is_work).sort("is_contribution", maintain_order=True)
        return posts.unique(["thread", "author"], keep="last", maintain_order=True)
