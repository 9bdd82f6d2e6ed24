"""All posts' words as one array on disk, from which a task takes the posts that it needs."""

import numpy as np

from trustprop.base.arrays import starts_of
from trustprop.spark.cleaning import OnCluster
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.workspace import Workspace
from trustprop.text.corpus import Corpus


def number_words(engine: Engine, cleaned: OnCluster) -> None:
    """Each part numbers the words of its own posts."""
    space = engine.space

    def number(part: int) -> None:
        own = cleaned.whole.part(part, cleaned.starts)
        words = own.records.posts.select("words").collect().to_series()
        rows = own.scan("posts").select("record").collect().to_series()
        corpus = Corpus.of(words.gather(rows - own.first_record))
        space.write("vocabulary", part, corpus.vocabulary.to_frame())
        space.keep_array("lengths", part, corpus.lengths)
        space.keep_array("own words", part, corpus.words)

    engine.cluster.each("Counting words", cleaned.parts, number)


def join_corpus(space: Workspace, parts: range) -> None:
    """Renumber each part's words by one shared vocabulary, with one part in memory at a time."""
    vocabulary = space.scan("vocabulary", parts).unique().collect().to_series().sort()
    starts = starts_of(np.concatenate([space.mapped("lengths", part) for part in parts]))
    with space.writing("corpus", "words") as path, path.open("wb") as file:
        header = {"descr": "<i4", "fortran_order": False, "shape": (int(starts[-1]),)}
        np.lib.format.write_array_header_1_0(file, header)
        for part in parts:
            numbers = vocabulary.search_sorted(space.read("vocabulary", part).to_series())
            numbers.to_numpy().astype("<i4")[space.mapped("own words", part)].tofile(file)
    space.keep_array("corpus", "starts", starts)
    space.write("corpus", "vocabulary", vocabulary.to_frame())


def open_corpus(space: Workspace) -> Corpus:
    vocabulary = space.read("corpus", "vocabulary").to_series()
    return Corpus(space.mapped("corpus", "starts"), space.mapped("corpus", "words"), vocabulary)
