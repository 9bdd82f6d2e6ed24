"""Who is still around, judged by their own earlier pace."""

from datetime import datetime, timedelta

import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.model.dataset import IS_WRITTEN
from trustprop.ranking.network import Network

YEAR = timedelta(days=365)

_LEAST_SILENCE = timedelta(days=30)  # anyone may take a holiday
_MISSED_DAYS = 5  # expected posting days that were missed; by chance, under 1 time in 100
_LONGEST_SILENCE = timedelta(days=180)  # after which even an occasional visitor is not around


def is_wordless(posts: pl.DataFrame) -> bool:
    """Whether these posts are all changes and sign-offs, as those of a clone are."""
    is_on_record = ~pl.col("is_answer") | pl.col("is_contribution") | pl.col("is_sign_off")
    return posts.select((pl.col("is_change") & is_on_record).all()).item()


def paces(network: Network, venue: int) -> pl.DataFrame:
    """For each `author` of a dated post in the venue: their `last` post, their `posts` and the
    longest `pause` in the year before it, whether they `have_stopped`, and if they `are_around`."""

    def work_out() -> pl.DataFrame:
        posts, created = network.dataset.posts.drop("topics").filter(venue=venue), pl.col("created")
        # A clone does not show a maintainer who only reviews and squashes.
        least = _LONGEST_SILENCE if is_wordless(posts) else _LEAST_SILENCE
        posts = posts.select("author", "created", "is_contribution").drop_nulls()
        end = posts.select(created.max()).item() or datetime.max
        posts = posts.filter(IS_WRITTEN, pl.col("author") != NOBODY)
        last_year = posts.filter(created > created.max().over("author") - YEAR)
        found = last_year.group_by("author").agg(
            last=created.max(),
            posts=pl.len(),
            pause=created.sort().diff().max(),
            days=created.dt.date().n_unique(),
            span=created.max() - created.min(),
        )
        silence = end - pl.col("last")
        missed = (pl.col("days") - 1) * (silence / pl.max_horizontal("span", _LEAST_SILENCE))
        is_unusual = (silence > pl.col("pause")) & (missed >= _MISSED_DAYS)
        have_stopped = is_unusual & (silence >= least)
        return found.with_columns(
            have_stopped=have_stopped, are_around=~have_stopped & (silence <= _LONGEST_SILENCE)
        )

    return network.remembered(("paces", venue), work_out)
