"""Posts that a newer whole copy of their container lacks, and that were therefore removed.

A container is what a file holds in full: a thread's comments, a channel's day, or a dump's site.
A later copy that has such a post brings it back.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.notes import counted, listed, note
from trustprop.model.platform import UNPROVEN
from trustprop.model.records import GONE, Records, height, stacked, stacked_posts
from trustprop.sources.platforms import on_mailing_list, platform_named, words_of

KEEP, REMOVE = "keep", "remove"
"""The values of `absent`, which says what to do with posts that newer files lack."""

COPY = ["source", "origin", "id", "seen"]
"""The columns that tell one copy of a post from another."""

_CONTAINER = ["origin", "container"]
_EXPORT = ["origin", "whole_source", "whole_seen"]
_STANDS = pl.col("removed").fill_null(UNPROVEN) == UNPROVEN
_IS_DAY = pl.col("start").is_not_null()
_IS_GIVEN_LATER = pl.col("whole_source") > pl.col("source")

_MOST_LACKING = 1 / 3  # of the posts of its period; a dump that lacks more was filtered
_MOST_DELETED, _FEW = 1 / 10, 5  # the same limit for a chat; _FEW missing posts always pass
_WHOLE_CRAWL = 0.9  # of all known threads
_ZONES = timedelta(hours=12)  # by which two exports may differ in where a day starts


def newest_copies(sources: Sequence[Records], absent: str | None) -> pl.DataFrame:
    """The newest copy of each container. Empty under KEEP, so later updates keep the posts too."""
    wholes = stacked(sources, "containers").filter(pl.col("posts").is_not_null(), absent != KEEP)
    return _last(wholes, "seen", "source").drop("source").sort(_CONTAINER)


def lacking_from_containers(
    sources: Sequence[Records], origins: pl.DataFrame, absent: str | None
) -> pl.DataFrame:
    """The COPY columns of the posts that are gone, and why they are `removed`."""
    wholes = stacked(sources, "containers").filter(absent != KEEP)
    copies = _copies(sources).filter(pl.col("container").is_not_null(), _STANDS).collect()
    lacking = _lacking(copies, wholes)
    if absent != REMOVE:
        proven = lacking.filter(_is_newer() & ~_may_be_left_out())
        _check_deleted(proven.filter(_IS_DAY), wholes, origins)
        kept = lacking.filter(_IS_GIVEN_LATER, "has_folder").join(proven, COPY, "anti")
        if kept.height:
            note(
                f"Kept {counted(kept['id'].n_unique(), 'post')} that the later files lack, since"
                " those may be older, or cut short. If they were deleted, give `absent=remove`."
            )
        lacking = proven
    return lacking.filter(_is_newer() | _IS_GIVEN_LATER).select(*COPY, removed=pl.lit(GONE))


def _lacking(copies: pl.DataFrame, wholes: pl.DataFrame) -> pl.DataFrame:
    """Each copy of a post that the newest or the last given copy of its container lacks.

    The container's columns are joined to it, with its `whole_seen` and `whole_source`.
    """
    each, container = ("origin", "source"), pl.col("container").n_unique()
    is_whole_crawl = container.over(each) >= _WHOLE_CRAWL * container.over("origin")
    wholes = wholes.with_columns(
        has_folder=pl.col("posts").is_not_null().any().over(*each, "site", "seen"),
        crawled=pl.when(is_whole_crawl).then(pl.max("seen").over(each)),
    )
    chosen = pl.concat([_last(wholes, "seen", "source"), _last(wholes, "source", "seen")])
    named = {"seen": "whole_seen", "source": "whole_source"}
    chosen = chosen.with_columns(has_file=pl.col("posts").is_not_null()).drop("posts", "site")
    # A message is still there if its export files it under another day.
    present = wholes.rename(named).select(*_EXPORT, id="posts").explode("id", empty_as_null=False)
    copies = copies.with_columns(
        earliest=pl.min("created").over("origin"),
        latest=pl.max("created").over("origin"),
        last_crawled=pl.when(pl.col("id").is_in(present["id"].implode())).then(
            pl.max("seen").over(each)
        ),
        is_alone=pl.col("id").n_unique().over("origin", "site") == 1,
    )
    found = copies.join(chosen.rename(named).unique(), _CONTAINER)
    return found.join(present, present.columns, "anti")


def _is_newer() -> pl.Expr:
    """Whether the container's copy is newer than the post's, even if its `seen` is not later.

    Deleting the latest post makes a copy look older. It still counts as newer if it was given later
    and either is a chat's export that covers the post's time, or is from a newer crawl of the site.
    """
    seen = pl.col("whole_seen")
    is_new_crawl = pl.col("crawled") > pl.col("last_crawled")
    is_proven = pl.when(_IS_DAY).then(pl.col("created") < seen).otherwise(is_new_crawl)
    is_as_new = (seen == pl.col("seen")) | is_proven
    return (seen > pl.col("seen")) | (is_as_new & _IS_GIVEN_LATER)


def _may_be_left_out() -> pl.Expr:
    """Whether a post may be missing only because an export omits its channel or part of its day."""
    created, start, end = pl.col("created"), pl.col("start"), pl.col("end")
    is_before = (created < start) & (pl.col("earliest") < start - _ZONES)
    is_after = (created > end) & (pl.col("latest") > end + _ZONES)
    return _IS_DAY & (is_before | is_after | ~(pl.col("has_folder") | pl.col("is_alone")))


def _check_deleted(gone: pl.DataFrame, wholes: pl.DataFrame, origins: pl.DataFrame) -> None:
    """Stop where a chat's export lacks more than its members are likely to have deleted.

    A day has no file if its only message was deleted. A missing day that had several messages was
    more likely left out of the export.
    """
    count = gone["id"].n_unique()
    exports = gone.select("origin", source="whole_source", seen="whole_seen")
    held = int(wholes.join(exports, exports.columns, "semi")["posts"].list.len().sum())
    has_no_file = ~pl.col("has_file") & (pl.col("id").n_unique().over(_CONTAINER) > 1)
    if count > max(_FEW, _MOST_DELETED * (held + count)) or gone.filter(has_no_file).height:
        days = gone["created"].dt.to_string("%F").unique().sort().to_list()
        posts = counted(count, words_of(gone["origin"][0], origins.lazy()).post)
        raise InputError(
            f"One export lacks {posts} that another has, from {listed(days)}."
            " If they were deleted, give `absent=remove`. If it holds only some days or threads,"
            " give `absent=keep`."
        )


def lacking_from_sites(
    sources: Sequence[Records],
    seen: Sequence[Mapping[str, datetime | None]],
    origins: pl.DataFrame,
    absent: str | None,
) -> list[pl.DataFrame]:
    """As `lacking_from_containers`, where the container is a whole site. A table or a backup may
    have been filtered, so its missing posts are removed only if the user says so.

    seen: for each source and origin, when its copies were made.
    """
    found = []
    platforms = dict(origins.select("origin", "platform").rows())
    chats = {each for source in sources for each in _chats(source)}
    clones = set(stacked(sources, "clones")["origin"])
    sites = pl.DataFrame(
        {"origin": [origin for times in seen for origin in times]}, {"origin": pl.String}
    )
    sites = sites.filter(~on_mailing_list(), absent != KEEP)
    for origin in sorted(set(sites["origin"]) - chats - clones):
        platform = platform_named(platforms.get(origin))
        ages = [(at[origin] or datetime.min, n) for n, at in enumerate(seen) if origin in at]
        if len(ages) < 2:
            continue
        end, newest = max(ages)
        key = "thread" if platform.exports_whole_threads else "id"
        copies = _copies(sources).filter(origin=origin).with_columns(key=key)
        whole = copies.filter(pl.col("removed").ne_missing(GONE), source=newest)
        if not (start := whole.select(pl.min("created")).collect().item()):
            continue
        expected = copies.filter(
            pl.col("source") != newest, pl.col("created").is_between(start, end), _STANDS
        )
        lacking = expected.join(whole, "key", "anti").select(COPY).collect()
        if not 0 < lacking.height < _MOST_LACKING * height(expected):
            continue
        if platform.exports_whole_sites or absent == REMOVE:
            found.append(lacking.with_columns(removed=pl.lit(GONE)))
        elif (lacking["source"] < newest).any():
            note(
                f"Kept {counted(lacking['id'].n_unique(), 'post')} that the newer files lack. If"
                " those are a whole export, so that the posts were deleted, give `absent=remove`."
            )
    return found


def _chats(source: Records) -> pl.Series:
    return source.containers.filter(_IS_DAY).select(pl.col("origin").unique()).collect().to_series()


def _copies(sources: Sequence[Records]) -> pl.LazyFrame:
    columns = ("origin", "id", "site", "thread", "container", "created", "seen")
    return stacked_posts(sources).select(*columns, "removed", "source")


def _last(wholes: pl.DataFrame, *order: str) -> pl.DataFrame:
    """One copy of each container. Ties are broken by content, so row order does not matter."""
    posts = pl.col("posts").list
    return wholes.sort(*order, posts.len(), posts.join(" ")).unique(_CONTAINER, keep="last")
