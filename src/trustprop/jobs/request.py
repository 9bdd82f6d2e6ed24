"""From users' words to a ranking method and its queries."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints, sums
from trustprop.base.errors import InputError
from trustprop.base.notes import SeedsNote, listed, tell, warn
from trustprop.base.progress import step
from trustprop.jobs.community import Community
from trustprop.jobs.load import load
from trustprop.jobs.options import (
    DataOptions,
    Source,
    SubjectOptions,
    data_options,
    given,
    hints_from,
    names,
)
from trustprop.jobs.ratings._words import tell_neutral
from trustprop.model.acts import REPLY, strengths
from trustprop.ranking.facts import evidence
from trustprop.ranking.method import Query
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first, equal_seeds, significant
from trustprop.ranking.pretrust import weighted_seeds
from trustprop.ranking.subject import EVERYTHING, Topic
from trustprop.sources.tables.side_tables import read_seeds
from trustprop.trust.methods import MethodChoice, find_method
from trustprop.trust.standing import thread_index
from trustprop.trust.text import Text

Subject = int | str | None
"""A topic's number, or typed words, or no subject at all."""


def method_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are neither about the data nor about where trust starts."""
    others = {*DataOptions.__optional_keys__, "from_", "pretrust", "about"}
    return {
        name: value
        for name, value in given(options, SubjectOptions).items()
        if name not in others and value is not False
    }


class Request:
    """A community, a method fitted on it, and where the user wants trust to start."""

    def __init__(
        self,
        source: Source,
        options: Mapping[str, Any],
        method: MethodChoice | None = None,
        on_topic: bool = True,
    ) -> None:
        chosen = given(options, SubjectOptions)
        self.about: str | None = chosen.get("about")
        unfitted = find_method(method, on_topic or self.about is not None, method_options(chosen))
        starts = names(chosen.get("from_"))
        self._pretrust, self._seeds = None, None
        self._announced: set[int | None] = set()
        if "pretrust" in chosen:
            if starts:
                raise InputError("Give `from_=` or `pretrust=`, not both.")
            self._pretrust = read_seeds(chosen["pretrust"], hints_from(chosen))
            if self._pretrust.is_empty():
                raise InputError("`pretrust=` lists nobody.")
        self.community: Community = load(source, **data_options(chosen))
        self.network, self.people = self.community.network, self.community.dataset.people
        for name in ("half_life", "active"):
            if chosen.get(name) and not self.community.is_dated:
                raise InputError(f"`{name}=` needs dates, and the data has none.")
        if not self.network.size:
            raise InputError("Nobody is left in this data. `info` shows what was dropped.")
        self.method = unfitted.fit(self.network)
        if self.method.counts_distrust:
            tell_neutral(self.network)
        if starts:
            self._seeds = equal_seeds([self.community.find(n) for n in starts], self.network.size)

    def subject(self, topic: str | None) -> Subject:
        """What the user asked about, if anything."""
        if (about := self.about) is None:
            return None if topic is None else self._find_topic(topic)
        if topic is not None:
            raise InputError("Give `topic=` or `about=`, not both.")
        if not self.method.takes_any_subject:
            raise InputError("Only the method vouched takes `about=`. The others need a `topic=`.")
        return Text(about).checked(self.network).name

    def _find_topic(self, text: str) -> int:
        return self.network.labels.find(Topic(text).checked(self.network).name)

    def query(self, subject: Subject) -> Query:
        topic, about = (None, subject) if isinstance(subject, str) else (subject, None)
        name = self.name(subject)
        asked = EVERYTHING if name is None else Topic(name) if about is None else Text(name)
        if self._pretrust is None:
            return Query(asked, self._seeds, topic)
        seeds = weighted_seeds(self.network, self._pretrust, topic, self.community.find)
        if seeds is None:
            warn(f"`pretrust=` names nobody for {self.name(topic)}, so its seeds are chosen.")
        elif unseeded := self._unseeded(seeds):
            warn(f"`pretrust=` names nobody on {listed(unseeded)}, so no trust starts there.")
        return Query(asked, seeds, topic)

    def _unseeded(self, seeds: Floats) -> list[str]:
        """Of several venues, those where none of the seeds has posted."""
        dataset = self.network.dataset
        if dataset.venues.height < 2:
            return []
        posted = dataset.posts["venue"].filter(np.r_[seeds, 0][dataset.posts["author"]] > 0)
        names = dataset.venues["venue"].gather(np.setdiff1d(dataset.posts["venue"], posted))
        return [name for name in names if name]

    def query_then(self, past: Network, topic: str | None, about: str | None = None) -> Query:
        """The query for an earlier network, whose people and topics have other numbers."""
        now = None
        if topic and self._pretrust is not None:
            now = self.network.labels.topics["topic"].index_of(topic)
        if (seeds := self.query(now).seeds) is not None:
            seeds = np.r_[seeds, 0][self.network.numbers_of(past)[:-1]]
            seeds /= seeds.sum() or 1
        return Query(Topic(topic) if topic else Text(about) if about else EVERYTHING, seeds)

    def announced(self, subject: Subject) -> Query:
        """The query, with a note on any seeds that the method chooses for it; once, if they serve
        for every subject."""
        query = self.query(subject)
        if query.topic is not None:
            self.network.labels.note_guesses(in_shares=self.method.needs_topic)
        topic = query.topic if self.method.seeds_by_topic else None
        if query.seeds is not None or topic in self._announced:
            return query
        self._announced.add(topic)
        with step("Choosing seeds"):
            seeds = self.method.seeds(query)
        if len(best := best_first(seeds, len(seeds))):
            chosen = self.people.at(best).with_columns(weight=seeds[best])
            admirers = self.network.remembered(("admirers", *best), lambda: self._admirers(best))
            leading = np.lexsort((-admirers, -significant(seeds[best])))
            who = listed(chosen["name"].gather(leading).to_list())
            text = f"Trust{self._on(topic)} starts from the seeds, who are trusted outright: {who}."
            tell(SeedsNote(text, topic=self.name(topic), seeds=tuple(chosen.rows())))
        return query

    def _admirers(self, people: Ints) -> Floats:
        """How many different people recognised each, by any act but a reply."""
        acts = self.network.dataset.acts.select("kind", "giver", "taker", "value")
        acts = acts.filter(pl.col("kind") != REPLY, pl.col("taker").is_in(people))
        acts = acts.filter(strengths(acts, self.network.neutral) > 0)
        pairs = acts.select("giver", "taker").unique()
        return sums(pairs["taker"], None, self.network.size)[people]

    def scores(self, subject: Subject) -> Floats:
        return next(self.scores_by_subject([subject]))

    def scores_by_subject(self, subjects: Sequence[Subject]) -> Iterator[Floats]:
        queries = [self.announced(subject) for subject in subjects]
        for subject, scores in zip(subjects, self.method.score_all(queries), strict=True):
            if not scores.any() and not self.matches_nothing(subject):
                warn(f"Nobody earns any trust{self._on(subject)} from these seeds and options.")
            yield scores

    def matches_nothing(self, subject: Subject) -> bool:
        if not isinstance(subject, str):
            return False
        return not thread_index(self.network).look_up(subject)["number"].count()

    def listed(self, people: Ints, scores: Floats, query: Query) -> pl.DataFrame:
        """A row for each of these people, with their score and their evidence."""
        facts = evidence(self.network, people, query.subject.answers(self.network)).drop("number")
        return self.people.at(people).with_columns(pl.Series("score", scores), *facts)

    def _on(self, subject: Subject) -> str:
        return "" if subject is None else f" on {self.name(subject)}"

    def topics(self, wanted: list[str], main: int) -> list[int]:
        """The numbers of the `wanted` topics, or else of the `main` busiest."""
        model = self.network.labels
        model.require_topics()
        if not wanted:
            return list(range(min(main, model.topics.height)))
        return list(dict.fromkeys(self._find_topic(name) for name in wanted))

    def name(self, subject: Subject) -> str | None:
        return self.network.labels.topics["topic"][subject] if isinstance(subject, int) else subject
