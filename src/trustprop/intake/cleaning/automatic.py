"""Replies that a program wrote under an ordinary account.

Replies are judged one by one, since a script may also post under a maintainer's own account.
"""

import polars as pl

from trustprop.model.records import CONTRIBUTION, QUESTION, Records
from trustprop.sources.platforms import on_live_site

# Delays after a thread's opening, in seconds.
_INSTANT = 5  # nobody reads a question and writes a sentence in this time
_QUICK = 30
_USUAL = 120  # a quick reply is suspect only where the median of the others is above this

_REPEATS = 3  # quick replies that begin or end alike make a template
_ALIKE = 4  # words


def automatic_replies(records: Records) -> pl.Series:
    """The rows of the replies that came at once, or that follow the template of quick ones."""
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
