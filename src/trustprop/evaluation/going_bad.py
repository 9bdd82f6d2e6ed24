"""Who goes bad next: does a low rank today foretell negative ratings in the months to come?"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, sums
from trustprop.base.notes import quiet
from trustprop.base.progress import step
from trustprop.evaluation.metrics import curve
from trustprop.evaluation.report import Report, beside
from trustprop.ranking.fading import ages, fade
from trustprop.ranking.method import Method, Query
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import significant
from trustprop.trust.method import Vouched

CUTS = (0.5, 0.6, 0.7, 0.8, 0.9)  # quantiles of the ratings' times
_AHEAD = timedelta(days=90)
_LEAST_RATINGS = 2  # received within _AHEAD, so that one quarrel is not going bad
_HALF_LIFE = 30  # days, for the baseline
_USEFUL_AUC = 0.6  # below it, a warning is hardly better than a coin
_RANK = "rank"
_CAPTION = (
    f"Who goes bad next: AUC for a negative mean rating in the {_AHEAD.days} days after a cut,"
    " with its spread over cuts"
)


def evaluate_going_bad(network: Network, methods: Mapping[str, Method]) -> Report:
    """Judge how the default ranking, the user's `methods` and two baselines foretell bad ratings.

    Empty unless, after some cut, some known members went bad and others did not.
    """
    ratings = network.dataset.ratings.drop_nulls("time")
    times, rows = ratings["time"].sort(), []
    if (ratings["rating"] < 0).any():
        midnights = times.dt.truncate("1d").gather([int(part * len(times)) for part in CUTS])
        cuts = midnights.filter(midnights > times[0]).unique().sort()
        with step("Asking who goes bad next", len(cuts)) as advance, quiet():
            for cut in cuts:
                rows += _judged(network, cut, beside({_RANK: Vouched()}, methods))
                advance(1)
    if not rows:
        return Report({}, {}, ["Nobody goes bad here, so no method was judged."] * bool(methods))
    details = {"going_bad": pl.DataFrame(rows)}
    lists = details["going_bad"].group_by("method", maintain_order=True).all()
    table = lists.select(
        "method",
        auc=pl.col("auc").list.mean(),
        auc_sd=pl.col("auc").list.std(),
        cuts=pl.col("auc").list.len().cast(pl.Int64),
        members=pl.col("members").list.sum(),
        went_bad=pl.col("went_bad").list.sum(),
    )
    advice = _advice(table.filter(~pl.col("method").is_in(list(methods))))
    return Report({"going_bad": table}, {"going_bad": _CAPTION}, advice, details=details)


def _judged(network: Network, cut: datetime, methods: Mapping[str, Method]) -> list[dict[str, Any]]:
    coming = network.dataset.ratings.drop_nulls("rating").filter(
        pl.col("time").is_between(cut, cut + _AHEAD, "left")
    )
    past = network.before(cut)
    numbers = past.numbers_of(network)[:-1]
    counts = np.bincount(coming["ratee"], minlength=network.size)
    is_asked = (counts >= _LEAST_RATINGS) & (numbers != NOBODY)
    went_bad = (sums(coming["ratee"], coming["rating"], network.size) < 0)[is_asked]
    facts = {"cut": cut, "members": len(went_bad), "went_bad": int(went_bad.sum())}
    safety = {name: method.fit(past).score(Query()) for name, method in methods.items()}
    return [
        facts | {"method": name, "auc": found.roc_auc}
        for name, scores in beside(safety, _baselines(past)).items()
        if (found := curve(-significant(scores)[numbers[is_asked]], went_bad))
    ]


def _baselines(past: Network) -> dict[str, Floats]:
    """Everyone's score by each baseline, higher for those who seem safer."""
    ratings = past.dataset.ratings.drop_nulls("rating")
    rating = ratings["rating"].to_numpy()

    def mean(values: Floats, weights: Floats) -> Floats:
        total = sums(ratings["ratee"], weights, past.size)
        return sums(ratings["ratee"], values * weights, past.size) / np.where(total > 0, total, 1)

    faded = fade(ages(ratings["time"]), _HALF_LIFE)
    return {
        "mean rating": mean(rating, np.ones(len(rating))),
        "recent share of negative ratings": -mean((rating < 0).astype(float), faded),
    }


def _advice(table: pl.DataFrame) -> list[str]:
    aucs = dict(table.select("method", "auc").iter_rows())
    ours = aucs.pop(_RANK)
    best = max(aucs, key=aucs.__getitem__)
    found = (
        f"Of a member who went bad and one who did not, `rank` had the first lower {ours:.0%} of"
        f" the time, and the {best} {aucs[best]:.0%}; a coin gets 50%."
    )
    if ours < _USEFUL_AUC:
        return [found, "Here a rank says little about who goes bad next, so do not rely on it."]
    if ours < aucs[best]:
        return [found, f"Check the {best} as well as the rank, though fake accounts can move it."]
    return [found, "Take a low rank as a warning, but a high one as no guarantee."]
