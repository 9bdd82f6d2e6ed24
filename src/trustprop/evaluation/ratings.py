"""Models of ratings, judged on ratings that were hidden from them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, Ints
from trustprop.base.errors import InputError
from trustprop.base.notes import counted
from trustprop.base.progress import step
from trustprop.evaluation.curves import curve
from trustprop.evaluation.report import Report
from trustprop.papers.propagation.functions import TERMS, Function
from trustprop.papers.propagation.paths import PathModel
from trustprop.prediction.model import Prediction
from trustprop.prediction.ratings import Ratings
from trustprop.prediction.splits import fold, later_than, pair_draws, rating_draws
from trustprop.ratings.models import DEFAULT_MODEL, MODELS

FOLDS = 5  # as in the 2012 paper
_SEED_OFFSET = 2**31  # keeps the folds independent of those that the default model trains on
FEW_RATINGS = 200  # below this, the coverage alone is uncertain by over two points
SPLITS = ("random", "strangers", "time")
WITHOUT_ATTRIBUTES = f"{DEFAULT_MODEL} without attributes"

_CAPTIONS = {
    "errors": "Errors on hidden ratings, with their spread over folds. MAE and F1 are of the level",
    "signs": "Telling distrust from trust: AUC of the columns `distrust` and `trust`",
    "intervals": "The 90% intervals: the part of hidden ratings inside, and their width",
    "pairs": "MSE by the steps in the shortest path, and by whether the ratee had rated back",
}


def evaluate_ratings(
    ratings: Ratings, splits: Sequence[str], models: Sequence[str], folds: int, seed: int
) -> Report:
    """Each split hides a fifth of the ratings, and every path and average comes from the rest.

    Only the time split shows the dates, since the others ask for ratings from before the present.
    """
    if ratings.attributes and DEFAULT_MODEL in models:
        models = [*models, WITHOUT_ATTRIBUTES]
    trials = [
        (split, hidden) for split in splits for hidden in _hidings(ratings, split, folds, seed)
    ]
    if not trials:
        raise InputError("There are too few ratings to hide some and learn from the rest.")
    scores, groups = [], []
    judged: Counter[str] = Counter()
    with step("Judging the models", len(trials) * len(models)) as advance:
        for split, hidden in trials:
            visible, asked = ratings[~hidden], ratings[hidden & ratings.known]
            judged[split] += len(asked)
            if split != "time":
                visible = replace(visible, day=np.full(len(visible), np.nan))
            kinds = _kinds(visible, asked)
            # The time split has one fold, so its spread is taken over consecutive periods.
            in_time = np.argsort(asked.day, kind="stable")
            stretches = np.array_split(in_time, min(FOLDS, len(asked)) if split == "time" else 1)
            for model in models:
                seen = replace(visible, attributes=None) if model == WITHOUT_ATTRIBUTES else visible
                kind = MODELS[DEFAULT_MODEL if model == WITHOUT_ATTRIBUTES else model]
                found = kind(seed).fit(seen).score(asked.rater, asked.ratee)
                where = {"split": split, "model": model}
                scores += [where | _metrics(found, asked.given, rows) for rows in stretches]
                squared = (found.trust - asked.given) ** 2
                groups += [
                    where | {"kind": name, "pairs": int(rows.sum()), "total": squared[rows].sum()}
                    for name, rows in kinds.items()
                ]
                advance(1)
    means = (
        pl.DataFrame(scores, infer_schema_length=None)
        .group_by("split", "model", maintain_order=True)
        .all()
    )

    def table(*metrics: str) -> pl.DataFrame:
        lists = {name: pl.col(name).cast(pl.List(pl.Float64)).list for name in metrics}
        columns = [(each.mean(), each.std().alias(f"{name}_sd")) for name, each in lists.items()]
        return means.select("split", "model", *(column for pair in columns for column in pair))

    tables = {
        "errors": table("mse", "rmse", "mae", "f1"),
        "signs": table("sign_auc", "trust_auc").drop_nulls("sign_auc"),
        "intervals": table("coverage", "width"),
        "pairs": _by_kind(pl.DataFrame(groups)),
    }
    return Report(tables, _CAPTIONS, _summary(tables["errors"], judged))


def few_ratings_warning(ratings: int) -> str:
    return f"That rests on only {counted(ratings, 'rating')}, so it may be chance."


def _hidings(ratings: Ratings, split: str, folds: int, seed: int) -> Iterator[Flags]:
    if split == "time":
        if not ratings.is_dated:
            raise InputError("`split=time` needs ratings with times.")
        hidings = [later_than(ratings.day, 1 - 1 / FOLDS)]
    else:
        draws = (rating_draws if split == "random" else pair_draws)(
            ratings.rater, ratings.ratee, seed + _SEED_OFFSET
        )
        hidings = [fold(draws, number, FOLDS) for number in range(folds)]
    return (h for h in hidings if (h & ratings.known).any() and (~h & ratings.known).any())


def _kinds(visible: Ratings, asked: Ratings) -> dict[str, Flags]:
    """Group the asked pairs. Path lengths ignore the ratings' values, so suit every model."""
    ones = replace(visible, given=np.ones(len(visible)))
    always_one = Function(
        ones.scale, np.ones((ones.size, len(TERMS))), np.zeros((0, 0)), np.zeros(ones.size)
    )
    _, steps = PathModel().following(ones, always_one).follow(asked.rater, asked.ratee)
    returned = visible.position(asked.ratee, asked.rater) >= 0
    return {
        "2 steps": steps == 2,
        "3 steps": steps == 3,
        "4 to 6 steps": steps > 3,
        "no path": steps == 0,
        "rated back": returned,
        "not rated back": ~returned,
    }


