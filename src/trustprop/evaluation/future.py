"""A community cut in time: the past that a model may see, and the answers that came later."""

from datetime import datetime

import polars as pl

from trustprop.base.arrays import Floats
from trustprop.base.errors import InputError
from trustprop.evaluation.metrics import bootstrap
from trustprop.evaluation.trials import Split
from trustprop.intake.past import UNDATED_VOTES, has_undated_votes
from trustprop.model.dataset import Dataset
from trustprop.ranking.network import Network

ACTIVE = "vouched, active"
_ADVICE = {ACTIVE: "vouched with `active=`"}


def cut_time(dataset: Dataset, part: float) -> datetime:
    """The last midnight by which at most this part of the questions had been asked."""
    if not 0 < part < 1:
        raise InputError("`cut=` must be between 0 and 1.")
    asked = dataset.posts.filter(~pl.col("is_answer"))["created"].drop_nulls().sort()
    if asked.is_empty():
        raise InputError("This experiment needs questions with dates, and the data has none.")
    return asked.dt.truncate("1d")[min(int(part * len(asked)), len(asked) - 1)]


def cut_at(now: Network, time: datetime) -> Split:
    """Everything from `time` on is hidden."""
    past = now.before(time)
    if past.dataset.answers.is_empty():
        raise InputError(
            f"Nobody had answered before {time:%Y-%m-%d}, so there is no past to learn from."
        )
    return Split.of(now, past, pl.col("created") >= time)


def compared(
    metric: str, scores: dict[str, Floats], baselines: list[str], seed: int
) -> pl.DataFrame:
    """Each method's mean score with its interval, and its lead over the best baseline with that
    lead's interval. `scores` has a value for each topic or question."""
    best = scores[max(baselines, key=lambda name: scores[name].mean())]

    def estimate(values: Floats) -> tuple[float, float, float]:
        return float(values.mean()), *bootstrap(values, seed)

    rows = [
        (
            name,
            "baseline" if name in baselines else "trust",
            *estimate(each),
            *estimate(each - best),
        )
        for name, each in scores.items()
    ]
    columns = ["method", "kind", metric, "low", "high", "lead", "lead_low", "lead_high"]
    return pl.DataFrame(rows, columns, orient="row")


def verdict(table: pl.DataFrame, metric: str) -> str:
    """Which method to use, in plain words."""
    ranked = table.sort(metric, descending=True, maintain_order=True)
    ours, theirs = (ranked.filter(kind=kind).row(0, named=True) for kind in ("trust", "baseline"))
    method, rule = _ADVICE.get(ours["method"], ours["method"]), f"“{theirs['method']}”"
    gap = f"{abs(ours['lead']) / theirs[metric]:.0%}" if theirs[metric] else "far"
    if ours["lead"] > 0:
        line = f"use {method}. It does {gap} better than the best simple rule, {rule}."
    else:
        line = (
            f"a simple rule wins here: {rule}. The best trust method, {method}, does {gap} worse,"
            " though it is harder to cheat."
        )
    if ours["lead_low"] <= 0 <= ours["lead_high"]:
        line += " With this little data, the difference could be chance."
    return line


def caveats(dataset: Dataset) -> list[str]:
    return [UNDATED_VOTES] if has_undated_votes(dataset.records) else []
