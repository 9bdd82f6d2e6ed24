"""From a job's options to a fitted ranking method, its subjects and its seeds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, Floats, Ints, sums
from trustprop.base.errors import InputError
from trustprop.base.notes import Caveat, SeedsNote, listed, tell, warn
from trustprop.base.progress import step
from trustprop.jobs.load import load
from trustprop.jobs.options import (
    DataOptions,
    Source,
    SubjectOptions,
    Texts,
    data_options,
    given,
    hints_from,
    names,
)
from trustprop.jobs.ratings._words import tell_neutral
from trustprop.model.acts import strengths
from trustprop.model.dataset import IS_SETTLING, IS_WRITTEN
from trustprop.ranking.method import Query
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first, equal_seeds, significant
from trustprop.ranking.pretrust import weighted_seeds
from trustprop.ranking.subject import EVERYTHING, Subject, Topic
from trustprop.sources.tables.side_tables import read_seeds
from trustprop.trust.code.paths import Paths
from trustprop.trust.method import Vouched
from trustprop.trust.methods import MethodChoice, find_method
from trustprop.trust.text import Text

SUBJECTS: dict[str, Callable[[Any], Subject]] = {"about": Text, "path": Paths.typed}
"""The kind of subject that each parameter of `SubjectOptions` gives."""


def method_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are not about the data, the subject or where trust starts."""
    others = {*DataOptions.__optional_keys__, *SUBJECTS, "from_", "pretrust"}
    return {
        name: value
        for name, value in given(options, SubjectOptions).items()
        if name not in others and value is not False
    }


class Request:
    """A community, a method fitted on it, and where the user wants trust to start.

    subjects: those that the user asked about, as `topic` or among the options.
    subject: the first of them, or else EVERYTHING.
    """

    def __init__(
        self,
        source: Source,
        options: Mapping[str, Any],
        method: MethodChoice | None = None,
        topic: Texts = None,
        on_topic: bool = False,
    ) -> None:
        """`on_topic` says that the job chooses topics itself if the user names none."""
        chosen, topics, starts = given(options, SubjectOptions), names(topic), options.get("from_")
        kinds = [name for name in SUBJECTS if name in chosen]
        unfitted = find_method(method, bool(on_topic or topics or kinds), method_options(chosen))
        if len(ways := ["topic"] * bool(topics) + kinds) > 1:
            raise InputError(f"Give `{ways[0]}=` or `{ways[1]}=`, not both.")
        if kinds and not unfitted.takes_any_subject:
            raise InputError(
                f"Only the method vouched takes `{kinds[0]}=`. The papers' methods need a `topic=`."
            )
        self._pretrust, self._seeds = None, None
        self._announced: set[Subject] = set()
        if "pretrust" in chosen:
            if names(starts):
                raise InputError("Give `from_=` or `pretrust=`, not both.")
            self._pretrust = read_seeds(chosen["pretrust"], hints_from(chosen))
            if self._pretrust.is_empty():
                raise InputError("`pretrust=` lists nobody.")
        self.community = load(source, **data_options(chosen))
        self.network, self.people = self.community.network, self.community.dataset.people
        for name in ("half_life", "active"):
            if chosen.get(name) and not self.community.is_dated:
                raise InputError(f"`{name}=` needs dates, and the data has none.")
        if not self.network.size:
            raise InputError(
                "Nobody is left in this data.", advice="`info` shows what was dropped."
            )
        self.method = unfitted.fit(self.network)
        if self.method.counts_distrust:
            tell_neutral(self.network)
        if people := [self.community.find(name) for name in names(starts)]:
            self._seeds = equal_seeds(people, self.network.size)
        typed = [*map(Topic, topics), *(SUBJECTS[name](chosen[name]) for name in kinds)]
        self.subjects = list(dict.fromkeys(each.checked(self.network) for each in typed))
        self.subject = next(iter(self.subjects), EVERYTHING)

    def busiest_topics(self, count: int | None) -> list[Subject]:
        self.network.labels.require_topics()
        return [Topic(name) for name in self.network.labels.topics["topic"][:count]]

    def query(self, subject: Subject, past: Network | None = None) -> Query:
        """The subject's query, with any seeds from the user, renumbered for a `past` network."""
        seeds = self._seeds
        if self._pretrust is not None:
            seeds = weighted_seeds(self.network, self._pretrust, subject, self.community.find)
        if past is not None and seeds is not None:
            seeds = np.r_[seeds, 0][self.network.numbers_of(past)[:-1]]
            seeds /= seeds.sum() or 1
        return Query(subject, seeds)

    def announced(self, subject: Subject) -> Query:
        """The query, with a note on any seeds that the method chooses for it. Seeds that serve
        for every subject are announced once."""
        query, network = self.query(subject), self.network
        if subject in self.subjects and (caveat := self.method.caveat(query)):
            tell(Caveat(caveat))
        subject.note_guesses(network, in_shares=self.method.needs_topic)
        has_own_seeds = self.method.seeds_by_topic and subject.topic(network) is not None
        scope = subject if has_own_seeds else EVERYTHING
        if query.seeds is not None or scope in self._announced:
            return query
        self._announced.add(scope)
        with step("Choosing seeds"):
            seeds = self.method.seeds(query)
        if len(best := best_first(seeds, len(seeds))):
            chosen = self.people.at(best).with_columns(weight=seeds[best])
            admirers = network.remembered(("admirers", *best), lambda: _admirers(network, best))
            leading = np.lexsort((-admirers, -significant(seeds[best])))
            who = listed(chosen["name"].gather(leading).to_list())
            text = f"Trust{_on(scope)} starts from the seeds, who are trusted outright: {who}."
            tell(SeedsNote(text, topic=scope.name or None, seeds=tuple(chosen.rows())))
        return query

    def scores(self) -> Floats:
        return next(self.scores_by_subject([self.subject]))

    def scores_by_subject(self, subjects: Sequence[Subject]) -> Iterator[Floats]:
        queries = [self.announced(subject) for subject in subjects]
        for subject, scores in zip(subjects, self.method.score_all(queries), strict=True):
            if not scores.any() and subject.is_known(self.network):
                warn(f"Nobody earns any trust{_on(subject)} from these seeds and options.")
            yield scores

    def listed(self, people: Ints, scores: Floats, subject: Subject | None = None) -> pl.DataFrame:
        """A row for each of these people, with their `score` and the facts behind it.

        From posts: their `answers` on the subject, how many of those were `accepted` or merged,
        and when they were `last_active` anywhere.
        From ratings: how many `ratings` they received, and their `mean_rating`.
        """
        network, rows = self.network, self.people.at(people).with_columns(score=scores)
        if network.dataset.posts.height:
            answers = (subject or self.subject).answers(network)
            author = answers["author"].to_numpy() + 1  # so that NOBODY has a cell
            settling = answers.select(IS_SETTLING).to_series()
            counts = {
                name: sums(author, each, network.size + 1)[people + 1].astype(np.int64)
                for name, each in (("answers", None), ("accepted", settling))
            }
            rows = rows.with_columns(**counts, last_active=_last_active(network).gather(people))
        if network.dataset.ratings.height:
            rows = rows.hstack(_received(network)[people])
        return rows


