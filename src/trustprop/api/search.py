"""`search`: topics and people by name."""

from typing import Unpack

import polars as pl

from trustprop.api.common.options import DataOptions, check_top
from trustprop.api.load import Source, load


def search(
    source: Source, text: str, *, top: int = 8, **options: Unpack[DataOptions]
) -> pl.DataFrame:
    """Topics and people whose name holds `text`, or with that id: `kind`, `id`, `name`."""
    check_top(top)
    community, wanted = load(source, **options), text.strip().lower()
    topics = community.network.labels.topics.select(kind=pl.lit("topic"), id="topic", name="topic")
    people = community.dataset.persons.select(kind=pl.lit("person"), id="person", name="name")
    name, is_id = pl.col("name").str.to_lowercase(), pl.col("id") == text.strip()
    found = pl.concat([topics, people]).filter(is_id | name.str.contains(wanted, literal=True))
    ranked = found.sort(
        ~(is_id | (name == wanted)), ~name.str.starts_with(wanted), maintain_order=True
    )
    return ranked.head(top or ranked.height)
