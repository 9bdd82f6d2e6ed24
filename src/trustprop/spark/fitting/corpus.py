"""All posts' words as one array on disk, from which a task takes the posts that it needs."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from trustprop.base.arrays import Ints, starts_of
from trustprop.index.corpus import Corpus
from trustprop.index.stem_counts import headings_of
from trustprop.model.dataset import Dataset
from trustprop.spark.cleaning import OnCluster
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.workspace import Workspace

TEXTS = ("words", "headings")


def number_words(engine: Engine, cleaned: OnCluster) -> None:
    """Each part numbers the words of its own posts."""
    space = engine.space

    def number(part: int) -> None:
        own = cleaned.whole.part(part, cleaned.starts)
        posts = own.scan("posts").select(pl.col("record") - own.first_record, "is_answer").collect()
        dataset = Dataset(own.records, cleaned.dataset().cleaned)
        texts = Corpus.of(dataset.recorded("words", posts["record"])), headings_of(dataset, posts)
        for name, corpus in zip(TEXTS, texts, strict=True):
            space.write(f"{name} vocabulary", part, corpus.vocabulary.to_frame("word"))
            space.keep_array(f"{name} lengths", part, corpus.lengths)
            space.keep_array(f"own {name}", part, corpus.words)

    engine.cluster.each("Counting words", cleaned.parts, number)


def join_corpus(space: Workspace, parts: range, name: str) -> None:
    """Renumber each part's words by one shared vocabulary, with one part in memory at a time."""
    vocabulary = space.scan(f"{name} vocabulary", parts).unique().collect().to_series().sort()

    def renumbered() -> Iterator[Ints]:
        for part in parts:
            numbers = vocabulary.search_sorted(space.read(f"{name} vocabulary", part).to_series())
            yield numbers.to_numpy()[space.mapped(f"own {name}", part)]

    space.join_arrays(name, "words", renumbered(), np.int32)
    lengths = np.concatenate([space.mapped(f"{name} lengths", part) for part in parts])
    space.keep_array(name, "starts", starts_of(lengths))
    space.write(name, "vocabulary", vocabulary.to_frame())


def open_corpus(space: Workspace, name: str = "words") -> Corpus:
    vocabulary = space.read(name, "vocabulary").to_series()
    return Corpus(space.mapped(name, "starts"), space.mapped(name, "words"), vocabulary)
