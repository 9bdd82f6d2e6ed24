"""The 2020 paper's experiment: does trust agree with the votes that people have received?"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, sums
from trustprop.base.errors import InputError, quoted
from trustprop.base.progress import step
from trustprop.evaluation.metrics import curve, spearman
from trustprop.evaluation.report import Report, beside
from trustprop.ranking.method import Method, Query
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import significant

# The values swept. They include the defaults of both methods.
POWERS = (0.5, 1, 2, 3, 4, 6, 9, 12)
DAMPINGS = (0.5, 0.65, 0.75, 0.85, 0.95, 0.99)
_SWEPT = ("ts-trustrank", "ts-appleseed")
_CURVE_POINTS = 500  # kept for plotting, about one a pixel; areas use every point

_CAPTIONS = {
    "data": "The topics (the paper's table 1)",
    "overlap": "Spearman's ρ between reputations in two topics (table 2)",
    "correlation": "Spearman's ρ with reputation, over everyone and among participants (table 5)",
    "auc": "Areas under the PR and ROC curves (table 6)",
    "sweep": "Mean ρ over the topics as the coverage power or the damping varies",
}


def evaluate_reputation(
    network: Network, queries: Sequence[Query], trustworthy: float, methods: Mapping[str, Method]
) -> Report:
    """Compare trust with reputation, a person's summed post scores in each query's topic."""
    if not 0 < trustworthy < 1:
        raise InputError("`trustworthy=` must be between 0 and 1.")
    if not network.dataset.posts["score"].abs().sum():
        raise InputError("This experiment needs posts with scores, and the data has none.")
    trials = [_Trial(network, query, trustworthy) for query in queries]
    methods = {name: method.fit(network) for name, method in methods.items()}
    results = []
    with step("Running each method", len(trials) * len(methods)) as advance:
        for trial in trials:
            scores = {}
            for name, method in methods.items():
                scores[name] = method.score(trial.query)
                advance(1)
            for name, each in beside(scores, trial.baselines()).items():
                results.append(trial.judge(name, "trust" if name in methods else "baseline", each))
    judged = pl.DataFrame(results, infer_schema_length=None)
    sweep = _sweep(network, methods, trials)
    tables = {
        "data": pl.DataFrame([trial.size() for trial in trials]),
        "overlap": pl.DataFrame(
            [(a.name, b.name, *spearman(a.truth, b.truth)) for a, b in combinations(trials, 2)],
            schema={"topic": pl.String, "other": pl.String, "rho": pl.Float64, "p": pl.Float64},
            orient="row",
        ),
        "correlation": judged.select("topic", "method", "kind", "rho", "p", "rho_participants"),
        "auc": judged.select("topic", "method", "kind", "pr_auc", "roc_auc"),
        "sweep": sweep.group_by("method", "parameter", "value", maintain_order=True).agg(
            pl.col("rho", "rho_participants").implode().list.mean()
        ),
    }
    points = [points for trial in trials for points in trial.curves]
    curves = {"sweep": sweep} | ({"classification": pl.concat(points)} if points else {})
    details = {"reputation": judged.drop("kind", "p")}
    summary = _summary(judged, trustworthy)
    return Report(tables, _CAPTIONS, summary, curves, details, network.settings.seed)


class _Trial:
    """One topic's ground truth, which is each person's reputation, and metrics against it."""

    def __init__(self, network: Network, query: Query, trustworthy: float) -> None:
        topic = query.subject.topic(network)
        assert topic is not None
        self.query, self.name = query, query.subject.name
        self.curves: list[pl.DataFrame] = []
        self._network, self._shares = network, network.shares(topic)
        self._posts = network.posts_in(topic)
        if self._posts.is_empty():
            raise InputError(
                f"The topic {quoted(self.name)} has no posts, so nobody has a reputation in it."
            )
        self.truth = self._per_person(self._posts["score"])
        self._took_part = self._per_person(self._posts["author"].is_not_null()) > 0
        # Where most people score 0, the top fifth would otherwise be everyone.
        threshold = np.quantile(self.truth, 1 - trustworthy)
        self._trustworthy: Flags = (self.truth >= threshold) & (self.truth > 0)

    def size(self) -> dict[str, Any]:
        answers = int(self._posts["is_answer"].sum())
        return {
            "topic": self.name,
            "people": self._network.size,
            "participants": int(self._took_part.sum()),
            "trustworthy": int(self._trustworthy.sum()),
            "questions": self._posts.height - answers,
            "answers": answers,
        }

    def baselines(self) -> dict[str, Floats]:
        return {
            "answers in the topic": self._per_person(self._posts["is_answer"]),
            "posted in the topic": self._took_part.astype(float),
            "share of the topic": self._shares,
        }

    def correlations(self, scores: Floats) -> dict[str, float | None]:
        scores = significant(scores)
        rho, p = spearman(scores, self.truth)
        among, _ = spearman(scores[self._took_part], self.truth[self._took_part])
        return {"rho": rho, "p": p, "rho_participants": among}

    def judge(self, method: str, kind: str, scores: Floats) -> dict[str, Any]:
        where = {"topic": self.name, "method": method}
        found = curve(significant(scores), self._trustworthy)
        if found:
            shown = np.unique(np.linspace(0, len(found.recall) - 1, _CURVE_POINTS).astype(int))
            self.curves.append(pl.DataFrame(vars(found) | where)[shown])
        areas = {"pr_auc": found and found.pr_auc, "roc_auc": found and found.roc_auc}
        return where | {"kind": kind} | self.correlations(scores) | areas

    def _per_person(self, values: pl.Series) -> Floats:
        return sums(self._posts["author"], values, self._network.size)


def _sweep(
    network: Network, methods: Mapping[str, Method], trials: Sequence[_Trial]
) -> pl.DataFrame:
    settings = [("coverage_power", q) for q in POWERS] + [("damping", d) for d in DAMPINGS]
    rows = []
    with step("Sweeping", len(_SWEPT) * len(settings)) as advance:
        for name in _SWEPT:
            for parameter, value in settings:
                method = methods[name].using({parameter: value}).fit(network)
                for trial in trials:
                    scores = method.score(trial.query)
                    where = {"method": name, "parameter": parameter, "value": float(value)}
                    rows.append({"topic": trial.name} | where | trial.correlations(scores))
                advance(1)
    numbers = {"rho": pl.Float64, "rho_participants": pl.Float64}
    return pl.DataFrame(rows, schema_overrides=numbers).drop("p")


def _summary(judged: pl.DataFrame, trustworthy: float) -> list[str]:
    lines = [
        f"Reputation is a person's summed post scores in the topic. The top {trustworthy:.0%} by"
        " reputation count as trustworthy, and the curves sweep a threshold on trust."
    ]
    for column, where in (("rho", "Over everyone"), ("rho_participants", "Among participants")):
        means = judged.group_by("method", "kind").agg(pl.col(column).cast(pl.Float64).mean())
        means = means.drop_nulls().sort(column, "method", descending=True)
        best = [means.filter(kind=kind).head(1) for kind in ("trust", "baseline")]
        if all(row.height for row in best):
            (method, _, ours), (baseline, _, theirs) = (row.row(0) for row in best)
            verdict = "beats" if ours > theirs else "does not beat"
            lines.append(
                f"{where}, the best trust method, {method} (mean ρ {ours:.2f}), {verdict} the best"
                f' baseline, "{baseline}" ({theirs:.2f}).'
            )
    return [*lines, "ρ over everyone mostly measures who posts in a topic at all."]
