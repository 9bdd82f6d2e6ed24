"""Models of ratings, judged on ratings that were hidden from them, or that came a week later."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags
from trustprop.base.errors import InputError
from trustprop.base.notes import counted
from trustprop.base.progress import step
from trustprop.evaluation.metrics import curve
from trustprop.evaluation.report import Report
from trustprop.papers.propagation.paths import shortest_steps
from trustprop.prediction.model import Prediction
from trustprop.prediction.ratings import Ratings, later_than, pair_draws, rating_draws
from trustprop.ratings.learned.forward.history import WEEK
from trustprop.ratings.models import DEFAULT_MODEL, Maker

FOLDS = 5  # as in the 2012 paper
_SEED_OFFSET = 2**31  # keeps the folds independent of those that the default model trains on
_FEW_RATINGS = 200  # below this, the coverage alone is uncertain by over two points
SPLITS = ("random", "strangers", "time")
NEXT_WEEK = "next-week"
WITHOUT_ATTRIBUTES = f"{DEFAULT_MODEL} without attributes"

_CUTS = np.arange(60, 100, 5) / 100  # quantiles of the ratings' times; a cut starts that day
_BANDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)  # of `distrust`; finer where most pairs are
_GOOD_COVERAGE = (0.88, 0.95)  # wider above, since an interval holds whole levels
_GOOD_CHANCES = 0.2  # the relative error in the mean `distrust` that still counts as calibrated

_CAPTIONS = {
    "errors": "Errors on hidden ratings, with their spread over folds. MAE and F1 are of the level",
    "signs": "Telling distrust from trust: AUC of the columns `distrust` and `trust`",
    "intervals": "The 90% intervals: the part of hidden ratings inside, and their width",
    "pairs": "MSE by the steps in the shortest path, and by whether the ratee had rated back",
    "next_week": "The seven days after each of eight cuts, predicted from the past alone",
    "calibration": "The next week's ratings by their `distrust`, and the part that was negative",
}


def evaluate_ratings(
    ratings: Ratings, splits: Sequence[str], models: Mapping[str, Maker], folds: int, seed: int
) -> Report:
    """Cross-validate the models. Each fold hides a fifth of the ratings, and fits on the rest.

    Only the time split shows the dates, since the others ask for ratings from before the present.
    """
    if ratings.attributes and DEFAULT_MODEL in models:
        models = {**models, WITHOUT_ATTRIBUTES: models[DEFAULT_MODEL]}
    trials = [(s, *each) for s in splits for each in enumerate(hidings(ratings, s, folds, seed))]
    if not trials:
        raise InputError("There are too few ratings to hide some and learn from the rest.")
    scores, groups, details = [], [], defaultdict(list)
    with step("Judging the models", len(trials) * len(models)) as advance:
        for split, fold, hidden in trials:
            visible, asked = ratings[~hidden], ratings[hidden & ratings.known]
            if split != "time":
                visible = visible.undated()
            kinds, cases = _kinds(visible, asked), asked.frame().with_columns(fold=fold)
            # The time split has one fold, so its spread is taken over consecutive periods.
            in_time = np.argsort(asked.day, kind="stable")
            periods = np.array_split(in_time, min(FOLDS, len(asked)) if split == "time" else 1)
            for name, make in models.items():
                seen = replace(visible, attributes=None) if name == WITHOUT_ATTRIBUTES else visible
                rows = _judged(cases, name, make(seed).fit(seen).score(asked.rater, asked.ratee))
                where, squared = {"split": split, "model": name}, rows["mse"].to_numpy()
                scores += [where | _measures(rows[period]) for period in periods]
                groups += [
                    where | {"kind": kind, "pairs": int(some.sum()), "total": squared[some].sum()}
                    for kind, some in kinds.items()
                ]
                details[split].append(rows.drop("low", "high", "level"))
                advance(1)
    lists = pl.DataFrame(scores, infer_schema_length=None)
    lists = lists.group_by("split", "model", maintain_order=True).all()

    def table(*metrics: str) -> pl.DataFrame:
        values = {name: pl.col(name).cast(pl.List(pl.Float64)).list for name in metrics}
        columns = [(each.mean(), each.std().alias(f"{name}_sd")) for name, each in values.items()]
        return lists.select("split", "model", *(column for pair in columns for column in pair))

    tables = {
        "errors": table("mse", "rmse", "mae", "f1"),
        "signs": table("sign_auc", "trust_auc").drop_nulls("sign_auc"),
        "intervals": table("coverage", "width"),
        "pairs": _by_kind(pl.DataFrame(groups)),
    }
    whole = {split: pl.concat(frames) for split, frames in details.items()}
    summary = [line for split, rows in whole.items() for line in _advice(split, tables, rows)]
    return Report(tables, _CAPTIONS, summary, details=whole)


def hidings(ratings: Ratings, split: str, folds: int, seed: int) -> Iterator[Flags]:
    """For each fold, which ratings are hidden."""
    if split == "time":
        if not ratings.is_dated:
            raise InputError("`split=time` needs ratings with times.")
        masks = [later_than(ratings.day, 1 - 1 / FOLDS)]
    else:
        draw = rating_draws if split == "random" else pair_draws
        fold = np.floor(draw(ratings.rater, ratings.ratee, seed + _SEED_OFFSET) * FOLDS)
        masks = [fold == number for number in range(folds)]
    return (m for m in masks if (m & ratings.known).any() and (~m & ratings.known).any())


def _judged(cases: pl.DataFrame, model: str, found: Prediction) -> pl.DataFrame:
    """Each hidden rating with its prediction, and what it adds to the MSE and the MAE."""
    truth = cases["rating"].to_numpy()
    errors = {"mse": (found.trust - truth) ** 2, "mae": np.abs(found.level - truth)}
    return cases.with_columns(**vars(found), model=pl.lit(model), **errors).drop("basis")


def _measures(rows: pl.DataFrame) -> dict[str, Any]:
    """The error, AUC and interval metrics over some of the rows from `_judged`."""
    truth, trust, low, high, level, distrust, squared, absolute = (
        rows[name].to_numpy()
        for name in ("rating", "trust", "low", "high", "level", "distrust", "mse", "mae")
    )
    by_chance, by_trust = curve(distrust, truth < 0), curve(-trust, truth < 0)
    return {
        "ratings": rows.height,
        "mse": float(squared.mean()),
        "rmse": float(squared.mean()) ** 0.5,
        "mae": absolute.mean(),
        "f1": np.mean(level == truth),  # with one level a pair, micro-averaged F1 is the accuracy
        "sign_auc": by_chance and by_chance.roc_auc,
        "trust_auc": by_trust and by_trust.roc_auc,
        "coverage": np.mean((low <= truth) & (truth <= high)),
        "width": np.mean(high - low),
        "distrust": distrust.mean(),
        "negative": np.mean(truth < 0),
    }


def _best_model(errors: pl.DataFrame) -> dict[str, Any]:
    """The row with the least MSE. A tie goes to `mean`, which is the simplest."""
    return errors.sort("mse", pl.col("model") != "mean", maintain_order=True).row(0, named=True)


def _few_ratings_warning(ratings: int) -> str:
    return f"That rests on only {counted(ratings, 'rating')}, so it may be chance."


def _kinds(visible: Ratings, asked: Ratings) -> dict[str, Flags]:
    """The asked pairs, grouped by how the visible ratings connect them."""
    steps = shortest_steps(visible, asked.rater, asked.ratee)
    returned = visible.position(asked.ratee, asked.rater) >= 0
    return {
        "2 steps": steps == 2,
        "3 steps": steps == 3,
        "4 to 6 steps": steps > 3,
        "no path": steps == 0,
        "rated back": returned,
        "not rated back": ~returned,
    }


def _by_kind(groups: pl.DataFrame) -> pl.DataFrame:
    pooled = groups.group_by("split", "kind", "model", maintain_order=True).all()
    pooled = pooled.with_columns(pl.col("pairs", "total").list.sum()).filter(pl.col("pairs") > 0)
    errors = pooled.with_columns(mse=pl.col("total") / pl.col("pairs"))
    return errors.pivot("model", index=["split", "kind", "pairs"], values="mse")


def _advice(split: str, tables: Mapping[str, pl.DataFrame], details: pl.DataFrame) -> Iterator[str]:
    errors = tables["errors"].filter(split=split)
    best, mse = _best_model(errors)["model"], dict(errors.select("model", "mse").iter_rows())
    line = f"On the {split} split, use `model={best}`: its MSE is {mse[best]:.4g}"
    if mse.get("mean") and best != "mean":
        line += f", {1 - mse[best] / mse['mean']:.0%} under that of always guessing the mean"
    yield f"{line}."
    if (hidden := details.height // len(mse)) < _FEW_RATINGS:
        yield _few_ratings_warning(hidden)
    if mse.get(WITHOUT_ATTRIBUTES):
        change = mse[DEFAULT_MODEL] / mse[WITHOUT_ATTRIBUTES] - 1
        yield f"There, the attributes in `people=` change the default's MSE by {change:+.1%}."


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
                frames.append(_judged(asked.frame().with_columns(fold=fold), name, found))
                advance(1)
    whole = pl.concat(frames)
    of_mean = np.concatenate([(past.scale.mean - asked.given) ** 2 for past, asked in trials])
    scores, bands = [], []
    for (name,), rows in whole.group_by("model", maintain_order=True):
        row = {"model": name} | _measures(rows)
        scores.append(row | {"mse_ratio": row["mse"] / of_mean.mean() if of_mean.any() else None})
        band = np.searchsorted(_BANDS, rows["distrust"])
        bands += [{"model": name} | _measures(rows.filter(band == b)) for b in np.unique(band)]
    columns = ["model", "ratings", "mse", "mse_ratio", "sign_auc", "coverage", "width"]
    table = pl.DataFrame(scores, infer_schema_length=None).select(*columns, "distrust", "negative")
    best, tables, curves = _best_model(table), {"next_week": table}, {}
    if ratings.scale.low >= 0:
        tables["next_week"] = table.drop("sign_auc", "distrust", "negative")
    else:
        points = pl.from_dicts(bands, ["model", "ratings", "distrust", "negative"])
        ideal = pl.DataFrame({"model": "ideal", "distrust": [0.0, 1.0], "negative": [0.0, 1.0]})
        tables["calibration"] = points.filter(model=best["model"])
        curves["calibration"] = pl.concat([points, ideal], how="diagonal")
    details = {NEXT_WEEK: whole.drop("low", "high", "level")}
    return Report(tables, _CAPTIONS, list(_advice_for_next_week(best)), curves, details)


def _advice_for_next_week(best: dict[str, Any]) -> Iterator[str]:
    line = f"For the next week, use `model={best['model']}`: its MSE is {best['mse']:.4g}"
    if best["mse_ratio"] and best["model"] != "mean":
        line += f", {best['mse_ratio']:.2f} times that of always guessing the mean"
    yield f"{line}."
    if best["ratings"] < _FEW_RATINGS:
        yield _few_ratings_warning(best["ratings"])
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
