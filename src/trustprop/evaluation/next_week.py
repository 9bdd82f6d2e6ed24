"""Models of ratings, judged on the week after each of eight cuts in time."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.evaluation.ratings import (
    FEW_RATINGS,
    best_model,
    few_ratings_warning,
    judged,
    measures,
)
from trustprop.evaluation.report import Report
from trustprop.prediction.ratings import Ratings
from trustprop.ratings.learned.forward.history import WEEK
from trustprop.ratings.models import Maker

NEXT_WEEK = "next-week"

_CUTS = np.arange(60, 100, 5) / 100  # quantiles of the ratings' times; a cut starts that day
_BANDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)  # of `distrust`; finer where most pairs are
_GOOD_COVERAGE = (0.88, 0.95)  # wider above, since an interval holds whole levels
_GOOD_CHANCES = 0.2  # the relative error in the mean `distrust` that still counts as calibrated
_CAPTIONS = {
    "next_week": "The seven days after each of eight cuts, predicted from the past alone",
    "calibration": "The next week's ratings by their `distrust`, and the part that was negative",
}


def weeks(ratings: Ratings) -> list[tuple[Ratings, Ratings]]:
    """The past and the next week at each cut that has both. Undated ratings are in neither."""
    if not ratings.is_dated:
        return []
    day, known = ratings.day, ratings.known
    return [
        (ratings[day < cut], ratings[asked])
        for cut in np.unique(np.floor(np.nanquantile(day, _CUTS)))
        if (asked := known & (cut <= day) & (day < cut + WEEK)).any() and known[day < cut].any()
    ]


def evaluate_next_week(ratings: Ratings, models: Mapping[str, Maker], seed: int) -> Report:
    if not (trials := weeks(ratings)):
        raise InputError(f"`split={NEXT_WEEK}` needs ratings with times, less than a week apart.")
    frames = []
    with step("Predicting the next week", len(trials) * len(models)) as advance:
        for fold, (past, asked) in enumerate(trials):
            for name, make in models.items():
                found = make(seed).fit(past).score(asked.rater, asked.ratee)
                frames.append(judged(asked.frame().with_columns(fold=fold), name, found))
                advance(1)
    whole = pl.concat(frames)
    of_mean = np.concatenate([(past.scale.mean - asked.given) ** 2 for past, asked in trials])
    scores, bands = [], []
    for (name,), rows in whole.group_by("model", maintain_order=True):
        row = {"model": name} | measures(rows)
        scores.append(row | {"mse_ratio": row["mse"] / of_mean.mean() if of_mean.any() else None})
        band = np.searchsorted(_BANDS, rows["distrust"])
        bands += [{"model": name} | measures(rows.filter(band == b)) for b in np.unique(band)]
    columns = ["model", "ratings", "mse", "mse_ratio", "sign_auc", "coverage", "width"]
    table = pl.DataFrame(scores, infer_schema_length=None).select(*columns, "distrust", "negative")
    best, tables, curves = best_model(table), {"next_week": table}, {}
    if ratings.scale.low >= 0:
        tables["next_week"] = table.drop("sign_auc", "distrust", "negative")
    else:
        points = pl.from_dicts(bands, ["model", "ratings", "distrust", "negative"])
        ideal = pl.DataFrame({"model": "ideal", "distrust": [0.0, 1.0], "negative": [0.0, 1.0]})
        tables["calibration"] = points.filter(model=best["model"])
        curves["calibration"] = pl.concat([points, ideal], how="diagonal")
    details = {NEXT_WEEK: whole.drop("low", "high", "level")}
    return Report(tables, _CAPTIONS, list(_advice(best)), curves, details)


def _advice(best: dict[str, Any]) -> Iterator[str]:
    line = f"For the next week, use `model={best['model']}`: its MSE is {best['mse']:.4g}"
    if best["mse_ratio"] and best["model"] != "mean":
        line += f", {best['mse_ratio']:.2f} times that of always guessing the mean"
    yield f"{line}."
    if best["ratings"] < FEW_RATINGS:
        yield few_ratings_warning(best["ratings"])
        return
    verdict = "take them as they are"
    if best["coverage"] < _GOOD_COVERAGE[0]:
        verdict = "expect more surprises than they suggest"
    elif best["coverage"] > _GOOD_COVERAGE[1]:
        verdict = "they are on the cautious side"
    yield f"Its 90% intervals held {best['coverage']:.0%} of the ratings, so {verdict}."
    if best["negative"]:
        excess = best["distrust"] / best["negative"] - 1
        verdict = "read `distrust` as a chance"
        if abs(excess) > _GOOD_CHANCES:
            verdict = f"the real risk is {'lower' if excess > 0 else 'higher'} than `distrust` says"
        yield (
            f"It expected {best['distrust']:.0%} of them to be negative, and"
            f" {best['negative']:.0%} were, so {verdict}."
        )
