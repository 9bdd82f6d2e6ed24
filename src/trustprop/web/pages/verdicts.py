"""What an evaluation means, in sentences made from its tables."""

from typing import Any

import polars as pl

from trustprop import Report
from trustprop.base.notes import counted
from trustprop.web.wording import method_label, spelt_number

IN_USE = ("vouched", "route", "learned")
ACTIVE = "vouched, active"

_FEW_RATINGS = 200
_SPLITS = {
    "next-week": "that were given in the week after the prediction",
    "time": "that were given after all the others",
    "strangers": "that were hidden, with any rating in return",
    "random": "that were hidden",
}


def verdict(task: str, report: Report, scale: tuple[float, float] | None) -> list[str]:
    """The most useful sentence comes first."""
    if task == "ratings":
        return _of_ratings(report, scale or (0, 0))
    if task == "reputation":
        definition, *findings = report.summary
        return [*findings, definition]
    return _of_experts(report) if task == "experts" else _of_routing(report, task)


def _of_experts(report: Report) -> list[str]:
    lines = []
    for table, method, lists, answers in (
        ("knowledge", "vouched", "the top ten on a topic", "in threads that were hidden"),
        ("about", "vouched", "the top ten on a subject that you type", "in hidden threads"),
        ("accuracy", ACTIVE, "the top ten under “Active now”", "that were given later"),
    ):
        if table in report.tables:
            own = report[table].row(by_predicate=pl.col("method") == method, named=True)
            topics = counted(report.details[table]["topic"].n_unique(), "topic")
            lines.append(
                f"Judged by the answers {answers}, {lists} were {own['ndcg']:.0%} as good as a"
                f" perfect list, on {topics}. {_beside_rule(report[table], own, 'ndcg')}"
            )
    if "quality" in report.tables:
        lines.append(
            "Of two people who answered one question, the one with the higher quality got more"
            f" votes {report['quality']['ordered_rightly'][0]:.0%} of the time. A coin gets 50%."
        )
    return lines


def _of_routing(report: Report, task: str) -> list[str]:
    hits, own = (
        report[name].filter(method="route").row(0, named=True) for name in ("hits", "accuracy")
    )
    cases = next(iter(report.details.values())).filter(method="route").height
    first, beside = hits["precision_at_1"], _beside_rule(report["accuracy"], own, "mrr")
    if task == "routing":
        return [
            f"The first person suggested did answer {first:.0%} of the time. {beside}",
            f"It was tried on {counted(cases, 'later question')} that a known member answered.",
            f"The top ten held {hits['recall_at_10']:.0%} of the known members who answered.",
        ]
    return [
        f"The first person suggested did review the change {first:.0%} of the time. {beside}",
        f"It was tried on {counted(cases, 'later change')}.",
        f"One of the first three reviewed it {hits['success_at_3']:.0%} of the time.",
    ]


def _beside_rule(table: pl.DataFrame, own: dict[str, Any], measure: str) -> str:
    rules = table.filter(kind="baseline").sort(measure, descending=True, maintain_order=True)
    rule = f"the best simple rule, “{rules['method'][0]}”"
    if own["lead_low"] <= 0 <= own["lead_high"]:
        return f"That is about as good as {rule}. The difference could be chance."
    return f"That is {'better' if own['lead'] > 0 else 'worse'} than {rule}."


def hidden_ratings(report: Report) -> tuple[str, pl.DataFrame]:
    """The split that is most like real use, and each model's `miss` on each of its ratings."""
    split = next(name for name in _SPLITS if name in report.details)
    return split, report.details[split].with_columns(
        miss=(pl.col("trust") - pl.col("rating")).abs()
    )


def mean_misses(rows: pl.DataFrame) -> dict[str, float]:
    """By model, the least first."""
    misses = {name: own["miss"].to_numpy().mean() for (name,), own in rows.group_by("model")}
    return dict(sorted(misses.items(), key=lambda each: (each[1], each[0])))


def _of_ratings(report: Report, scale: tuple[float, float]) -> list[str]:
    split, rows = hidden_ratings(report)
    misses, own = mean_misses(rows), rows.filter(model="learned")
    ranges = (
        report["next_week"] if split == "next-week" else report["intervals"].filter(split=split)
    )
    held = ranges.filter(model="learned")["coverage"][0]
    low, high = map(spelt_number, scale)
    lines = [
        f"Predictions typically miss by {spelt_number(misses['learned'], 2)}, on a scale from {low}"
        f" to {high}. The range that is meant to hold nine ratings in ten held {held:.0%}."
        + " The test had so few ratings that this may be chance."
        * (own.height < _FEW_RATINGS),
        f"It was tried on {counted(own.height, 'rating')} {_SPLITS[split]}.",
        f"Always guessing the mean would miss by {spelt_number(misses['mean'], 2)}.",
    ]
    if (best := next(iter(misses))) not in ("learned", "mean") and misses[best] < misses["learned"]:
        lines.append(f"“{method_label(best)}” did better here, at {spelt_number(misses[best], 2)}.")
    if scale[0] < 0:
        expected, real = own["distrust"].to_numpy().mean(), (own["rating"] < 0).to_numpy().mean()
        lines.append(
            f"{expected:.0%} of those ratings were predicted to be negative, and {real:.0%} were."
        )
    return lines
