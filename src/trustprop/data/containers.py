"""Posts that a newer whole copy of their container lacks, and that were therefore removed.

A container is what a file holds in full: a thread's comments, a channel's day, or a dump's site.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import counted, listed, note
from trustprop.data.privacy import UNPROVEN
from trustprop.data.records import DELETED, GONE, MAIL, SCHEMAS, Records, height, stacked

KEEP, REMOVE = "keep", "remove"
"""The user's choice for what newer files lack, where they do not show why."""

COPY = ["source", "origin", "id", "seen"]
"""The columns that tell one copy of a post from another."""

_CONTAINER = ["origin", "container"]
_MOST_LACKING = 1 / 3  # of the posts of its period; a file that lacks more is an extract
_STANDS = pl.col("removed").fill_null(UNPROVEN) == UNPROVEN


def newest_copies(wholes: pl.DataFrame) -> pl.DataFrame:
    """The last copy of each container, from rows that have a `source`."""
    return _last(wholes.drop_nulls("posts"), "seen", "source").sort(_CONTAINER)


def lacking_from_containers(sources: Sequence[Records], absent: str | None) -> pl.DataFrame:
    """The COPY columns of posts that are gone, with the reason for which each is `removed`."""
    wholes = stacked(sources, "containers")
    copies = _copies(sources).filter(pl.col("container").is_not_null(), _STANDS).collect()
    # A message is still there if its export files it under another day.
    present = wholes.select("origin", id="posts", whole_seen="seen", whole_source="source")
    present = present.explode("id", empty_as_null=False)

    def lacking(chosen: pl.DataFrame) -> pl.DataFrame:
        facts = chosen.select(
            *_CONTAINER,
            "is_final",
            has_file=pl.col("posts").is_not_null(),
            whole_seen="seen",
            whole_source="source",
        )
        return copies.join(facts, _CONTAINER).join(present, present.columns, "anti")

    seen, is_given_later = pl.col("whole_seen"), pl.col("whole_source") > pl.col("source")
    is_newer = (seen > pl.col("seen")) | ((seen == pl.col("seen")) & is_given_later)
    gone = lacking(_last(wholes, "seen", "source")).filter(is_newer)
    # An export of an earlier period looks older than it is. So does one whose last post was
    # deleted. But where nothing can be restored, a post from before its end can only be gone.
    by_older = lacking(_last(wholes, "source", "seen")).filter(is_given_later)
    is_sure = pl.col("is_final") & (pl.col("created") < seen) | pl.lit(absent == REMOVE)
    gone = pl.concat([gone, by_older.filter(is_sure)])
    if not absent and (doubtful := by_older.join(gone, COPY, "anti")["id"].n_unique()):
        note(
            f"Kept {counted(doubtful, 'post')} that the later files lack, since those files seem"
            " to be the older ones. If they are not, give `absent=remove`."
        )
    # A day's only message takes the day's file with it. If several went, the file may be missing.
    is_unclear = ~pl.col("has_file") & (pl.col("id").n_unique().over(_CONTAINER) > 1)
    if not absent and (unclear := gone.filter(is_unclear)).height:
        raise InputError(
            f"An export has no file for {listed(sorted(set(unclear['container'])))}, where another"
            f" has {counted(unclear['id'].n_unique(), 'message')}. If those were deleted, give"
            " `absent=remove`. If the export leaves out some days, give `absent=keep`."
        )
    if absent == KEEP:
        gone = gone.filter("has_file")
    reason = pl.when("is_final").then(pl.lit(DELETED)).otherwise(pl.lit(GONE))
    return gone.select(*COPY, removed=reason)


def lacking_from_sites(
    sources: Sequence[Records],
    seen: Sequence[Mapping[str, datetime | None]],
    dumps: set[str],
    absent: str | None,
) -> list[pl.DataFrame]:
    """The same for dumps and tables. A dump is its site's whole copy, but a table may be filtered.

    seen: for each source and origin, when its copies were made.
    """
    found = []
    origins = {origin for times in seen for origin in times} - {MAIL}
    for origin in sorted(origins) if absent != KEEP else ():
        ages = [(at[origin] or datetime.min, n) for n, at in enumerate(seen) if origin in at]
        if len(ages) < 2:
            continue
        end, newest = max(ages)
        copies = _copies(sources).filter(pl.col("address").is_null(), origin=origin)
        whole = copies.filter(pl.col("removed").ne_missing(GONE), source=newest)
        if not (start := whole.select(pl.min("created")).collect().item()):
            continue
        expected = copies.filter(
            pl.col("source") != newest, pl.col("created").is_between(start, end), _STANDS
        )
        lacking = expected.join(whole, "id", "anti").select(COPY).collect()
        if not 0 < lacking.height < _MOST_LACKING * height(expected):
            continue
        if origin in dumps or absent == REMOVE:
            found.append(lacking.with_columns(removed=pl.lit(GONE)))
        elif (lacking["source"] < newest).any():
            note(
                f"Kept {counted(lacking['id'].n_unique(), 'post')} that the newer table lacks. If"
                " it is a whole export, so that they were deleted, give `absent=remove`."
            )
    return found


def _copies(sources: Sequence[Records]) -> pl.LazyFrame:
    columns = ("origin", "id", "container", "address", "created", "seen", "removed")
    return pl.concat(
        source.posts.select(*columns, source=pl.lit(number, pl.Int32))
        for number, source in enumerate(sources)
    )


def _last(wholes: pl.DataFrame, *order: str) -> pl.DataFrame:
    """Of two that tie, the content decides, so row order does not."""
    posts = pl.col("posts").list
    ordered = wholes.sort(*order, posts.len(), posts.join(" "))
    return ordered.unique(_CONTAINER, keep="last").select(*SCHEMAS["containers"], "source")
