"""Posts that a program wrote under an ordinary account."""

from collections.abc import Collection

import polars as pl

from trustprop.intake.identity.accounts import named
from trustprop.model.marks import typed_mark
from trustprop.model.records import BY_BOT, CONTRIBUTION, OPENED_BY_BOT, QUESTION, Dropped, Records
from trustprop.sources.platforms import on_live_site

# Delays after a thread's opening, in seconds.
_INSTANT = 5  # nobody reads a question and writes a sentence in this time
_QUICK = 30
_USUAL = 120  # a quick reply is suspect only where the median of the others is above this

_REPEATS = 3  # quick replies that begin or end alike make a template
_ALIKE = 4  # words


def automatic_replies(records: Records) -> pl.Series:
    """The rows of the replies that came at once, or that follow the template of quick ones.

    They are judged one by one, since a script may also post under a maintainer's own account.
    """
    posts = records.posts
    rows = posts.with_row_index("row").filter(on_live_site(records.origins)).drop_nulls("account")
    openings = posts.filter(kind=QUESTION).select("origin", "thread", "created", "account")
    replies = (
        rows.filter(~pl.col("kind").is_in([QUESTION, CONTRIBUTION]))
        .join(openings, ["origin", "thread"], suffix="_opening")
        .filter(pl.col("account").ne_missing(pl.col("account_opening")))
        .with_columns(delay=(pl.col("created") - pl.col("created_opening")).dt.total_seconds())
    )
    delay, length = pl.col("delay"), pl.col("length")
    timed = replies.select("row", "origin", "account", "delay", "length").collect()
    is_slow_place = delay.filter(delay > _QUICK).median().over("origin") > _USUAL
    quick = timed.filter(is_slow_place, delay.is_between(1, _QUICK), length > 1)
    if quick.is_empty():
        return quick["row"]
    theirs = timed.join(quick, ["origin", "account"], "semi")
    words = rows.select("row", pl.col("words").cast(pl.List(pl.String)))
    theirs = theirs.lazy().join(words, "row").collect()
    is_quick, text = pl.col("row").is_in(quick["row"].implode()), pl.col("words").list
    is_repeated = (
        is_quick.sum().over("origin", "account", end.list.join(" ")) >= _REPEATS
        for end in (text.head(_ALIKE), text.tail(_ALIKE))
    )
    return theirs.filter(pl.any_horizontal(is_quick & (delay <= _INSTANT), *is_repeated))["row"]


def without_bots(
    posts: pl.DataFrame,
    acts: pl.DataFrame,
    identities: pl.DataFrame,
    bots: Collection[str],
    dropped: Dropped,
) -> tuple[pl.DataFrame, pl.LazyFrame]:
    """Remove the replies and acts of the `bots` that the user named. Their threads stay."""
    people = named(pl.concat([posts["author"], acts["giver"], acts["taker"]]), identities)
    ids = [each[0] for each in people.rows() if any(typed_mark(text) in bots for text in each)]
    is_theirs, is_opening = pl.col("author").is_in(ids), pl.col("parent").is_null()
    dropped.add(OPENED_BY_BOT, posts.filter(is_theirs, is_opening).height)
    posts = posts.with_columns(
        author=pl.when(~is_theirs).then("author"),
        removed=pl.coalesce("removed", pl.when(is_theirs, ~is_opening).then(pl.lit(BY_BOT))),
    )
    has_bot = pl.any_horizontal(pl.col("giver", "taker").is_in(ids)).fill_null(False)
    return posts, dropped.keep(acts, ~has_bot, "act of or for a bot").lazy()
