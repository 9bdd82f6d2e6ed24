"""How each commit reached the branch: by which merge, when, and through whose hands."""

import polars as pl

from trustprop.model.marks import fork_keys

_NUMBER = r"^Merge (?:pull request |PR |[\w.-]+/[\w.-]+)?#(\d+)|#(\d+)\)?\.?$"
_FORK = r"^Merge (?:pull request )?#\d+ from ([\w-]+)/"
# `git pull`, and other merges that only bring a branch up to date, accept nobody's work.
_CATCHES_UP = (
    r"^Merge (remote-tracking branch|remote branch|branch '?(\w+/)?(main|master|trunk)'?( |$))"
)


def with_landings(commits: pl.DataFrame) -> pl.DataFrame:
    """The commits other than merges, each with when it `landed`, its `merger` if any, and what it
    `landed_as`: its own id and any "#number" in its subject, then its merge's, and then the
    key of the fork that was merged."""
    number = pl.col("subject").str.extract_groups(_NUMBER).struct
    commits = commits.with_columns(number="#" + pl.coalesce(number["1"], number["2"]))
    fork = fork_keys(commits["subject"].str.extract(_FORK))
    merge = commits.select("commit", "number", "author", "committed", fork=fork)[_merges(commits)]
    has_merge = merge["commit"].is_not_null()
    keys = pl.concat_list("commit", "number", merge["commit"], merge["number"], merge["fork"])
    return commits.with_columns(
        landed=pl.coalesce(merge["committed"], "committed", "written"),
        merger=pl.when(has_merge).then(merge["author"]).otherwise("committer"),
        landed_as=keys.list.drop_nulls(),
    ).filter(pl.col("parents").list.len() < 2)


def _merges(commits: pl.DataFrame) -> pl.Series:
    """For each commit, the row of the nearest merge that brought it in, or null. The newest commit
    must come last."""
    rows = range(commits.height)
    row_of = pl.element().replace_strict(commits["commit"], pl.Series(rows), default=None)
    parents = commits["parents"].list.eval(row_of).to_list() if rows else []
    catches_up = commits["subject"].str.contains(_CATCHES_UP).to_list()
    found: dict[int, int | None] = {}
    branches: list[tuple[int | None, int | None]] = [(len(rows) - 1, None)] if rows else []
    while branches:
        row, merge = branches.pop()
        # A branch's oldest merge is pushed last, and so is the first to claim its commits.
        while row is not None and row not in found:
            found[row] = merge
            first, *sides = parents[row] or [None]
            branches += [(side, None if catches_up[row] else row) for side in sides]
            row = first
    return pl.Series([found.get(row) for row in range(len(rows))], dtype=pl.UInt32)
