"""All posts' words as one array on disk, from which a task takes the posts that it needs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints, starts_of
from trustprop.index.corpus import Corpus
from trustprop.index.stem_counts import headings_of
from trustprop.model.dataset import Dataset
from trustprop.spark.cleaning import OnCluster
from trustprop.spark.cluster import Cluster
from trustprop.spark.workspace import Workspace

TEXTS = ("words", "headings")


def number_words(cluster: Cluster, cleaned: OnCluster) -> None:
    """Each shard numbers the words of its own posts."""
    space = cluster.space

    def number(shard: int) -> None:
        own = replace(cleaned.whole, number=shard)
        posts = own.scan("posts").select(pl.col("record") - own.first_record, "is_answer").collect()
        dataset = Dataset(own.records, cleaned.dataset().cleaned)
        texts = Corpus.of(dataset.recorded("words", posts["record"])), headings_of(dataset, posts)
        for name, corpus in zip(TEXTS, texts, strict=True):
            space.write(f"{name} vocabulary", shard, corpus.vocabulary.to_frame("word"))
            space.keep_array(f"{name} lengths", shard, corpus.lengths)
            space.keep_array(f"own {name}", shard, corpus.words)

    cluster.each("Counting words", cleaned.whole.shards, number)


def join_corpus(space: Workspace, shards: range, name: str) -> None:
    """Renumber each shard's words by one shared vocabulary, with one shard in memory at a time."""
    vocabulary = space.scan(f"{name} vocabulary", shards).unique().collect().to_series().sort()

    def renumbered() -> Iterator[Ints]:
        for shard in shards:
            numbers = vocabulary.search_sorted(space.read(f"{name} vocabulary", shard).to_series())
            yield numbers.to_numpy()[space.mapped(f"own {name}", shard)]

    space.join_arrays(name, "words", renumbered(), np.int32)
    lengths = np.concatenate([space.mapped(f"{name} lengths", shard) for shard in shards])
    space.keep_array(name, "starts", starts_of(lengths))
    space.write(name, "vocabulary", vocabulary.to_frame())


def open_corpus(space: Workspace, name: str = "words") -> Corpus:
    vocabulary = space.read(name, "vocabulary").to_series()
    return Corpus(space.mapped(name, "starts"), space.mapped(name, "words"), vocabulary)
