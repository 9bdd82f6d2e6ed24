"""Who is still around, judged by their own earlier pace."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.base.fitted import Fitted
from trustprop.model.dataset import IS_WRITTEN, Cleaned
from trustprop.model.venues import at_least_one_venue
from trustprop.ranking.network import Network, Stage, has_answers

YEAR = timedelta(days=365)

_LEAST_SILENCE = timedelta(days=30)  # anyone may take a holiday
_MISSED_DAYS = 5  # expected posting days that were missed; by chance, under 1 time in 100
_LONGEST_SILENCE = timedelta(days=180)  # after which even an occasional visitor is not around


def is_wordless(posts: pl.DataFrame) -> bool:
    """Whether these posts are all changes and sign-offs, as those of a clone are."""
    is_on_record = ~pl.col("is_answer") | pl.col("is_contribution") | pl.col("is_sign_off")
    return posts.select((pl.col("is_change") & is_on_record).all()).item()


@dataclass(frozen=True)
class Paces(Fitted):
    """rows: for each `author` of a dated post in each `venue`: their `last` post, their `posts` and
    the longest `pause` in the year before it, whether they `have_stopped`, and if they
    `are_around`."""

    NAME = "paces"
    VERSION = 1 + Cleaned.VERSION

    rows: pl.DataFrame


def paces(network: Network, venue: int) -> pl.DataFrame:
    return PACES.of(network).rows.filter(venue=venue).drop("venue")


def _fit(network: Network) -> Paces:
    posts = network.dataset.posts.drop("topics")
    venues = at_least_one_venue(posts).items()
    return Paces(pl.concat(_in_venue(own).with_columns(venue=venue) for venue, own in venues))


def _in_venue(posts: pl.DataFrame) -> pl.DataFrame:
    created = pl.col("created")
    # A clone does not show a maintainer who only reviews and squashes.
    least = _LONGEST_SILENCE if is_wordless(posts) else _LEAST_SILENCE
    posts = posts.select("author", "created", "is_contribution").drop_nulls()
    end = posts.select(created.max()).item() or datetime.max
    posts = posts.filter(IS_WRITTEN, pl.col("author") != NOBODY)
    last_year = posts.filter(created > created.max().over("author") - YEAR)
    is_same = pl.col("author") == pl.col("author").shift()
    turns = last_year.sort("author", "created").with_columns(
        pause=pl.when(is_same).then(created.diff()),
        is_new_day=(~is_same | (created.dt.date() != created.dt.date().shift())).fill_null(True),
    )
    found = turns.group_by("author", maintain_order=True).agg(
        last=created.max(),
        posts=pl.len(),
        pause=pl.max("pause"),
        days=pl.sum("is_new_day"),
        span=created.max() - created.min(),
    )
    silence = end - pl.col("last")
    missed = (pl.col("days") - 1) * (silence / pl.max_horizontal("span", _LEAST_SILENCE))
    is_unusual = (silence > pl.col("pause")) & (missed >= _MISSED_DAYS)
    have_stopped = is_unusual & (silence >= least)
    return found.with_columns(
        have_stopped=have_stopped, are_around=~have_stopped & (silence <= _LONGEST_SILENCE)
    )


PACES = Stage(Paces, _fit, needs=has_answers)
