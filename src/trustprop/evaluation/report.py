"""What an experiment returns."""

from dataclasses import dataclass, field

import polars as pl


@dataclass(frozen=True)
class Report:
    """tables: the results, by name.
    captions: a line on each table.
    summary: what the results mean, in plain words.
    curves: points to plot, by name. They are too long to print.
    """

    tables: dict[str, pl.DataFrame]
    captions: dict[str, str]
    summary: list[str]
    curves: dict[str, pl.DataFrame] = field(default_factory=dict)

    def __getitem__(self, table: str) -> pl.DataFrame:
        return self.tables[table]

    def rows(self) -> pl.DataFrame:
        """Every table in one, with a `table` column that says which a row is from."""
        return pl.concat(
            [
                rows.select(pl.lit(name).alias("table"), pl.all())
                for name, rows in self.tables.items()
            ],
            how="diagonal_relaxed",
        )


def joined(reports: list[Report]) -> Report:
    return Report(
        {name: rows for report in reports for name, rows in report.tables.items()},
        {name: text for report in reports for name, text in report.captions.items()},
        [line for report in reports for line in report.summary],
        {name: points for report in reports for name, points in report.curves.items()},
    )
