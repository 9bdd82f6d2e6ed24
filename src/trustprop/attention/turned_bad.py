"""Members with a good record, whose latest ratings from trusted people are negative or low."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from trustprop.attention.scene import Alert, Scene, part_of
from trustprop.base.notes import spelt_date
from trustprop.ratings.standing import founding_seeds, with_voices

_DAYS = (datetime.max - datetime.min).days  # no limit by default, since the newest come first
_LEAST_VOICE = 0.05  # for a rating to count; a sock puppet has far less
_LEAST_ACCUSERS = 0.5  # the total voice of those who gave the bad ratings
_LEAST_LEAD = 2  # of bad ratings over good ones, so that one quarrel is not enough
_GOOD_COSTS = 2  # a good rating cancels two bad ones, so a real recovery ends the alert
_LEAST_RECORD = 3  # good ratings before the turn
_GOOD_PART = 0.8  # the least share of the ratings before the turn that were good


def turned_bad(scene: Scene) -> Iterator[Alert]:
    """Alerts for members who turned. The turn is the rating from which (bad − 2 × good), counted
    to the latest rating, is largest."""
    ratings = with_voices(scene.network, founding_seeds(scene.network, None))
    rating, is_bad = pl.col("rating"), pl.col("signed") < 0
    heard = ratings.filter(pl.col("voice") >= _LEAST_VOICE)
    lead = pl.when(is_bad).then(1).otherwise(-_GOOD_COSTS).cum_sum(reverse=True)
    heard = heard.sort("time", "rating", "rater").with_columns(lead=lead.over("ratee"))
    is_after = (pl.col("lead") == pl.max("lead")).cum_max()
    turns = heard.group_by("ratee").agg(
        pl.max("lead"),
        since=pl.col("time").filter(is_after).first(),
        after=is_after.sum(),
        bad=(is_bad & is_after).sum(),
        accusers=pl.col("voice").filter(is_bad & is_after).sort().sum(),
        mean=rating.filter(is_after).mean(),
        before=(~is_after).sum(),
        good=(~is_bad & ~is_after).sum(),
    )
    turns = turns.filter(
        pl.col("lead") >= _LEAST_LEAD,
        pl.col("accusers") >= _LEAST_ACCUSERS,
        pl.col("good") >= pl.max_horizontal(_LEAST_RECORD, _GOOD_PART * pl.col("before")),
        pl.col("since") > scene.start(_DAYS),
    )
    word = "low" if scene.network.neutral else "negative"
    for row in turns.sort("since", "ratee", descending=[True, False]).rows(named=True):
        bad, good = part_of(row["bad"], row["after"]), part_of(row["good"], row["before"])
        yield Alert(
            row["ratee"],
            f"Since {spelt_date(row['since'])}, {bad} ratings from trusted members were {word},"
            f" with a mean of {round(row['mean'], 1):g}. Before that, {good} were good.",
            row["since"].date(),
        )