class AnswersRequest(Request):
    """For a job that reads the default method's ledger, and so needs answers."""

    method: Vouched

    def __init__(
        self, job: str, source: Source, options: Mapping[str, Any], topic: str | None = None
    ) -> None:
        super().__init__(source, options, topic=topic)
        if not self.network.dataset.answer_count:
            raise InputError(f"`{job}` needs posts with answers, and this data has none.")


def _last_active(network: Network) -> pl.Series:
    """The day of each person's latest post."""

    def work_out() -> pl.Series:
        posts = network.dataset.posts.select("author", "created", "is_contribution")
        posts = posts.filter(IS_WRITTEN, pl.col("author") != NOBODY)
        last = posts.group_by("author").agg(pl.max("created").dt.date())
        return last["created"].clear(network.size).scatter(last["author"], last["created"])

    return network.remembered("last active", work_out)


def _received(network: Network) -> pl.DataFrame:
    """How many `ratings` each person received, and the `mean_rating` of those with a value."""

    def work_out() -> pl.DataFrame:
        ratings = network.dataset.ratings.select("ratee", "rating")
        known = ratings.drop_nulls()
        total, count = (
            sums(known["ratee"], each, network.size) for each in (known["rating"], None)
        )
        return pl.select(
            ratings=pl.Series(sums(ratings["ratee"], None, network.size)).cast(pl.Int64),
            mean_rating=(pl.Series(total) / pl.Series(count)).fill_nan(None),
        )

    return network.remembered("ratings received", work_out)


def _on(subject: Subject) -> str:
    return f" on {subject.name}" if subject.name else ""


def _admirers(network: Network, people: Ints) -> Floats:
    """How many different people recognised each of these, by any act but a reply."""
    acts = network.dataset.recognition_of(people)
    pairs = acts.filter(strengths(acts, network.neutral) > 0).select("giver", "taker").unique()
    return sums(pairs["taker"], None, network.size)[people]
