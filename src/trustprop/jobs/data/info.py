"""Count what was read and what was dropped."""

from typing import Any, Unpack

import polars as pl

from trustprop.jobs.job import job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source
from trustprop.model.dataset import IS_WRITTEN
from trustprop.model.records import height
from trustprop.store.reading import note_missing_evidence


@job(is_served=True)
def info(source: Source, **options: Unpack[DataOptions]) -> dict[str, Any]:
    """Count `people`, `questions`, `answers`, `ratings`, `topics`, and rows `dropped` by reason."""
    community = load(source, **options)
    dataset = community.dataset
    written = dataset.cleaned.tables["posts"].filter(IS_WRITTEN)
    posts, answers = written.select(pl.len(), pl.col("is_answer").sum()).collect().row(0)
    is_tagged = dataset.topics.height and dataset.records.shares.head(1).collect().is_empty()
    if not is_tagged:
        community.network.labels.note_guesses()
    note_missing_evidence(community.records)
    counts = {
        "people": len(dataset.people),
        "questions": posts - answers,
        "answers": answers,
        "ratings": height(dataset.cleaned.tables["ratings"]),
        "topics": (dataset if is_tagged else community.network.labels).topics.height,
        "dropped": dict(dataset.dropped),
    }
    return counts | {"merged": dict(merged)} if (merged := dataset.cleaned.merged) else counts
