"""List how much of each person's writing is on each topic."""

from typing import Unpack

import polars as pl

from trustprop.jobs.job import job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source


@job()
def shares(source: Source, **options: Unpack[DataOptions]) -> pl.DataFrame:
    """`person`, `name`, `topic` and `share`, for each topic that a person has posted in."""
    community = load(source, **options)
    model = community.network.labels
    model.require_topics()
    model.note_guesses(in_shares=True)
    held = community.network.topic_model.shares.collect().sort("person", "topic")
    return community.dataset.people.at(held["person"].to_numpy()).with_columns(
        model.topics["topic"].gather(held["topic"]), held["share"]
    )
