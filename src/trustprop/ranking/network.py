"""What a ranking method is fitted on: a dataset with its topics, each worked out when needed."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints
from trustprop.base.parts import ModelCache
from trustprop.base.progress import step
from trustprop.index.corpus import Corpus
from trustprop.index.hints import TopicHints, fit_hints
from trustprop.index.labels import Labels, fit_labels
from trustprop.index.lda.shares import TopicModel, fit_topics
from trustprop.intake.cleaning.steps import clean
from trustprop.intake.past import before
from trustprop.model.dataset import Dataset
from trustprop.model.settings import Settings
from trustprop.ranking.neutral import guess_neutral

Value = TypeVar("Value")


class Network:
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        cache: ModelCache | None = None,
    ) -> None:
        self.dataset = dataset
        self.settings = settings
        self.cache = cache or ModelCache()
        self.size = len(dataset.people)
        self._remembered: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def before(self, time: datetime, keeps_topics: bool = False) -> "Network":
        """The community as it stood then, with no later post, word, dated vote or act.

        Evaluation, history and tuning all look back through this. If it `keeps_topics`, the posts
        have today's labels, so that a topic means the same at every date.
        """
        past = clean(before(self.dataset.records, time), self.settings)
        ready = [self._labels_of(past)] if keeps_topics else []
        return Network(past, self.settings, ModelCache(ready=ready))

    def numbers_of(self, other: "Network") -> Ints:
        """The number here of each person in `other`, and last of NOBODY, so that −1 maps to −1."""
        numbers = self.dataset.people.numbers(other.dataset.persons["person"])
        return np.r_[numbers, NOBODY].astype(np.int32)

    def _labels_of(self, past: Dataset) -> Labels:
        def keys(dataset: Dataset, row: str) -> pl.DataFrame:
            records = dataset.posts["record"]
            columns = [dataset.recorded(name, records) for name in ("origin", "id")]
            return pl.DataFrame(columns).with_row_index(row).cast({row: pl.Int32})

        rows = keys(past, "then").join(keys(self.dataset, "post"), ["origin", "id"])

        def then(cells: pl.LazyFrame) -> pl.LazyFrame:
            found = cells.join(rows.lazy(), "post").select("topic", post="then")
            return found.sort("topic", "post").collect().lazy()

        return replace(
            self.labels, posts=then(self.labels.posts), guessed=then(self.labels.guessed)
        )

    def corpus(self) -> Corpus:
        """The posts' words. Each use reads them, to spare memory."""
        with step("Counting words"):
            posts = self.dataset.posts["record"]
            return Corpus.of(self.dataset.recorded("words", posts))

    @cached_property
    def neutral(self) -> float:
        """Ratings above it are praise, and those below it count against the ratee."""
        given = self.settings.neutral
        return guess_neutral(self.dataset.ratings, self.settings.levels) if given is None else given

    @cached_property
    def labels(self) -> Labels:
        return self.cache.get(
            Labels, lambda: fit_labels(self.dataset, self.corpus, self.settings.seed)
        )

    @cached_property
    def topic_model(self) -> TopicModel:
        return self.cache.get(
            TopicModel, lambda: fit_topics(self.dataset, self.corpus, self.labels, self.settings)
        )

    @cached_property
    def hints(self) -> TopicHints:
        return self.cache.get(TopicHints, lambda: fit_hints(self.dataset, self.labels))

    def with_hints(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows that have a `topic`, with a column of `distinctive` words if any is a number."""
        if not rows["topic"].str.contains(r"^\d+$").any():
            return rows
        return rows.join(self.hints.rows, "topic", "left", maintain_order="left")

    def remembered(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        """For what a method derives from the network alone, so that the next request has it."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._remembered:
                self._remembered[key] = work_out()
            return self._remembered[key]

    def shares(self, topic: int) -> Floats:
        return self.topic_model.shares_of(topic, self.size)

    def posts_in(self, topic: int | None) -> pl.DataFrame:
        """The posts in a topic, or in all, whose author is known."""
        posts = self.dataset.posts.drop("topics")
        posts = posts if topic is None else posts[self.labels.posts_of(topic)]
        return posts.filter(pl.col("author") != NOBODY)

    def answers_in(self, topic: int | None) -> pl.DataFrame:
        return self.posts_in(topic).filter("is_answer")
