"""Choosing which copy of a post to keep."""

from datetime import timedelta

import polars as pl

from trustprop.base.errors import InputError, quoted
from trustprop.model.platform import PRIVATE, UNLISTED
from trustprop.model.records import (
    DELETED,
    ERASED,
    EVIDENCE,
    Dropped,
    assigned_accounts,
    blanked,
    collected,
)
from trustprop.sources.platforms import on_mailing_list

_KEY = ["origin", "id"]
_POST = "post"  # a number for each key, which is far quicker to sort and to group by
_RESPELT = timedelta(days=1)  # by which two exports can differ, in their zones or their precision
_OPTIONAL = ("created", "site", "title", "tags", "score", "accepted", "accepted_answer", "words")
_OPTIONAL_EVIDENCE = ("thread_kind", "state", "landed_as", *EVIDENCE)
_HAS_NO_AUTHOR = pl.col("removed").is_null() & pl.col("account").is_null()


def each_post_once(
    posts: pl.DataFrame, is_live: pl.Expr, dropped: Dropped
) -> tuple[pl.DataFrame, pl.Series]:
    """The newest copy of each post, with its `source`, in a fixed order; and the accounts that
    lost a post or an assignment. `is_live` is whether a post's platform `exports_whole_threads`."""
    if is_in_order(posts.lazy()):
        return _settled(blanked(posts)), _taken_down(posts, is_live)
    order = posts.select(pl.arg_sort_by("origin", pl.col("id").str.len_bytes(), "id")).to_series()
    posts = posts[order].with_columns(pl.struct(_KEY).rle_id().alias(_POST))
    is_repeated = posts[_POST].is_duplicated()
    copies = posts.filter(is_repeated).with_columns(
        is_behind=_is_behind(posts).filter(is_repeated),
        words_hash=pl.when(pl.col("words").list.len() > 0).then(
            pl.col("words").to_physical().hash()
        ),
    )
    _check_same_post(copies, is_live)
    copies = _oldest_first(copies, is_live).set_sorted(_POST)
    removed, account = pl.col("removed"), pl.col("account")
    # On a named site, a post that has lost its author is that of a deleted account.
    is_on_site = (pl.col("origin") != "") & ~on_mailing_list()
    is_ownerless = (_HAS_NO_AUTHOR & is_on_site).any().over(_POST)
    # With another date, the copy of an erased post may be another community's post.
    is_doubtful = _if_ever(ERASED).is_not_null() & (pl.col("created").n_unique().over(_POST) > 1)
    latest = _filled(copies).with_columns(
        account=pl.when(~is_ownerless & ~is_doubtful).then(account),
        removed=pl.coalesce(_if_ever(DELETED), removed, _if_ever(ERASED)),
    )
    latest = latest.select(posts.columns).filter(pl.col(_POST).is_last_distinct())
    dropped.add("repeated post", copies.height - latest.height)
    chosen = pl.concat([posts.filter(~is_repeated), latest]).sort(_POST).drop(_POST)
    # `erase` comes next, and learns from a fresh copy of an erased post what else to remove.
    standing = _settled(blanked(chosen, spared=ERASED))
    unassigned = assigned_accounts(posts.lazy()).join(
        assigned_accounts(standing.lazy()), "account", "anti"
    )
    former = [copies.filter(is_ownerless), unassigned.collect()]
    losers = pl.concat([*(rows["account"] for rows in former), _taken_down(posts, is_live)])
    return standing, losers.drop_nulls().unique()


def _settled(posts: pl.DataFrame) -> pl.DataFrame:
    """Reconcile the columns that may have been filled from different copies.

    A thread is open or closed as `closed` says, unless a reader found it merged or a draft.
    """
    kind, state, is_open = pl.col("thread_kind"), pl.col("state"), pl.col("closed").is_null()
    usual = pl.when(is_open).then(pl.lit("open")).otherwise(pl.lit("closed"))
    is_kept = kind.is_null() | (state == "merged") | ((state == "draft") & is_open)
    has_paths = (pl.col("paths").list.len() > 0).fill_null(False)
    return posts.with_columns(
        pl.when(is_kept).then(state).otherwise(usual).cast(posts["state"].dtype),
        pl.when(kind.is_null() | ~has_paths).then(kind).otherwise(pl.lit("change")),
        pl.when(pl.col("account").is_not_null()).then("role"),
    )


def _taken_down(posts: pl.DataFrame, is_live: pl.Expr) -> pl.Series:
    """The authors of removed posts, on platforms whose accounts are known only by their posts."""
    rows = posts.select(*_KEY, "account", "removed").filter(is_live)
    is_removed = pl.col("removed").fill_null(ERASED) != ERASED
    return rows.filter(is_removed.any().over(_KEY))["account"].drop_nulls().unique()


def is_in_order(posts: pl.LazyFrame) -> bool:
    """Whether each row sorts after the previous one. Shorter ids come first, as in a dump."""
    origin, name, length = pl.col("origin"), pl.col("id"), pl.col("id").str.len_bytes()
    later = (length > length.shift()) | ((length == length.shift()) & (name > name.shift()))
    is_after = (origin > origin.shift()) | ((origin == origin.shift()) & later)
    return collected(posts.select(is_after.all())).item()


