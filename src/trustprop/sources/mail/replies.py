"""Replies that have neither references nor "Re:", told by the other messages in their file."""

from datetime import timedelta

import polars as pl

from trustprop.model.records import TEXTS

_SOON = timedelta(days=3)  # a weekend; after it, the same subject is more likely a new question
_SAYS_NOTHING = r"^\W*(help|question|hi|hello|no subject)?\W*$"


def with_unmarked_replies(rows: pl.DataFrame) -> pl.DataFrame:
    """Give each an empty list of `references`, by which `data.threads` knows a reply.

    Mailman's text archives drop "Re:", so there it is enough to quote someone, or to follow
    someone else's message with the same subject soon.
    """
    subject, created = pl.col("title").str.to_lowercase(), pl.col("created")
    same = ("site", subject)
    follows = subject.is_not_null() & (created > created.min().over(same))
    follows_soon = (created.diff().over(same) <= _SOON) & ~subject.str.contains(_SAYS_NOTHING)
    follows_other = pl.col("account") != pl.col("account").shift().over(same)
    is_reply = pl.any_horizontal(
        pl.col("thread").is_not_null() & (created > created.min().over("thread")),
        pl.col("quotes") & (follows | pl.col("is_text_archive")),
        pl.col("is_text_archive") & follows_soon & follows_other,
    )
    unmarked = pl.when(is_reply).then(pl.lit([], TEXTS))
    return rows.sort("created", "id").with_columns(pl.col("references").fill_null(unmarked))
