"""The 2012 paper's own experiment, which samples triads and not ratings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints
from trustprop.base.progress import step
from trustprop.evaluation.curves import spearman
from trustprop.evaluation.ratings import FOLDS
from trustprop.evaluation.report import Report
from trustprop.papers.propagation import functions
from trustprop.papers.propagation.paths import PathModel
from trustprop.papers.propagation.triads import listed_sums
from trustprop.prediction.averages import Mean, RateeMean
from trustprop.prediction.ratings import Ratings, at
from trustprop.ratings.learned.features.acquaintances import Acquaintances

TRAINING, TEST = 300_000, 5_000  # triads in each fold, as in the paper
_LEAST_TRIADS = 2 * FOLDS  # so that each fold tests on two
_TETRAD_DRAWS = 10 * TEST  # many draws have no path of three steps

_CAPTIONS = {
    "two_steps": "MSE on single triads, and over all of a pair's triads (the paper's table 2)",
    "three_steps": "MSE on three-step paths (table 3)",
    "reciprocity": "How strongly a rating and the one given in return correlate",
}


@dataclass(frozen=True)
class _Sample:
    """Positions of ratings: columns t12, t23, t13 for a triad; t12, t23, t34, t14 for a tetrad."""

    training: Ints
    test: Ints
    tetrads: Ints


def evaluate_as_the_paper(ratings: Ratings, folds: int, seed: int) -> Report:
    """δ is how much higher a model's MSE is when the ratings are shuffled over the same network."""
    random = np.random.default_rng(seed)
    shuffled = ratings.given.copy()
    shuffled[ratings.known] = random.permutation(shuffled[ratings.known])
    other = replace(ratings, given=shuffled)
    rows = []
    with step("Sampling triads", folds) as advance:
        for sample in _samples(ratings, folds, random):
            for (model, task, mse), (_, _, by_chance) in zip(
                _errors(ratings, sample), _errors(other, sample), strict=True
            ):
                rows.append((model, task, mse, by_chance - mse))
            advance(1)
    schema = {"model": pl.String, "task": pl.String, "mse": pl.Float64, "delta": pl.Float64}
    means = (
        pl.DataFrame(rows, schema, orient="row")
        .group_by("task", "model", maintain_order=True)
        .all()
    )
    means = means.with_columns(pl.col("mse", "delta").list.mean(), mse_sd=pl.col("mse").list.std())
    tables = {
        "two_steps": means.filter(pl.col("task") != "tetrad").sort(
            "task", descending=True, maintain_order=True
        ),
        "three_steps": means.filter(task="tetrad").drop("task"),
        "reciprocity": _reciprocity(ratings),
    }
    caution = (
        "In the paper's protocol one rating can be a target both in training and in the test, so"
        " it flatters lmer and global. δ is the rise in MSE when the ratings are shuffled."
    )
    return Report(
        tables,
        _CAPTIONS,
        [caution if rows else "There are too few triads for the paper's protocol."],
    )


