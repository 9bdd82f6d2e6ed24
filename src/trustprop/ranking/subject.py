"""What a ranking is about. A subject gives each post a weight, and the ranking sees only those.

A subject holds names and text but no numbers, so it means the same in every network.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats
from trustprop.base.errors import NotFoundError
from trustprop.index.terms import Term
from trustprop.ranking.network import Network

CLOSE = 0.5
"""A post with at least this closeness is on the subject."""


@dataclass(frozen=True)
class Match:
    """Each number is from 0 to 1, and each array has one for each row of the dataset's posts.

    weights: how much the post counts.
    related: what a post adds by using the vocabulary of those that match. With None, nothing.
    sharper: its `closeness`, if that is judged more strictly than its weight.
    """

    weights: Floats
    related: Floats | float | None = None
    sharper: Floats | None = None

    @property
    def closeness(self) -> Floats:
        """How surely each post is on the subject. That decides what is counted and cited."""
        return self.weights if self.sharper is None else self.sharper


@dataclass(frozen=True)
class Subject(ABC):
    """What a ranking is about. Subclasses need only `match`. Results and notes show `name`."""

    name: str

    @abstractmethod
    def match(self, network: Network, credit: Floats | None = None) -> Match:
        """Weight each post by this subject. `credit`, for subjects that compare threads, says how
        far each thread is known to be real. None means the credit from the default seeds."""

    def checked(self, network: Network) -> Self:
        """The subject, validated and normalised. Raises InputError, or warns of what is ignored."""
        return self

    def is_known(self, network: Network) -> bool:
        """False if `checked` has warned that no post can match."""
        return True

    def note_guesses(self, network: Network, in_shares: bool) -> None:
        """Tell the user if the weights rest on guesses; with `in_shares`, also if the shares do."""
        return

    def terms(self, network: Network) -> dict[Term, float]:
        """The words that name the subject, with their weights, to choose the passages to quote."""
        return dict.fromkeys(Term.words_of(self.name), 1.0)

    def answers(self, network: Network) -> pl.DataFrame:
        """The answers that are on the subject, for the counts shown beside a score."""
        close = np.flatnonzero(self.match(network).closeness >= CLOSE)
        return network.dataset.posts.drop("topics")[close].filter("is_answer")

    def shares(self, network: Network) -> Floats:
        """How far the ratings that each person received are about the subject."""
        return np.zeros(network.size)

    def topic(self, network: Network) -> int | None:
        """Its number among the network's topics, if it is one of them."""
        return None

    def past(self, network: Network, time: datetime) -> Network | None:
        """The network as it stood then, or None if the subject had not yet come up."""
        return network.before(time)


class _Everything(Subject):
    def match(self, network: Network, credit: Floats | None = None) -> Match:
        return Match(np.ones(network.dataset.posts.height))

    def answers(self, network: Network) -> pl.DataFrame:
        return network.dataset.answers.drop("topics")

    def shares(self, network: Network) -> Floats:
        return np.ones(network.size)


EVERYTHING: Subject = _Everything("")
"""The subject of `rank`."""

_UNTAGGED = 0.6  # the weight of a related post without the tag, since tags are often forgotten
_OTHER_CHANNEL = 0.1  # lower: every post has a channel, whose usual words say little about it


class Topic(Subject):
    """A tag, category or channel, or a topic of the user's own shares."""

    def checked(self, network: Network) -> Self:
        labels, dataset = network.labels, network.dataset
        renamed = dict(dataset.records.topic_names.collect().rows())
        try:
            number = labels.find(renamed.get(self.name.strip().lower(), self.name))
        except NotFoundError as error:
            if not dataset.answer_count:
                raise
            raise NotFoundError(
                str(error), advice="For a subject in your own words, give `about=`."
            ) from None
        return type(self)(labels.topics["topic"][number])

    def match(self, network: Network, credit: Floats | None = None) -> Match:
        """1 in each thread that has the label. With the user's own shares, a post has its
        author's share."""
        dataset, labels = network.dataset, network.labels
        if labels.are_own:
            return Match(np.r_[self.shares(network), 0][dataset.posts["author"]])
        thread = dataset.posts["thread"].to_numpy()
        inside = np.zeros(thread.max(initial=0) + 1)
        inside[thread[labels.posts_of(self._number(network))]] = 1
        by_venue = np.where(dataset.venues["topics_are_channels"], _OTHER_CHANNEL, _UNTAGGED)
        return Match(inside[thread], related=by_venue[dataset.posts["venue"]])

    def note_guesses(self, network: Network, in_shares: bool) -> None:
        network.labels.note_guesses(in_shares)

    def answers(self, network: Network) -> pl.DataFrame:
        """The answers that have the topic's label. Guessed labels are not counted."""
        return network.answers_in(self._number(network))

    def shares(self, network: Network) -> Floats:
        return network.shares(self._number(network))

    def topic(self, network: Network) -> int | None:
        return network.labels.topics["topic"].index_of(self.name)

    def past(self, network: Network, time: datetime) -> Network | None:
        then = network.before(time, keeps_topics=True)
        has_begun = then.labels.are_own or len(then.labels.posts_of(self._number(then)))
        return then if has_begun else None

    def _number(self, network: Network) -> int:
        number = self.topic(network)
        return network.labels.find(self.name) if number is None else number
