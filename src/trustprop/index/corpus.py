"""Posts as sequences of word numbers, stored in one flat array."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import Flags, Ints, runs, starts_of
from trustprop.base.words import to_words

_SLICE = 100_000  # posts converted at once, to bound the memory


@dataclass(frozen=True)
class Corpus:
    """Post i is `words[starts[i]:starts[i + 1]]`. A word's number is its row in `vocabulary`."""

    starts: Ints
    words: Ints
    vocabulary: pl.Series

    @classmethod
    def of(cls, posts: pl.Series) -> Self:
        return cls.of_batches(_slices(posts))

    @classmethod
    def of_texts(cls, texts: pl.Series) -> Self:
        return cls.of_batches(map(to_words, _slices(texts)))

    @classmethod
    def of_batches(cls, batches: Iterable[pl.Series]) -> Self:
        """Number the words alphabetically, since Polars' own codes depend on what it saw first."""
        lengths, distinct, coded = [], [], []
        for posts in batches:
            words = posts.explode(empty_as_null=False, keep_nulls=False)
            lengths.append(posts.list.len().fill_null(0).to_numpy())
            distinct.append(words.unique())
            coded.append(words.to_physical().to_numpy().copy())
        vocabulary = pl.concat(distinct).unique().sort()
        codes = vocabulary.to_physical().to_numpy()
        number = np.zeros(codes.max(initial=0) + 1, np.int32)
        number[codes] = np.arange(len(codes))
        starts = starts_of(np.concatenate(lengths))
        numbered = np.empty(starts[-1], np.int32)
        for start in starts_of(np.array([len(some) for some in coded]))[:-1]:
            some = coded.pop(0)  # so that the words are never in memory twice
            numbered[start : start + len(some)] = number.take(some)
        return cls(starts, numbered, vocabulary.cast(pl.String))

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def only(self, wanted: Flags) -> Self:
        """The same posts, with those that are not `wanted` emptied."""
        lengths = self.lengths
        if not lengths[~wanted].any():
            return self
        words = self.words[np.repeat(wanted, lengths)]
        return replace(self, starts=starts_of(lengths * wanted), words=words)

    def __getitem__(self, posts: Ints) -> Self:
        lengths = self.starts[posts + 1] - self.starts[posts]
        words = self.words[runs(self.starts[posts], lengths)]
        return replace(self, starts=starts_of(lengths), words=words)

    def tokens(self, posts: Ints) -> sparse.csr_array:
        """These posts × words, with a cell of 1 for each use of a word."""
        some = self[posts]
        cells = (np.ones(len(some.words), np.float32), some.words, some.starts)
        return sparse.csr_array(cells, shape=(len(posts), len(self.vocabulary)))

    def counts(self, posts: Ints) -> sparse.csr_array:
        """How often each of these posts uses each word."""
        matrix = self.tokens(posts)
        matrix.sum_duplicates()
        return matrix


def _slices(posts: pl.Series) -> Iterator[pl.Series]:
    return (posts.slice(at, _SLICE) for at in range(0, len(posts) + 1, _SLICE))
