"""A post is kept only when something shows that it is public."""

import polars as pl

from trustprop.base.errors import InputError, quoted
from trustprop.base.notes import counted, listed, warn
from trustprop.model.platform import PRIVATE, RESTRICTED, UNLISTED, UNPROVEN
from trustprop.model.records import (
    DELETED,
    ERASED,
    ORPHANED,
    QUESTION,
    Records,
    accounts_in_use,
    blanked,
    collected,
    height,
)
from trustprop.sources.platforms import words_of

_CATEGORY = ["origin", "site"]
_THREAD = [*_CATEGORY, "thread"]
_DEEPEST = 5  # categories within categories; Discourse allows three


def each_category_once(copies: pl.DataFrame) -> pl.DataFrame:
    """Merge each category's copies. The last source names it. Any can restrict it, hiding its name.

    A list of categories is dated only by the posts that came with it. So it lifts a restriction
    only if it `is_newest`: if those posts are newer than all that were given before.
    """
    is_restricted = pl.col("is_restricted")
    ordered = copies.sort("origin", "site", "source", "is_restricted", "name", "parent")
    deciding = is_restricted.filter(is_restricted | pl.col("is_newest")).drop_nulls().last()
    once = ordered.group_by("origin", "site", maintain_order=True).agg(
        pl.col("name", "parent").drop_nulls().last(),
        deciding.fill_null(is_restricted.drop_nulls().last()),
        pl.col("workspace", "is_general").drop_nulls().last(),
        pl.max("seen"),
    )
    is_secret = once.select(_CATEGORY).join(_access(once), _CATEGORY, maintain_order="left")
    return once.with_columns(
        name=pl.when(~is_secret["is_restricted"].fill_null(False)).then("name"),
        seen=pl.max("seen").over("origin", "workspace"),  # when its workspace was last listed
    )


def check_provable(posts: pl.LazyFrame, categories: pl.DataFrame, origins: pl.DataFrame) -> None:
    """Raise an error if nothing at all distinguishes the public posts from the private ones."""
    unproven = posts.filter(removed=UNPROVEN).group_by("origin", "site").len().collect()
    for (origin,), sites in unproven.sort("origin", "site").group_by("origin", maintain_order=True):
        words = words_of(origin, origins.lazy())
        if lone := sites.filter(pl.col("site").is_null())["len"].sum():
            raise InputError(
                f"Posts of {quoted(origin)} may be private messages: {words.doubt}"
                f" ({counted(int(lone), 'post')}). {words.remedy}"
            )
        known = _access(categories).filter(origin=origin).drop_nulls("is_restricted")
        if known.is_empty():
            raise InputError(
                f"Nothing shows that a visitor fetched the posts of {quoted(origin)}, so some may"
                f" be in restricted categories. Add {words.listing}, to show which those are."
            )
        if (unknown := sites.join(known, "site", "anti")).height:
            warn(
                f"Left out {counted(int(unknown['len'].sum()), 'post')}, since no file says whether"
                f" these categories are restricted: {listed(unknown['site'].to_list())}. To include"
                f" their posts, give them again with {words.full_listing}."
            )


def shown_threads(posts: pl.LazyFrame, categories: pl.DataFrame) -> pl.DataFrame:
    """The threads that a visitor could read, in categories of which nothing else is known."""
    known = _access(categories).drop_nulls("is_restricted").lazy()
    doubtful = posts.filter(removed=UNPROVEN).join(known, _CATEGORY, "anti").select(_THREAD)
    shown = posts.filter(pl.col("removed").is_null()).select(_THREAD)
    return doubtful.unique().join(shown, _THREAD, "semi").collect()


def only_public(
    records: Records, categories: pl.DataFrame, closed: pl.DataFrame, shown: pl.DataFrame
) -> Records:
    """Blank the posts that are in a restricted category, or are unproven and in an unknown one.

    Posts in a `closed` place are deleted. So are unproven copies of a thread that another copy has
    `shown` to be public, so that the proven copy is kept. The acts on all these posts are deleted
    too, as are the accounts that have nothing left.
    """
    if not height(records.posts.filter(pl.col("thread").is_not_null())):
        return records
    whole = collected(records.posts)
    ignored = shown.with_columns(removed=pl.lit(UNPROVEN))
    posts = whole
    for rows in (closed, ignored):
        posts = posts.join(rows, rows.columns, "anti", maintain_order="left")
    is_restricted = posts.select(_CATEGORY).join(
        _access(categories), _CATEGORY, "left", maintain_order="left"
    )["is_restricted"]
    is_unproven = posts["removed"].eq_missing(UNPROVEN)
    is_private = is_restricted.fill_null(is_unproven) & (is_unproven | posts["removed"].is_null())
    if posts.height == whole.height and not (is_private | is_unproven).any():
        return records
    removed = pl.when(is_private).then(pl.lit(RESTRICTED)).when(~is_unproven).then("removed")
    hidden = whole.select("origin", "id").join(posts.filter(~is_private), ["origin", "id"], "anti")
    acts = records.acts.join(
        hidden.rename({"id": "post"}).lazy(), ["origin", "post"], "anti", maintain_order="left"
    )
    posts = posts.with_columns(pl.when(~is_private).then("account"), removed=removed)
    public = records.replace(posts=posts, acts=acts)
    unseen = set(accounts_in_use(records)) - set(accounts_in_use(public))
    return public.replace(accounts=records.accounts.filter(~pl.col("account").is_in(unseen)))


def without_private_threads(posts: pl.DataFrame) -> pl.DataFrame:
    """Once any page shows that a thread is not public, its older pages are blanked too."""
    private = posts.filter(pl.col("removed").is_in([RESTRICTED, PRIVATE, UNLISTED]))
    if private.is_empty():
        return posts
    latest = (
        private.sort("seen", "removed")
        .group_by("origin", "thread")
        .agg(since=pl.last("seen"), why=pl.last("removed"))
    )
    found = posts.select("origin", "thread", "seen").join(
        latest, ["origin", "thread"], "left", maintain_order="left"
    )
    why = found.select(pl.when(pl.col("seen") < pl.col("since")).then("why")).to_series()
    return blanked(posts.with_columns(pl.col("removed").fill_null(why)), spared=ERASED)


def without_deleted_threads(posts: pl.DataFrame) -> pl.DataFrame:
    """Blank the replies to a deleted question, where the thread's id is the question's own."""
    is_deleted = (pl.col("removed") == DELETED) & (pl.col("id") == pl.col("thread"))
    is_deleted &= pl.col("kind") == QUESTION
    if not posts.select(is_deleted.any()).item():
        return posts
    why = pl.when(is_deleted.any().over("origin", "thread")).then(pl.lit(ORPHANED))
    return blanked(posts.with_columns(pl.col("removed").fill_null(why)), spared=ERASED)


def _access(categories: pl.DataFrame) -> pl.DataFrame:
    """`origin`, `site`, and whether it or any category above it `is_restricted`, if known."""
    own = categories.select("origin", "site", "parent", "is_restricted")
    above = own.rename({"site": "parent", "parent": "next", "is_restricted": "above"})
    for _ in range(_DEEPEST):
        own = own.join(above, ["origin", "parent"], "left").select(
            "origin",
            "site",
            parent="next",
            is_restricted=pl.col("is_restricted")
            | (pl.col("parent").is_not_null() & pl.col("above")),
        )
    return own.drop("parent")
