"""A clone's commits as a table, with the files that each changes and renames."""

import secrets
import time

import polars as pl

from trustprop.sources.git.repository import GitError, Repository

_FIELDS = {
    "commit": "%H",
    "parents": "%P",
    "author": "%aN <%aE>",
    "written": "%at",
    "committer": "%cN <%cE>",
    "committed": "%ct",
    "subject": "%s",
    "message": "%b",
}
_ENTRY = r"R\d+\x00[^\x00]*\x00[^\x00]*\x00|[A-Z]\x00[^\x00]*\x00"
_DAY = 86_400  # seconds
_USUAL_NAME = r"(?i)^(__\w+__|index|main|mod|init|readme|makefile|cmakelists|build|package|\.\w+)\b"


def read_log(repository: Repository, after: str | None) -> pl.DataFrame:
    """The `_FIELDS` of the commits that the commit `after` lacks, parents first. A time in the
    future is null, or everyone else would seem to have left long ago."""
    commits = _log(repository, after, _FIELDS, "--reverse", "--topo-order", "--encoding=UTF-8")
    seconds = pl.col("written", "committed").cast(pl.Int64, strict=False)
    return commits.drop("rest").with_columns(
        pl.col("parents").str.extract_all(r"\w+"),
        pl.from_epoch(pl.when(seconds.is_between(1, time.time() + _DAY)).then(seconds), "s"),
    )


def changed_files(repository: Repository, after: str | None) -> pl.DataFrame:
    """A row for each of those commits and each `path` that it changes, with any `old` path, and
    whether the file `is_edited` or only moved.

    Only a clone with the files' contents can tell that one was edited and renamed at once.
    """
    renames = "-M100%" if repository.is_partial else "-M"
    try:
        commits = _log(repository, after, {"commit": "%H"}, "--name-status", renames)
    except GitError as error:
        if not repository.is_partial:
            raise
        raise GitError(
            f"{error} A clone made with --filter=tree:0 lacks its folders. Use --filter=blob:none."
        ) from None
    # Without its parent, a commit seems to add every file.
    commits = commits.filter(~pl.col("commit").is_in(repository.boundary))
    cells = (
        commits.with_columns(pl.col("rest").str.extract_all(_ENTRY)).explode("rest").drop_nulls()
    )
    parts = pl.col("rest").str.split("\0").list
    status = parts.get(0)
    files = cells.select(
        "commit",
        status=status,
        path=parts.get(-2),
        old=pl.when(status.str.starts_with("R")).then(parts.get(1)),
        is_edited=status != "R100",
    )
    return (_with_moves(files) if repository.is_partial else files).drop("status")


def _log(
    repository: Repository, after: str | None, fields: dict[str, str], *options: str
) -> pl.DataFrame:
    """A column for each of the `fields`, and the `rest` of what git prints for each commit."""
    start = secrets.token_hex(16)  # no message can hold it
    text = repository.git(
        *("log", "-z", *options, f"--format={start}{'%x00'.join(fields.values())}"),
        *(repository.head, *([f"^{after}"] if after else []), "--"),
    )
    cells = pl.Series(text.split(start)[1:], dtype=pl.String).str.splitn("\0", len(fields) + 1)
    return cells.struct.rename_fields([*fields, "rest"]).struct.unnest()


def _with_moves(files: pl.DataFrame) -> pl.DataFrame:
    """A file was moved if a commit deletes it, and adds one file of that name in another folder."""
    key = ["commit", "name"]
    files = files.with_columns(name=pl.col("path").str.extract(r"([^/]*)$"))
    added, deleted = (files.filter(status=each).unique(key, keep="none") for each in "AD")
    moves = (
        added.filter(~pl.col("name").str.contains(_USUAL_NAME))
        .join(deleted, key)
        .select("commit", "path", old="path_right")
    )
    files = files.join(
        moves.select("commit", path="old"), ["commit", "path"], "anti", maintain_order="left"
    )
    return files.update(moves, ["commit", "path"], maintain_order="left").drop("name")
