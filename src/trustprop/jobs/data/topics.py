"""List what is talked about."""

from typing import Annotated, Unpack

import polars as pl

from trustprop.index.lda.sampler import TOP_WORDS
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source, Topic


@job(is_served=True)
def topics(
    source: Source,
    *,
    topic: Topic = None,
    top: Annotated[int, Option("N", "Only the N busiest topics.", least=0)] = 0,
    words: Annotated[
        int, Option("N", "Words for each topic. Default 10.", least=1, most=TOP_WORDS)
    ] = 10,
    **options: Unpack[DataOptions],
) -> pl.DataFrame:
    """`topic`, `posts` and its likeliest `words`, for one `topic`, the `top` busiest, or all."""
    network = load(source, **options).network
    labels = network.labels
    labels.require_topics()
    labels.note_guesses()
    listed = network.topic_model.words.group_by(number="topic").agg(
        words=pl.col("word").head(words).str.join(" ")
    )
    return network.with_hints(
        labels.topics.with_columns(number=pl.int_range(pl.len(), dtype=pl.Int32))
        .join(listed.collect(), "number", "left", maintain_order="left")
        .select("topic", pl.col("posts").cast(pl.Int64), pl.col("words").fill_null(""))
        .slice(0 if topic is None else labels.find(topic), None if topic is None else 1)
        .head(top or labels.topics.height)
    )