def _metrics(found: Prediction, given: Floats, rows: Ints) -> dict[str, Any]:
    truth, trust, level = given[rows], found.trust[rows], found.level[rows]
    low, high = found.low[rows], found.high[rows]
    mse = float(np.mean((trust - truth) ** 2))
    by_chance, by_trust = curve(found.distrust[rows], truth < 0), curve(-trust, truth < 0)
    return {
        "mse": mse,
        "rmse": mse**0.5,
        "mae": float(np.mean(np.abs(level - truth))),
        "f1": float(np.mean(level == truth)),  # with one level a pair, micro-averaged F1 is this
        "sign_auc": by_chance and by_chance.roc_auc,
        "trust_auc": by_trust and by_trust.roc_auc,
        "coverage": float(np.mean((low <= truth) & (truth <= high))),
        "width": float(np.mean(high - low)),
    }


def _by_kind(groups: pl.DataFrame) -> pl.DataFrame:
    pooled = groups.group_by("split", "kind", "model", maintain_order=True).all()
    pooled = pooled.with_columns(pl.col("pairs", "total").list.sum()).filter(pl.col("pairs") > 0)
    errors = pooled.with_columns(mse=pl.col("total") / pl.col("pairs"))
    return errors.pivot("model", index=["split", "kind", "pairs"], values="mse")


def _summary(errors: pl.DataFrame, judged: Mapping[str, int]) -> list[str]:
    lines = []
    for (split,), rows in errors.group_by("split", maintain_order=True):
        mse = dict(rows.select("model", "mse").iter_rows())
        best = min(mse, key=lambda model: (mse[model], model != "mean"))
        line = f"On the {split} split, use `model={best}`: its MSE is {mse[best]:.4g}"
        if mse.get("mean") and best != "mean":
            line += f", {1 - mse[best] / mse['mean']:.0%} under that of always guessing the mean"
        lines.append(line + ".")
        if judged[split] < FEW_RATINGS:
            lines.append(few_ratings_warning(judged[split]))
        if mse.get(WITHOUT_ATTRIBUTES):
            change = mse[DEFAULT_MODEL] / mse[WITHOUT_ATTRIBUTES] - 1
            lines.append(
                f"There, the attributes in `people=` change the default's MSE by {change:+.1%}."
            )
    return lines
