"""The report's pages without anything from which a rating could be worked out.

A mean gives its ratings away at either end of the scale, and narrows them down anywhere else.
Hiding only the telling means would point them out. An exact score is an equation in the ratings.
So no number that comes from their values is kept, and a band stands in for them.
"""

from dataclasses import replace

import polars as pl

from trustprop import Community
from trustprop.web.blocks import Page, Section
from trustprop.web.members.bands import LEAST_RATERS, bands

# What is allowed is named, so that a column that a page gains later stays out.
_SAFE_COLUMNS = (
    *("topic", "distinctive", "posts", "warning", "person", "name", "leader", "reason", "rows"),
    *("answers", "accepted", "last_active", "quality", "quality_low", "quality_high", "ratings"),
)
_NOTE = (
    "Best first. To keep ratings confidential, there are no scores or means, and nobody is named"
    f" on the ratings of fewer than {LEAST_RATERS} people."
)


def redacted(pages: list[Page], community: Community) -> list[Page]:
    """Only tables remain, since a figure's arrows are ratings."""
    banded, dataset = bands(community).select("person", "band"), community.dataset
    answerers = dataset.persons["person"].gather(dataset.answers["author"].unique())
    may_be_named = pl.col("person").is_in(pl.concat([banded["person"], answerers]).implode())

    def section(title: str, table: pl.DataFrame) -> Section:
        table = table.select(name for name in table.columns if name in _SAFE_COLUMNS)
        if "leader" in table:
            leader = pl.when(may_be_named).then(pl.col("person", "leader"))
            return Section(title, "The busiest topics.", table.with_columns(leader))
        if "person" not in table:
            return Section(title, table=table)
        table = table.filter(may_be_named).join(banded, "person", "left", maintain_order="left")
        table = table.with_columns(pl.when(pl.col("band").is_not_null()).then("ratings"))
        return Section(title, _NOTE, table if table.height else None)

    return [
        replace(
            page, sections=[section(s.title, s.table) for s in page.sections if s.table is not None]
        )
        for page in pages
    ]
