"""A community cut in time: the past that a model may see, and the answers that came later."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl

from trustprop.base.arrays import Floats
from trustprop.base.errors import InputError
from trustprop.data.dataset import Dataset
from trustprop.data.past import UNDATED_VOTES, has_undated_votes
from trustprop.evaluation.metrics import bootstrap
from trustprop.ranking.network import Network


@dataclass(frozen=True)
class Cut:
    """past: built from the earlier records alone: its words, topics, votes and seeds.
    later: the whole dataset's later posts, with their `post` row in it. `author` and `asker` are
        numbered as in the past, so a newcomer is NOBODY.
    """

    time: datetime
    past: Network
    later: pl.DataFrame


def cut_time(dataset: Dataset, part: float) -> datetime:
    """The last midnight by which at most this part of the questions had been asked."""
    if not 0 < part < 1:
        raise InputError("`cut=` must be between 0 and 1.")
    asked = dataset.posts.filter(~pl.col("is_answer"))["created"].drop_nulls().sort()
    if asked.is_empty():
        raise InputError("This experiment needs questions with dates, and the data has none.")
    return asked.dt.truncate("1d")[min(int(part * len(asked)), len(asked) - 1)]


def cut_at(now: Network, time: datetime) -> Cut:
    past = now.before(time)
    if past.dataset.answers.is_empty():
        raise InputError(
            f"Nobody had answered before {time:%Y-%m-%d}, so there is no past to learn from."
        )
    number = past.numbers_of(now)
    later = now.dataset.posts.with_row_index("post").filter(pl.col("created") >= time)
    later = later.with_columns(author=number[later["author"]], asker=number[later["asker"]])
    return Cut(time, past, later)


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


def verdict(table: pl.DataFrame, metric: str, shown_as: str, dataset: Dataset) -> list[str]:
    """Which method to use, in plain words."""
    ranked = table.sort(metric, descending=True, maintain_order=True)
    ours, theirs = (ranked.filter(kind=kind).row(0, named=True) for kind in ("trust", "baseline"))
    figures = f"{shown_as} {ours[metric]:.3f} against {theirs[metric]:.3f}"
    count = f'"{theirs["method"]}"'
    if ours["lead"] > 0:
        line = f"Use {ours['method']}: it beats the best simple rule, {count} ({figures})."
        if ours["lead_low"] <= 0:
            line += " With this little data, that lead could be chance."
    else:
        line = (
            f"A simple rule wins here: use {count}, unless fake accounts are a worry. The best"
            f" trust method, {ours['method']}, does not beat it ({figures})."
        )
        if ours["lead_high"] > 0:
            line += " With this little data, that gap could be chance."
    return [line, UNDATED_VOTES] if has_undated_votes(dataset.records) else [line]
