"""What a ranking method is given: the community, and the question asked of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats, sums
from trustprop.base.errors import InputError, check_choice
from trustprop.base.parts import Part, Shelf, fit_afresh
from trustprop.base.progress import step
from trustprop.data.dataset import Dataset
from trustprop.data.settings import Settings
from trustprop.ranking.graph import answer_graph, rating_graph, row_scaled
from trustprop.ranking.papers.trustrank import pagerank
from trustprop.ranking.vouched.ledger import PASSED_ON, Ledger, ledger
from trustprop.ranking.vouched.seeds import steady_seeds
from trustprop.text.corpus import Corpus
from trustprop.text.labels import Labels, fit_labels
from trustprop.text.lda.shares import TopicModel, fit_topics
from trustprop.text.thread_index import ThreadIndex, index_threads

MOST_DAMPING = 0.999


class Network:
    """A dataset with its graph, topics and ledger, each worked out when first needed."""

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        half_life: float | None = None,
        shelf: Shelf = fit_afresh,
        corpus: Corpus | None = None,
    ) -> None:
        self.dataset = dataset
        self.settings = settings
        self.half_life = half_life
        self.size = len(dataset.people)
        self._shelf = shelf
        self._corpus = corpus
        self._remembered: dict[str, Any] = {}
        self._ledger: tuple[Floats, float, Ledger] | None = None

    def faded(self, half_life: float) -> "Network":
        """The same, with evidence that fades. It shares this one's topics and index."""

        def shelf(name: str, kind: type[Part], fit: Callable[[], Part]) -> Part:
            return getattr(self, name)

        return Network(self.dataset, self.settings, half_life, shelf)

    def corpus(self) -> Corpus:
        """The posts' words. Unless they were given, each use reads them, to spare memory."""
        with step("Counting words"):
            posts = self.dataset.posts["record"]
            return self._corpus or Corpus.of(self.dataset.recorded("words", posts))

    @cached_property
    def labels(self) -> Labels:
        return self._shelf(
            "labels", Labels, lambda: fit_labels(self.dataset, self.corpus, self.settings.seed)
        )

    @cached_property
    def topic_model(self) -> TopicModel:
        return self._shelf(
            "topic_model",
            TopicModel,
            lambda: fit_topics(self.dataset, self.corpus, self.labels, self.settings),
        )

    @cached_property
    def graph(self) -> sparse.csr_array:
        """Answers and ratings together, where the data has both."""
        answers = answer_graph(self.dataset.answers, self.size, self.half_life)
        return answers + rating_graph(self.dataset.ratings, self.size, self.half_life)

    @cached_property
    def transition(self) -> sparse.csr_array:
        return row_scaled(self.graph)

    @cached_property
    def pagerank(self) -> Floats:
        return pagerank(self.graph)

    @cached_property
    def inverse_pagerank(self) -> Floats:
        return pagerank(self.graph.T.tocsr())

    @cached_property
    def own_seeds(self) -> Floats:
        return steady_seeds(self.dataset)

    @cached_property
    def index(self) -> ThreadIndex:
        return self._shelf("index", ThreadIndex, self._fit_index)

    def _fit_index(self) -> ThreadIndex:
        threads = self.dataset.records.posts.select(pl.len()).collect().item()
        answers = self.ledger(self.own_seeds).answers
        credit = np.minimum(sums(answers["thread"], answers["paid"], threads), 1)
        return index_threads(self.dataset, self.corpus(), credit)

    def ledger(self, seeds: Floats, passed_on: float | None = None) -> Ledger:
        """The last one is kept, since every topic shares it."""
        passed_on = PASSED_ON if passed_on is None else passed_on
        last = self._ledger
        if last is None or last[1] != passed_on or not np.array_equal(last[0], seeds):
            with step("Following trust through the answers"):
                self._ledger = last = (seeds, passed_on, ledger(self.dataset, seeds, passed_on))
        return last[2]

    def remembered(self, name: str, work_out: Callable[[], Part]) -> Part:
        """For what a method derives from the network alone."""
        if name not in self._remembered:
            self._remembered[name] = work_out()
        return self._remembered[name]

    def shares(self, topic: int) -> Floats:
        return self.topic_model.shares_of(topic, self.size)

    def posts_in(self, topic: int | None) -> pl.DataFrame:
        """The posts in a topic, or in all, whose author is known."""
        posts = self.dataset.posts.drop("topics")
        posts = posts if topic is None else posts[self.labels.posts_of(topic)]
        return posts.filter(pl.col("author") != NOBODY)

    def answers_in(self, topic: int | None) -> pl.DataFrame:
        return self.posts_in(topic).filter("is_answer")


@dataclass(frozen=True)
class Query:
    """`seeds` has a weight for each person and sums to 1. None leaves a choice to the method."""

    topic: int | None = None
    seeds: Floats | None = None
    damping: float | None = None
    coverage_power: float | None = None
    dead_ends: str = "seeds"
    seeds_by: str | None = None
    seed_count: int | None = None

    def __post_init__(self) -> None:
        check_choice("--dead-ends", self.dead_ends, ("seeds", "uniform"))
        if self.seeds_by is not None:
            check_choice("--seeds-by", self.seeds_by, ("pagerank", "inverse-pagerank"))
        if self.damping is not None and not 0 <= self.damping <= MOST_DAMPING:
            raise InputError(
                f"--damping must be from 0 to {MOST_DAMPING}, not {self.damping}."
                " At 1, trust never settles."
            )
        power = self.coverage_power
        if power is not None and not (isfinite(power) and 0 < power <= 1000):
            raise InputError(f"--coverage-power must be above 0 and at most 1000, not {power}.")
        if self.seed_count is not None and self.seed_count < 1:
            raise InputError("--seed-count must be 1 or more.")


@dataclass(frozen=True)
class Setup:
    """A query with nothing left open."""

    network: Network
    query: Query
    seeds: Floats
    damping: float
    power: float

    @property
    def topic(self) -> int:
        assert self.query.topic is not None
        return self.query.topic

    @property
    def shares(self) -> Floats:
        return self.network.shares(self.topic)