def _samples(ratings: Ratings, folds: int, random: np.random.Generator) -> Iterator[_Sample]:
    """The folds' test sets are disjoint, and no fold trains on its own test triads."""
    acquaintances = Acquaintances(ratings)
    counts = np.zeros(len(ratings), np.int64)
    for common in acquaintances.common(ratings.rater, ratings.ratee):
        found = common.pair[(common.a_k >= 0) & (common.k_b >= 0)]
        counts[common.pairs] = np.bincount(found, minlength=len(counts[common.pairs]))
    ends = np.cumsum(counts * ratings.known)
    if ends[-1] < _LEAST_TRIADS:
        return
    test = min(TEST, ends[-1] // FOLDS)
    drawn = random.choice(ends[-1], min(ends[-1], TRAINING + FOLDS * test), replace=False)
    direct = np.searchsorted(ends, drawn, side="right")
    distinct, pair = np.unique(direct, return_inverse=True)
    paths = _two_step_paths(acquaintances, ratings.rater[distinct], ratings.ratee[distinct])
    place = np.searchsorted(paths[:, 0], pair) + drawn - (ends - counts)[direct]
    triads = np.column_stack([paths[place, 1:], direct])
    for number in range(folds):
        turned = np.roll(triads, -number * test, axis=0)
        yield _Sample(
            turned[test : test + TRAINING], turned[:test], _tetrads(ratings, acquaintances, random)
        )


def _two_step_paths(acquaintances: Acquaintances, a: Ints, b: Ints) -> Ints:
    """Rows of (pair, first rating, second rating), in order of pair."""
    batches = []
    for common in acquaintances.common(a, b):
        rows = np.column_stack([common.pair + common.pairs.start, common.a_k, common.k_b])
        batches.append(rows[(rows >= 0).all(axis=1)])
    return np.vstack(batches)


def _tetrads(ratings: Ratings, acquaintances: Acquaintances, random: np.random.Generator) -> Ints:
    """Draw pairs of ratings by one person, 1→2 and 1→4, and list the paths from 2 to 4."""
    given = np.diff(ratings.starts)[ratings.rater]
    weights = given * ratings.known
    direct = random.choice(len(ratings), _TETRAD_DRAWS, p=weights / weights.sum())
    first = ratings.starts[ratings.rater[direct]] + random.integers(given[direct])
    pair, second, third = _two_step_paths(
        acquaintances, ratings.ratee[first], ratings.ratee[direct]
    ).T
    distinct = (first[pair] != direct[pair]) & (
        ratings.ratee[second] != ratings.rater[direct[pair]]
    )
    rows = np.column_stack([first[pair], second, third, direct[pair]])[distinct]
    return rows[random.choice(len(rows), min(TEST, len(rows)), replace=False)]


def _errors(ratings: Ratings, sample: _Sample) -> Iterator[tuple[str, str, float]]:
    value, clip = ratings.value, ratings.scale.clip
    tasks = {"triad": sample.test, "tetrad": sample.tetrads}
    tasks = {task: rows for task, rows in tasks.items() if len(rows)}

    def mse(predicted: Floats, rows: Ints) -> float:
        return float(np.mean((predicted - value[rows[:, -1]]) ** 2))

    def ends(rows: Ints) -> tuple[Ints, Ints]:
        return ratings.rater[rows[:, -1]], ratings.ratee[rows[:, -1]]

    for name, model in (("mean", Mean().fit(ratings)), ("global", RateeMean().fit(ratings))):
        for task, rows in tasks.items():
            yield name, task, mse(model.score(*ends(rows)).trust, rows)
    t12, t23, t13 = value[sample.training].T
    training = listed_sums(ratings.scale, ends(sample.training)[0], t12, t23, t13, with_cells=True)
    for name, fit in functions.FUNCTIONS.items():
        function = fit(ratings, training)
        for task, rows in tasks.items():
            estimate = value[rows[:, 0]]
            for onward in rows.T[1:-1]:
                estimate = clip(function(ends(rows)[0], estimate, value[onward]))
            yield name, task, mse(estimate, rows)
        yield (
            name,
            "all triads",
            mse(
                PathModel().following(ratings, function).score(*ends(sample.test)).trust,
                sample.test,
            ),
        )


def _reciprocity(ratings: Ratings) -> pl.DataFrame:
    returned = ratings.position(ratings.ratee, ratings.rater)
    back = at(ratings.given, returned)
    both = ratings.known & ~np.isnan(back)
    rho, _ = spearman(ratings.given[both], back[both])
    pearson = None if rho is None else np.corrcoef(ratings.given[both], back[both])[0, 1]
    row = {"returned": np.mean(returned >= 0), "pearson": pearson, "rho": rho}
    return pl.DataFrame([row], dict.fromkeys(row, pl.Float64))
