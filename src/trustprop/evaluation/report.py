"""What an experiment returns, and how two methods are compared on it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import polars as pl

from trustprop.base.errors import InputError, NotFoundError, quoted
from trustprop.evaluation.metrics import mean_and_interval

Entry = TypeVar("Entry")

ACTIVE = "vouched, active"
_ADVICE = {ACTIVE: "vouched with `active=`"}


@dataclass(frozen=True)
class Report:
    """tables: the results, by name.
    captions: a line on each table.
    summary: what the results mean, in plain words.
    curves: points to plot, by name. They are too long to print.
    details: for each experiment, a row for each method and each case that it was judged on, such
        as a topic. The columns after `method` or `model` are the measures.
    seed: of the bootstrap.
    """

    tables: dict[str, pl.DataFrame]
    captions: dict[str, str]
    summary: list[str]
    curves: dict[str, pl.DataFrame] = field(default_factory=dict)
    details: dict[str, pl.DataFrame] = field(default_factory=dict)
    seed: int = 0

    def __getitem__(self, table: str) -> pl.DataFrame:
        return self.tables[table]

    def rows(self) -> pl.DataFrame:
        """Every table in one, with a `table` column that says which a row is from."""
        named = (t.select(pl.lit(name).alias("table"), pl.all()) for name, t in self.tables.items())
        return pl.concat(named, how="diagonal_relaxed")

    def compare(self, first: str, second: str) -> pl.DataFrame:
        """Two methods or models, by name, on the same cases: a row for each experiment and measure.

        `first` and `second` are their means over the `cases` for which both have a value. `low` to
        `high` is the 95% paired bootstrap interval of the `difference`, first minus second.
        """
        rows, judged = [], set()
        for experiment, details in self.details.items():
            name = "method" if "method" in details.columns else "model"
            judged |= set(details[name].unique())
            # Each method has the same cases in the same order, so their rows pair up.
            one, other = (details.filter(pl.col(name) == str(each)) for each in (first, second))
            if one.is_empty() or other.is_empty():
                continue
            for measure in details.columns[details.get_column_index(name) + 1 :]:
                both = pl.DataFrame({"one": one[measure], "other": other[measure]}).drop_nulls()
                if both.height:
                    a, b = (column.to_numpy() for column in both)
                    mean, low, high = mean_and_interval(a - b, self.seed)
                    ends = (low, high) if both.height > 1 else (None, None)
                    rows.append((experiment, measure, both.height, a.mean(), b.mean(), mean, *ends))
        for each in (first, second):
            if str(each) not in judged:
                known = ", ".join(map(quoted, sorted(judged)))
                raise NotFoundError(f"This report has no {quoted(each)}. It has {known}.")
        if not rows:
            raise InputError(f"No experiment in this report measured both {first} and {second}.")
        numbers = dict.fromkeys(("first", "second", "difference", "low", "high"), float)
        schema = {"experiment": str, "measure": str, "cases": int, **numbers}
        return pl.DataFrame(rows, pl.Schema(schema), orient="row")


def joined(reports: list[Report], seed: int) -> Report:
    return Report(
        {name: rows for report in reports for name, rows in report.tables.items()},
        {name: text for report in reports for name, text in report.captions.items()},
        [line for report in reports for line in report.summary],
        {name: points for report in reports for name, points in report.curves.items()},
        {name: rows for report in reports for name, rows in report.details.items()},
        seed,
    )


def beside(methods: Mapping[str, Entry], others: Mapping[str, Entry]) -> dict[str, Entry]:
    """Merge two mappings. A shared name is an error, so that no user's method is overwritten."""
    for name in methods.keys() & others.keys():
        raise InputError(f"The name {quoted(name)} is taken. Give another, as a dict's key.")
    return {**methods, **others}


def leads(
    details: pl.DataFrame, measure: str, baselines: Collection[str], seed: int
) -> pl.DataFrame:
    """Each method's mean and its lead over the best baseline, both with their intervals."""
    groups = details.group_by("method", maintain_order=True)
    values = {name: rows[measure].to_numpy() for (name,), rows in groups}
    best = values[max(baselines, key=lambda name: values[name].mean())]
    rows = []
    for name, own in values.items():
        kind = "baseline" if name in baselines else "trust"
        lead = mean_and_interval(own - best, seed)
        rows.append((name, kind, *mean_and_interval(own, seed), *lead))
    columns = ["method", "kind", measure, "low", "high", "lead", "lead_low", "lead_high"]
    return pl.DataFrame(rows, columns, orient="row")


def verdict(table: pl.DataFrame, measure: str) -> str:
    """From a table of `leads`: which method to use, in plain words."""
    ranked = table.sort(measure, descending=True, maintain_order=True)
    ours, theirs = (ranked.filter(kind=kind).row(0, named=True) for kind in ("trust", "baseline"))
    method, rule = _ADVICE.get(ours["method"], ours["method"]), f"“{theirs['method']}”"
    gap = f"{abs(ours['lead']) / theirs[measure]:.0%}" if theirs[measure] else "far"
    if ours["lead"] == 0:
        return f"{method} and the best simple rule, {rule}, do equally well."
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
