"""Routing a batch of questions, each for its own purpose: an answer, a review or a fix."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, Ints
from trustprop.base.errors import InputError
from trustprop.base.notes import note, warn
from trustprop.base.progress import step
from trustprop.index.passages import closest_passages
from trustprop.jobs.options import Source
from trustprop.jobs.request import AnswersRequest
from trustprop.ranking.pace import is_wordless
from trustprop.trust.citing import own_words
from trustprop.trust.code.paths import note_missing_files
from trustprop.trust.code.reasons import Reasons
from trustprop.trust.code.router import CODE_ROUTER, FIX, REVIEW, asked_in, has_changes
from trustprop.trust.code.suggestions import Suggested, suggested
from trustprop.trust.code.work import work_in
from trustprop.trust.routing.answerers import answerers_in
from trustprop.trust.routing.questions import Questions
from trustprop.trust.routing.reasons import Closest
from trustprop.trust.routing.router import Routed, routed
from trustprop.trust.standing import path_index, thread_index

ANSWER = "answer"
PURPOSES = (ANSWER, REVIEW, FIX)

Choice = Callable[[int, Floats], Ints]
"""Picks people, given a question's row and everyone's scores for it."""


@dataclass(frozen=True)
class Batch:
    """The questions that have one `purpose`, and their `rows` among all that were asked."""

    purpose: str
    rows: Ints
    questions: Questions


class Routing(AnswersRequest):
    def __init__(self, source: Source, options: Mapping[str, Any]) -> None:
        super().__init__("route", source, options)
        self._query = self.announced(self.subject)

    def batches(
        self, is_change: pl.Series, purpose: str | None, make: Callable[[str, Ints], Questions]
    ) -> list[Batch]:
        """Without a `purpose`, a change is for review and anything else for an answer. `make`
        gives the questions at some rows."""
        if not has_changes(self.network.dataset):
            if purpose in (REVIEW, FIX):
                raise InputError(
                    f"`for_={purpose}` needs reviewed or merged changes, and this data has none."
                )
            purpose = ANSWER
        posts, usual = self.network.dataset.posts, ANSWER
        if (
            not (purpose or is_change.all())
            and is_wordless(posts)
            and posts["is_contribution"].any()
        ):
            note("The data has commits and no answers, so this lists who would fix it.")
            usual = FIX
        purposes = np.where(is_change, purpose or REVIEW, purpose or usual)
        rows = {str(each): np.flatnonzero(purposes == each) for each in np.unique(purposes)}
        rows = rows or {ANSWER: np.zeros(0, int)}
        return [Batch(each, some, make(each, some)) for each, some in rows.items()]

    def posted(self, asked: pl.DataFrame, purpose: str | None) -> list[Batch]:
        """Batches of these rows of the dataset's own posts."""
        network, dataset = self.network, self.network.dataset

        def make(purpose: str, rows: Ints) -> Questions:
            some = asked[rows]
            if purpose == ANSWER:
                questions = Questions.posted(network, dataset, some)
            else:
                paths = path_index(network).paths_of(some["thread"])
                questions = asked_in(network, dataset, some, paths)
            return questions.with_mentions(network, dataset.recorded("text", some["record"]))

        return self.batches(asked["is_change"], purpose, make)

    def scored(self, batch: Batch) -> Iterator[Routed | Suggested]:
        """For each question, everyone's `scores` with what their reasons are made of."""
        with step("Routing", len(batch.rows)) as advance:
            for found in self._routed(batch):
                scores = found.scores * self.network.roster.is_available
                yield replace(found, scores=scores / (scores.sum() or 1))
                advance(1)

    def _routed(self, batch: Batch) -> Iterator[Routed | Suggested]:
        if batch.purpose == ANSWER:
            return routed(self.method, self._query, self.community.router, batch.questions)
        weights, seeds = CODE_ROUTER.of(self.network).weights[batch.purpose], self._query.seeds
        viewer = int(seeds.argmax()) if seeds is not None and seeds.max() == 1 else None
        return suggested(
            self.network, self._work, batch.purpose, np.array(weights), batch.questions, viewer
        )

    @cached_property
    def _work(self) -> pl.DataFrame:
        return work_in(self.network, self.method.ledger(self._query))

    def candidates(
        self, batches: list[Batch], choose: Choice, offers_others: bool = True
    ) -> pl.DataFrame:
        """For each person whom `choose` picks: the `question`'s row among those asked, their
        `number` and `score`, and the columns of `Closest.rows`."""
        found = [self._candidates(batch, choose, offers_others) for batch in batches]
        return pl.concat(found).sort("question", maintain_order=True)

    def described(self, batches: list[Batch], rows: pl.DataFrame) -> pl.DataFrame:
        """Some of the `candidates` as users see them, with a quotation from each cited post."""
        dataset, stems = self.network.dataset, thread_index(self.network).stems["stem"]
        vectors = {row: (b.questions, n) for b in batches for n, row in enumerate(b.rows.tolist())}

        @cache
        def weights(row: int) -> dict[str, float]:
            questions, number = vectors[row]
            words, own = questions.words, slice(*questions.words.indptr[number : number + 2])
            return dict(zip(stems.gather(words.indices[own]), words.data[own], strict=True))

        return rows.select(
            "question",
            *self.listed(rows["number"].to_numpy(), rows["score"].to_numpy()),
            "reason",
            dataset.links(rows["record"]),
            closest_passages(own_words(dataset, rows["record"]), [*map(weights, rows["question"])]),
        )

    def _candidates(self, batch: Batch, choose: Choice, offers_others: bool) -> pl.DataFrame:
        reasons: Any  # each kind takes what its own router finds
        if batch.purpose == ANSWER:
            book = self.method.ledger(self._query)
            reasons = Closest(self.network, answerers_in(self.network, book))
        else:
            reasons = Reasons(self.network, batch.purpose, offers_others)
            if batch.questions.paths.list.len().sum():
                note_missing_files(self.network)
        scores: list[Floats] = [np.zeros(0)]
        people = [np.zeros(0, int)]
        for row, found in enumerate(self.scored(batch)):
            people.append(choose(int(batch.rows[row]), found.scores))
            scores.append(found.scores[people[-1]])
            reasons.add(found, batch.questions[row : row + 1], people[-1])
        if count := reasons.unfamiliar:
            noun = {REVIEW: "change", FIX: "issue", ANSWER: "question"}[batch.purpose]
            which = f"the {noun}" if len(batch.rows) == 1 else f"{count:,} of the {noun}s"
            if batch.purpose == ANSWER:
                warn(
                    f"Nothing that was answered here resembles {which}, so activity alone decides."
                )
            else:
                warn(f"No earlier change is close to {which}, so recent work mostly decides.")
        questions = np.repeat(batch.rows, [len(some) for some in people[1:]])
        return reasons.rows().with_columns(
            question=pl.Series(questions, dtype=pl.UInt32),
            number=pl.Series(np.concatenate(people), dtype=pl.Int32),
            score=pl.Series(np.concatenate(scores)),
        )
