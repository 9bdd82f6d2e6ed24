"""`topics` and `shares`: what is talked about, and by whom."""

from typing import Unpack

import polars as pl

from trustprop.base.errors import InputError
from trustprop.index.lda.sampler import TOP_WORDS
from trustprop.jobs.load import Source, load
from trustprop.jobs.options import DataOptions, check_top


def topics(
    source: Source,
    *,
    topic: str | None = None,
    top: int = 0,
    words: int = 10,
    **options: Unpack[DataOptions],
) -> pl.DataFrame:
    """`topic`, `posts` and its likeliest `words`, for one `topic`, the `top` busiest, or all."""
    check_top(top)
    if not 1 <= words <= TOP_WORDS:
        raise InputError(f"`words=` must be from 1 to {TOP_WORDS}.")
    network = load(source, **options).network
    model = network.labels
    model.require_topics()
    model.note_guesses()
    listed = network.topic_model.words.group_by(number="topic").agg(
        words=pl.col("word").head(words).str.join(" ")
    )
    return network.with_hints(
        model.topics.with_columns(number=pl.int_range(pl.len(), dtype=pl.Int32))
        .join(listed.collect(), "number", "left", maintain_order="left")
        .select("topic", pl.col("posts").cast(pl.Int64), pl.col("words").fill_null(""))
        .slice(0 if topic is None else model.find(topic), None if topic is None else 1)
        .head(top or model.topics.height)
    )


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
