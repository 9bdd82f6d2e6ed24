"""What a ranking method is fitted on: a dataset with its topics, each worked out when needed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Generic

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints
from trustprop.base.fitted import Kind, ModelCache
from trustprop.base.progress import step
from trustprop.index.corpus import Corpus
from trustprop.index.hints import TopicHints, fit_hints
from trustprop.index.labels import Labels, fit_labels
from trustprop.index.lda.shares import TopicModel, fit_topics, needs_sampling
from trustprop.index.updating import has_stale_names, updated_labels, updated_topics
from trustprop.intake.cleaning.steps import clean
from trustprop.intake.past import before
from trustprop.model.changes import Changes
from trustprop.model.config import Config
from trustprop.model.dataset import IS_KNOWN_ANSWER, Dataset
from trustprop.model.settings import Settings
from trustprop.ranking.neutral import guess_neutral
from trustprop.ranking.roster import Roster


class Network:
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        cache: ModelCache | None = None,
        config: Config | None = None,
    ) -> None:
        self.dataset = dataset
        self.settings = settings
        self.cache = cache or ModelCache()
        self._config = config or Config()
        self.size = len(dataset.people)
        self.remembered = self.cache.remembered
        self.later: Network | None = None  # the network of which this is a past

    def before(self, time: datetime, keeps_topics: bool = False) -> "Network":
        """The community as it stood then, with no later post, word, dated vote or act.

        Evaluation, history and tuning all look back through this. If it `keeps_topics`, the posts
        have today's labels, so that a topic means the same at every date.
        """
        past = Network(clean(before(self.dataset.records, time), self.settings), self.settings)
        past.later = self
        if keeps_topics:
            past.cache.put(self._labels_of(past))
        return past

    @cached_property
    def later_rows(self) -> Ints:
        """Each post's row among those of the `later` network, or −1."""
        assert self.later

        def keys(dataset: Dataset) -> pl.DataFrame:
            records = dataset.posts["record"]
            return pl.DataFrame([dataset.recorded(name, records) for name in ("origin", "id")])

        later = keys(self.later.dataset).with_row_index("row")
        found = keys(self.dataset).join(later, ["origin", "id"], "left", maintain_order="left")
        return found["row"].cast(pl.Int32).fill_null(-1).to_numpy()

    def numbers_of(self, other: "Network") -> Ints:
        """Maps people's numbers in `other` to those here. A last entry maps NOBODY to NOBODY."""
        numbers = self.dataset.people.numbers(other.dataset.persons["person"])
        return np.r_[numbers, NOBODY].astype(np.int32)

    def _labels_of(self, past: "Network") -> Labels:
        rows = pl.DataFrame({"post": past.later_rows}).with_row_index("then").cast(pl.Int32)

        def then(cells: pl.LazyFrame) -> pl.LazyFrame:
            found = cells.join(rows.lazy(), "post").select("topic", post="then")
            return found.sort("topic", "post").collect().lazy()

        return replace(
            self.labels, posts=then(self.labels.posts), guessed=then(self.labels.guessed)
        )

    def corpus(self) -> Corpus:
        """The posts' words. They are read again on each use, to spare memory."""
        with step("Counting words"):
            return Corpus.of_batches(self.dataset.words())

    @cached_property
    def roster(self) -> Roster:
        """Nothing `remembered` may depend on it, since other rosters can share the cache."""
        return Roster(self.dataset, self._config)

    @cached_property
    def neutral(self) -> float:
        """Ratings above it are praise, and those below it count against the ratee."""
        given = self.settings.neutral
        return guess_neutral(self.dataset.ratings, self.settings.levels) if given is None else given

    @property
    def labels(self) -> Labels:
        return LABELS.of(self)

    @property
    def topic_model(self) -> TopicModel:
        return TOPICS.of(self)

    def with_hints(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add a column of `distinctive` words to the rows, if any `topic` is named by a number."""
        if not rows["topic"].str.contains(r"^\d+$").any():
            return rows
        return rows.join(HINTS.of(self).rows, "topic", "left", maintain_order="left")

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
class Stage(Generic[Kind]):
    """One fitted model of a community. Stores keep those that `store/stages.py` lists.

    kind: the model's class, which has its name and version, and saves and loads it.
    needs: whether a dataset has what the model is fitted on.
    update: the old network's model, carried over to a new network that differs a little. Without
        it, a quick update fits the model again.
    can_update: whether the changes allow a quick update. If not, every model is fitted again.
    """

    kind: type[Kind]
    fit: Callable[[Network], Kind]
    needs: Callable[[Dataset], bool] = lambda dataset: True
    update: Callable[[Network, Network, Changes], Kind] | None = None
    can_update: Callable[[Network, Network, Changes], bool] = lambda old, new, changes: True

    def of(self, network: Network) -> Kind:
        """The network's model: loaded from the store or else fitted, and then cached."""
        return network.cache.get(self.kind, lambda: self.fit(network))


def has_answers(dataset: Dataset) -> bool:
    """Whether any answer has a known author. It loads no table, so Spark executors can call it."""
    return not dataset.cleaned.tables["posts"].filter(IS_KNOWN_ANSWER).head(1).collect().is_empty()


def _updated_topics(old: Network, new: Network, changes: Changes) -> TopicModel:
    if not needs_sampling(new.labels):
        return TOPICS.fit(new)
    return updated_topics(old.topic_model, old.labels, new.dataset, new.labels, changes)


LABELS = Stage(
    Labels,
    fit=lambda network: fit_labels(network.dataset, network.corpus, network.settings.seed),
    update=lambda old, new, changes: updated_labels(old.labels, new.dataset, changes),
    can_update=lambda old, new, changes: not has_stale_names(old.labels, new.dataset, changes),
)
HINTS = Stage(TopicHints, fit=lambda network: fit_hints(network.dataset, network.labels))
TOPICS: Stage[TopicModel] = Stage(
    TopicModel,
    fit=lambda net: fit_topics(net.dataset, net.corpus, net.labels, net.settings),
    update=_updated_topics,
)
