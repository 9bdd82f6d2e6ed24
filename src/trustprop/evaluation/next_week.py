"""Models of ratings, judged on the week after each of eight cuts in time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.evaluation.curves import curve
from trustprop.evaluation.ratings import FEW_RATINGS, few_ratings_warning
from trustprop.evaluation.report import Report
from trustprop.prediction.ratings import Ratings
from trustprop.ratings.learned.forward.history import WEEK
from trustprop.ratings.models import MODELS

NEXT_WEEK = "next-week"

_CUTS = np.arange(60, 100, 5) / 100  # parts of the ratings; a cut is at the start of that day
_BANDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)  # of `distrust`; finer where most pairs are
_GOOD_COVERAGE = (0.88, 0.95)  # wider above, since an interval holds whole levels
_GOOD_CHANCES = 0.2  # how far the mean `distrust` may be from the share seen, as a part of that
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


def evaluate_next_week(ratings: Ratings, models: Sequence[str], seed: int) -> Report:
    if not (trials := weeks(ratings)):
        raise InputError(f"`split={NEXT_WEEK}` needs ratings with times, less than a week apart.")
    frames = []
    with step("Predicting the next week", len(trials) * len(models)) as advance:
        for past, asked in trials:
            for model in models:
                found = MODELS[model](seed).fit(past).score(asked.rater, asked.ratee)
                facts = {"model": model, "rating": asked.given, "mean": past.scale.mean}
                frames.append(pl.DataFrame(vars(found) | facts).drop("basis", "level"))
                advance(1)
    by_model = pl.concat(frames).partition_by("model", maintain_order=True)
    scores = pl.DataFrame([_metrics(rows) for rows in by_model], infer_schema_length=None)
    advice = _advice(scores)
    if ratings.scale.low >= 0:
        unsigned = scores.drop("sign_auc", "distrust", "negative")
        return Report({"next_week": unsigned}, _CAPTIONS, advice)
    bands = pl.DataFrame([band for rows in by_model for band in _calibration(rows)])
    best = bands.filter(model=_best(scores)["model"])
    ideal = pl.DataFrame({"model": "ideal", "distrust": [0.0, 1.0], "negative": [0.0, 1.0]})
    curves = {"calibration": pl.concat([bands, ideal], how="diagonal")}
    return Report({"next_week": scores, "calibration": best}, _CAPTIONS, advice, curves)


def _metrics(rows: pl.DataFrame) -> dict[str, Any]:
    truth, distrust = rows["rating"].to_numpy(), rows["distrust"].to_numpy()
    mse, of_mean = (float(np.mean((rows[c].to_numpy() - truth) ** 2)) for c in ("trust", "mean"))
    signs = curve(distrust, truth < 0)
    return {
        "model": rows["model"][0],
        "ratings": rows.height,
        "mse": mse,
        "mse_ratio": mse / of_mean if of_mean else None,
        "sign_auc": signs and signs.roc_auc,
        "coverage": rows["rating"].is_between(rows["low"], rows["high"]).mean(),
        "width": float(np.mean((rows["high"] - rows["low"]).to_numpy())),
        "distrust": float(distrust.mean()),
        "negative": float(np.mean(truth < 0)),
    }


def _calibration(rows: pl.DataFrame) -> list[dict[str, Any]]:
    distrust, is_negative = rows["distrust"].to_numpy(), rows["rating"].to_numpy() < 0
    bands = np.searchsorted(_BANDS, distrust)
    return [
        {
            "model": rows["model"][0],
            "ratings": int(np.sum(bands == band)),
            "distrust": float(distrust[bands == band].mean()),
            "negative": float(is_negative[bands == band].mean()),
        }
        for band in np.unique(bands)
    ]


def _best(scores: pl.DataFrame) -> dict[str, Any]:
    return scores.sort("mse", pl.col("model") != "mean", maintain_order=True).row(0, named=True)


def _advice(scores: pl.DataFrame) -> list[str]:
    best = _best(scores)
    line = f"For the next week, use `model={best['model']}`: its MSE is {best['mse']:.4g}"
    if best["mse_ratio"] and best["model"] != "mean":
        line += f", {best['mse_ratio']:.2f} times that of always guessing the mean"
    lines = [f"{line}."]
    if best["ratings"] < FEW_RATINGS:
        return [*lines, few_ratings_warning(best["ratings"])]
    verdict = "take them as they are"
    if best["coverage"] < _GOOD_COVERAGE[0]:
        verdict = "expect more surprises than they suggest"
    elif best["coverage"] > _GOOD_COVERAGE[1]:
        verdict = "they are on the cautious side"
    lines.append(f"Its 90% intervals held {best['coverage']:.0%} of the ratings, so {verdict}.")
    if best["negative"]:
        excess = best["distrust"] / best["negative"] - 1
        verdict = "read `distrust` as a chance"
        if abs(excess) > _GOOD_CHANCES:
            verdict = f"the real risk is {'lower' if excess > 0 else 'higher'} than `distrust` says"
        lines.append(
            f"It expected {best['distrust']:.0%} of them to be negative, and"
            f" {best['negative']:.0%} were, so {verdict}."
        )
    return lines
