"""Scores as percentiles and named bands, which can be read without knowing the scale."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.model.dataset import Dataset
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import significant

LAST_RATINGS = 10  # about as many as the default ranking gives weight to

_BANDS = {"top 1%": 0.01, "top 10%": 0.1, "top 25%": 0.25, "upper half": 0.5}
_LEAST_RATINGS = 3  # fewer say more about who the raters are than about the person


def bands(scores: Floats, network: Network, people: Ints) -> pl.DataFrame:
    """For these people, the `percentile` (how many in a hundred score lower) and their `band`."""
    rounded, everyone = significant(scores), len(scores)
    own = rounded[people]
    lower = np.searchsorted(np.sort(rounded), own)
    place = everyone - lower  # ties take the worst place, so that no band exceeds its fraction
    has_few = network.remembered("few ratings", lambda: _has_few_ratings(everyone, network.dataset))
    tests = {
        "distrusted": own < 0,
        "rated low": _is_rated_low(scores, network)[people],
        "no trust yet": own == 0,
        "few ratings": has_few[people],
    }
    tests |= {name: place <= np.ceil(part * everyone) for name, part in _BANDS.items()}
    band = np.select(list(tests.values()), list(tests), "lower half")
    return pl.DataFrame(
        {"percentile": 100 * lower // everyone, "band": pl.Series(band, dtype=pl.String)}
    )


def _is_rated_low(scores: Floats, network: Network) -> Flags:
    """Whether each person's latest ratings from trusted raters average below the neutral one.

    Their score may still be high, through answers, undated praise, or the papers' methods.
    """
    found, ratings = np.zeros(len(scores), bool), network.dataset.ratings
    if network.neutral:
        heard = ratings.filter(scores[ratings["rater"].to_numpy()] > 0).drop_nulls("rating")
        newest = pl.col("time").fill_null(pl.datetime(1, 1, 1)).rank("min", descending=True)
        last = heard.filter(newest.over("ratee") <= LAST_RATINGS)
        lists = last.group_by("ratee").agg(pl.col("rating").sort())
        theirs = pl.col("rating").list
        low = lists.filter(theirs.len() >= _LEAST_RATINGS, theirs.mean() < network.neutral)
        found[low["ratee"].to_numpy()] = True
    return found


def _has_few_ratings(people: int, dataset: Dataset) -> Flags:
    """Who has few ratings and no answers. An answerer is ranked on more than their ratings."""
    rated = dataset.ratings.drop_nulls("rating")["ratee"].to_numpy()
    has_answered = np.isin(np.arange(people), dataset.answers["author"].to_numpy())
    return (np.bincount(rated, minlength=people) < _LEAST_RATINGS) & ~has_answered
