"""The 2012 paper's own experiment, which samples triads and not ratings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints
from trustprop.base.progress import step
from trustprop.evaluation.metrics import spearman
from trustprop.evaluation.ratings import FOLDS, hidings
from trustprop.evaluation.report import Report
from trustprop.papers.propagation.functions import FUNCTIONS
from trustprop.papers.propagation.paths import PathModel
from trustprop.papers.propagation.triads import listed_sums
from trustprop.prediction.ratings import Ratings, at
from trustprop.ratings.learned.features.paths import Acquaintances
from trustprop.ratings.models import MODELS, Maker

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


def evaluate_as_the_paper(
    ratings: Ratings, models: Mapping[str, Maker], folds: int, seed: int
) -> Report:
    """Run the paper's protocol on its five models, and on those of `models` that are not built in.

    δ is how much higher a model's MSE is when the ratings are shuffled over the same network.
    """
    random = np.random.default_rng(seed)
    shuffled = ratings.given.copy()
    shuffled[ratings.known] = random.permutation(shuffled[ratings.known])
    own = {name: make for name, make in models.items() if name not in MODELS}
    networks = [
        (n, _predictions(n, own, seed)) for n in (ratings, replace(ratings, given=shuffled))
    ]
    rows = []
    with step("Sampling triads", folds) as advance:
        for fold, sample in enumerate(_samples(ratings, folds, random)):
            real, by_chance = (_errors(*network, sample) for network in networks)
            rows += [(fold, *key, mse, by_chance[key] - mse) for key, mse in real.items()]
            advance(1)
    schema = pl.Schema({"fold": int, "task": str, "model": str, "mse": float, "delta": float})
    errors = pl.DataFrame(rows, schema, orient="row")
    lists = errors.drop("fold").group_by("task", "model", maintain_order=True).all()
    means = lists.with_columns(pl.col("mse", "delta").list.mean(), mse_sd=pl.col("mse").list.std())
    two_steps = means.filter(pl.col("task") != "tetrad")
    tables = {
        "two_steps": two_steps.sort("task", descending=True, maintain_order=True),
        "three_steps": means.filter(task="tetrad").drop("task"),
        "reciprocity": _reciprocity(ratings),
    }
    caution = (
        "In the paper's protocol one rating can be a target both in training and in the test, so"
        " it flatters lmer and global. δ is the rise in MSE when the ratings are shuffled."
    ) + " Your own models never see the rating that they predict." * bool(own)
    summary = [caution if rows else "There are too few triads for the paper's protocol."]
    details = {task: some for (task,), some in errors.group_by("task", maintain_order=True)}
    return Report(tables, _CAPTIONS, summary, details=details)


def _predictions(ratings: Ratings, own: Mapping[str, Maker], seed: int) -> dict[str, Floats]:
    """Every rating as predicted by each model that follows no single path.

    `mean` and `global` see all ratings. A user's model could look the answer up, so it predicts
    each random fold from the other four.
    """
    a, b = ratings.rater, ratings.ratee
    found = {name: MODELS[name](seed).fit(ratings).score(a, b).trust for name in ("mean", "global")}
    for name, make in own.items():
        found[name] = found["mean"].copy()
        for hidden in hidings(ratings, "random", FOLDS, seed):
            model = make(seed).fit(ratings[~hidden].undated())
            found[name][hidden] = model.score(a[hidden], b[hidden]).trust
    return found


def _samples(ratings: Ratings, folds: int, random: np.random.Generator) -> Iterator[_Sample]:
    """Sample each fold's triads. Test sets are disjoint, and no fold trains on its test triads."""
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
        tetrads = _tetrads(ratings, acquaintances, random)
        yield _Sample(turned[test : test + TRAINING], turned[:test], tetrads)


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
    one, two, four = ratings.rater[direct], ratings.ratee[first], ratings.ratee[direct]
    pair, second, third = _two_step_paths(acquaintances, two, four).T
    distinct = (two[pair] != four[pair]) & (ratings.ratee[second] != one[pair])
    rows = np.column_stack([first[pair], second, third, direct[pair]])[distinct]
    return rows[random.choice(len(rows), min(TEST, len(rows)), replace=False)]


def _errors(
    ratings: Ratings, predictions: Mapping[str, Floats], sample: _Sample
) -> dict[tuple[str, str], float]:
    """The MSE by task and model."""
    value, rater, ratee = ratings.value, ratings.rater, ratings.ratee
    tasks = {"triad": sample.test, "tetrad": sample.tetrads}
    tasks = {task: rows for task, rows in tasks.items() if len(rows)}
    errors: dict[tuple[str, str], Floats] = {}
    for name, predicted in predictions.items():
        errors |= {(task, name): (predicted - value)[rows[:, -1]] for task, rows in tasks.items()}
    t12, t23, t13 = value[sample.training].T
    sums = listed_sums(ratings.scale, rater[sample.training[:, -1]], t12, t23, t13, with_cells=True)
    for name, fit in FUNCTIONS.items():
        function = fit(ratings, sums)
        for task, rows in tasks.items():
            estimate, direct = value[rows[:, 0]], rows[:, -1]
            for onward in rows.T[1:-1]:
                estimate = ratings.scale.clip(function(rater[direct], estimate, value[onward]))
            errors[task, name] = estimate - value[direct]
        direct = sample.test[:, -1]
        found = PathModel().following(ratings, function).score(rater[direct], ratee[direct])
        errors["all triads", name] = found.trust - value[direct]
    return {key: float(np.mean(each**2)) for key, each in errors.items()}


def _reciprocity(ratings: Ratings) -> pl.DataFrame:
    returned = ratings.position(ratings.ratee, ratings.rater)
    back = at(ratings.given, returned)
    both = ratings.known & ~np.isnan(back)
    rho, _ = spearman(ratings.given[both], back[both])
    pearson = None if rho is None else np.corrcoef(ratings.given[both], back[both])[0, 1]
    row = {"returned": np.mean(returned >= 0), "pearson": pearson, "rho": rho}
    return pl.DataFrame([row], dict.fromkeys(row, pl.Float64))
