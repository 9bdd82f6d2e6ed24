"""A clone's commits as a table, with the files that each changes and renames."""

import secrets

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
_LAST_SECOND = 2**33  # in the year 2242


def read_log(repository: Repository, after: str | None) -> pl.DataFrame:
    """The commits that the commit `after` lacks, parents first: `_FIELDS`, and a list of `entries`.

    Only whole clones can tell that a file was edited and renamed at once.
    """
    start = secrets.token_hex(16)  # no message can hold it
    try:
        text = repository.git(
            *("-c", f"mailmap.file={repository.scratch / 'mailmap'}", "-c", "mailmap.blob="),
            *("log", "-z", "--reverse", "--topo-order", "--name-status", "--encoding=UTF-8"),
            "-M100%" if repository.is_partial else "-M",
            f"--format={start}{'%x00'.join(_FIELDS.values())}",
            *(repository.head, *([f"^{after}"] if after else []), "--"),
        )
    except GitError as error:
        if not repository.is_partial:
            raise
        raise GitError(
            f"{error} A clone made with --filter=tree:0 lacks its folders. Use --filter=blob:none."
        ) from None
    columns = [*_FIELDS, "entries"]
    cells = pl.Series(text.split(start)[1:], dtype=pl.String).str.splitn("\0", len(columns))
    seconds = pl.col("written", "committed").cast(pl.Int64, strict=False)
    return (
        cells.struct.rename_fields(columns)
        .struct.unnest()
        .with_columns(
            pl.col("parents").str.extract_all(r"\w+"),
            pl.from_epoch(pl.when(seconds.is_between(1, _LAST_SECOND)).then(seconds), "s"),
            # Without its parent, a commit seems to add every file.
            pl.when(~pl.col("commit").is_in(repository.boundary)).then(
                pl.col("entries").fill_null("").str.extract_all(_ENTRY)
            ),
        )
    )


def changed_files(commits: pl.DataFrame) -> pl.DataFrame:
    """A row for each `commit` and `path`, with any `old` path, and whether the file `is_edited`
    or only moved."""
    cells = commits.select("commit", "entries").explode("entries").drop_nulls()
    parts = pl.col("entries").str.split("\0").list
    status = parts.get(0)
    files = cells.select(
        "commit",
        status=status,
        path=parts.get(-2),
        old=pl.when(status.str.starts_with("R")).then(parts.get(1)),
        is_edited=status != "R100",
    )
    return _with_moves(files).drop("status")


def _with_moves(files: pl.DataFrame) -> pl.DataFrame:
    """A file was moved if a commit deletes it, and adds one file of that name in another folder."""
    key = ["commit", "name"]
    files = files.with_columns(name=pl.col("path").str.extract(r"([^/]*)$"))
    added, deleted = (files.filter(status=each).unique(key, keep="none") for each in "AD")
    moves = added.join(deleted, key).select("commit", "path", old="path_right")
    files = files.join(
        moves.select("commit", path="old"), ["commit", "path"], "anti", maintain_order="left"
    )
    return files.update(moves, ["commit", "path"], maintain_order="left").drop("name")