def _is_behind(posts: pl.DataFrame) -> pl.Series:
    """Whether a post's thread has been seen again since this copy of it."""
    threads = posts.select("origin", "thread", "seen")
    if not threads["thread"].count():
        return threads["thread"].is_not_null()
    return threads.select(
        pl.col("seen") < pl.col("seen").max().over("origin", "thread")
    ).to_series()


def _oldest_first(copies: pl.DataFrame, is_live: pl.Expr) -> pl.DataFrame:
    """Sort each post's copies by time of editing, then by file time, then by source order.

    Within one source a removed copy wins. Content breaks ties, so row order does not matter.
    """
    content = pl.struct(
        "score", "accepted", "created", "parent", "account", "title", "site", "accepted_answer"
    )
    # Times of editing can be compared only if all copies have one, and agree on the post's date.
    edited = pl.when(
        (pl.col("edited").is_not_null().all() & (pl.col("created").n_unique() == 1)).over(_POST)
    ).then("edited")
    # Moving a post may change none of its times. The stale copy is in a thread seen again since.
    stayed = pl.when(pl.col("thread").n_unique().over(_POST) > 1).then(~pl.col("is_behind"))
    # Making a topic private changes none of its times.
    is_private = pl.col("removed").is_in([PRIVATE, UNLISTED]).fill_null(False)
    # Nor does deleting an account or a thread's opening, and neither can be undone.
    has_lost_author = _HAS_NO_AUTHOR & is_live
    has_lost_author &= pl.col("removed").is_null().all().over(_POST)
    is_whole = ~pl.col("lacks_replies").fill_null(False)
    age = copies.select(
        _POST,
        has_lost_author.alias("has_lost_author"),
        edited,
        stayed,
        "seen",
        is_private,
        is_whole,
        "source",
    )
    is_tied = age.is_duplicated()  # few are, and sorting by content is slow
    texts = pl.col("tags").list.join("|"), pl.col("words").cast(pl.List(pl.String)).list.join(" ")
    by_content = pl.arg_sort_by("removed", content, *texts, *_OPTIONAL_EVIDENCE)
    places = copies.filter(is_tied).select(place=by_content.arg_sort()).to_series()
    age = age.with_columns(places.clear(age.height).scatter(is_tied.arg_true(), places))
    return copies[age.select(pl.arg_sort_by(age.columns)).to_series()]


def _if_ever(reason: str) -> pl.Expr:
    return pl.when((pl.col("removed") == reason).any().over(_POST)).then(pl.lit(reason))


def _filled(copies: pl.DataFrame) -> pl.DataFrame:
    """Fill each copy's missing columns from the copies before it."""
    rows, post = copies.select(_POST).with_row_index(), pl.col(_POST)
    earlier = pl.when("is_said").then("index").forward_fill()
    said = pl.when(post.gather(earlier) == post).then(earlier).otherwise("index")
    has_text = copies["length"].is_not_null()
    # A copy from an older store has words but no text. An earlier copy's text may have been
    # edited away since, so it is taken only from the same version of the post.
    version = pl.struct("edited", "words_hash", pl.col("words").is_null())
    is_old = has_text & copies["thread_kind"].is_null()
    is_rewritten = is_old & copies.select(version != version.shift()).to_series()
    for name in (*_OPTIONAL, "closed", *_OPTIONAL_EVIDENCE):
        is_said = has_text if name == "words" else copies[name].is_not_null()
        if name == "text":
            is_said |= is_rewritten
        if name == "closed":  # a whole copy with no such time shows that it was opened again
            is_said |= has_text
        source = rows.with_columns(is_said=is_said).select(said).to_series()
        columns = ("words", "length", "thanks") if name == "words" else (name,)
        if not source.equals(rows["index"]):
            copies = copies.with_columns(copies[column].gather(source) for column in columns)
    return copies


def _check_same_post(copies: pl.DataFrame, is_live: pl.Expr) -> None:
    """Refuse different posts under one id. An edit keeps the author or the date. In a table, whose
    ids name no origin, most repeated rows must also keep their author or their text."""
    in_table = ~pl.col("account").str.starts_with(pl.col("origin") + ":") & ~is_live
    posts = (
        copies.filter(~on_mailing_list())
        .with_columns(words="words_hash", in_table=in_table)
        .group_by(_POST)
        .agg(
            pl.first(*_KEY),
            pl.col("account", "created", "words", "title").drop_nulls().n_unique(),
            pl.any("in_table"),
            is_redated=(pl.max("created") - pl.min("created")) > _RESPELT,
        )
    )
    has_two_authors = pl.col("account") > 1
    mostly_do = has_two_authors.mean().over("origin") >= 0.5
    is_rewritten = (pl.col("words") > 1) & pl.col("in_table") & mostly_do
    # The same people can write in two communities, but no edit changes most dates and texts.
    is_other = pl.col("in_table") & pl.col("is_redated") & (pl.col("words") > 1)
    is_other = is_other.fill_null(False)
    is_other &= (is_other.mean().over("origin") >= 0.5) & (
        (is_other.sum().over("origin") > 1) | (pl.col("title") > 1)
    )
    clashes = posts.filter(has_two_authors & ((pl.col("created") != 1) | is_rewritten) | is_other)
    if clashes.height:
        raise InputError(
            f"Different posts share the id {quoted(clashes['id'].min())}, so they seem"
            " to come from different communities. Give each table a `site` column, and each dump"
            " or forum a folder with a name of its own."
        )
