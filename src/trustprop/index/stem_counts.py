"""How often posts use each stem. A question's title and tags count again."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Ints, starts_of
from trustprop.base.words import to_words
from trustprop.index.corpus import Corpus
from trustprop.index.stems import stems_of
from trustprop.index.thread_index import stem_numbers, to_stems
from trustprop.model.dataset import Dataset

_TITLE_REPEATS = 2


@dataclass(frozen=True)
class StemCounter:
    """texts: the posts' words, and those of their headings. to_stems: words × stems, for each."""

    texts: tuple[Corpus, ...]
    stems: pl.Series
    to_stems: list[sparse.csr_array]

    @classmethod
    def of(cls, corpus: Corpus, headings: Corpus) -> Self:
        own = [stems_of(each.vocabulary) for each in (corpus, headings)]
        stems = pl.concat(own).unique().sort()
        matrices = [to_stems(stem_numbers(some, stems), len(stems)) for some in own]
        return cls((corpus, headings), stems, matrices)

    def __call__(self, posts: Ints) -> sparse.csr_array:
        body, heading = (
            text.tokens(posts) @ matrix
            for text, matrix in zip(self.texts, self.to_stems, strict=True)
        )
        return (body + _TITLE_REPEATS * heading).tocsc().tocsr()  # quicker than sorting each row


def headings_of(dataset: Dataset, posts: pl.DataFrame) -> Corpus:
    """The words of each post's title and tags. An answer has none."""
    is_question = ~posts["is_answer"]
    records = posts["record"].filter(is_question)
    titles = dataset.recorded("title", records).str.replace_all("[<>]", " ")
    tags = dataset.recorded("tags", records).list.join(" ")
    texts = pl.select(pl.concat_str(titles, tags, separator=" ", ignore_nulls=True)).to_series()
    asked, lengths = Corpus.of(to_words(texts)), np.zeros(posts.height, np.int64)
    lengths[is_question.to_numpy()] = asked.lengths
    return replace(asked, starts=starts_of(lengths))
