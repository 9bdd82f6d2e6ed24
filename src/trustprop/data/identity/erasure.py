"""Erasing people from the records."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from trustprop.data.identity.accounts import person_of
from trustprop.data.records import ERASED, MAIL, Dropped, Records, blanked


def erase(records: Records, ids: Sequence[str]) -> Records:
    """Records without these people's names, text and ratings. Others' answers to them stay."""
    if not ids:
        return records
    dropped = Dropped(records.dropped)
    posts = records.posts.collect()
    theirs = person_of(posts, records).is_in(ids)
    subjects = posts.filter(theirs, pl.col("origin") == MAIL, pl.col("references").is_null())[
        "title"
    ]
    echoes = pl.col("references").is_not_null() & pl.col("title").is_in(subjects.implode())
    posts = posts.with_columns(title=pl.when(~echoes).then("title"))
    posts = posts.with_columns(removed=pl.when(theirs).then(pl.lit(ERASED)).otherwise("removed"))
    ratings = dropped.keep(
        records.ratings.collect(),
        ~(pl.col("rater").is_in(ids) | pl.col("ratee").is_in(ids)),
        "rating of or by an excluded person",
    )
    stays = ~pl.coalesce("person", "user").is_in(ids)
    return replace(
        records,
        posts=blanked(posts).lazy(),
        ratings=ratings.lazy(),
        users=records.users.with_columns(name=pl.when(stays).then("name")),
        shares=records.shares.filter(~pl.col("person").is_in(ids)),
        attributes=records.attributes.filter(~pl.col("person").is_in(ids)),
        dropped=dropped,
    )


def name_mark(name: str) -> str:
    """What a store keeps of an erased name, so that the same --exclude works on it again."""
    return hashlib.sha256(name.strip().lower().encode(errors="replace")).hexdigest()[:16]
