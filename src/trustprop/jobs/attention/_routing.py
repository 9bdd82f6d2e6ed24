"""From a batch of questions to the rows that `route` returns."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from trustprop.attention.scene import Scene
from trustprop.attention.silence import still_around
from trustprop.base.arrays import Floats, Ints
from trustprop.base.notes import counted, note, warn
from trustprop.base.progress import step
from trustprop.jobs.options import Source
from trustprop.jobs.request import AnswersRequest
from trustprop.model.questions import open_questions
from trustprop.model.venues import by_venue
from trustprop.trust.routing.assignment import assigned
from trustprop.trust.routing.questions import Questions
from trustprop.trust.routing.reasons import Closest
from trustprop.trust.routing.router import Routed, routed
from trustprop.trust.routing.signals import counted_answers


class Routing(AnswersRequest):
    def __init__(self, source: Source, options: Mapping[str, Any]) -> None:
        super().__init__("route", source, options)
        self._query = self.announced(self.asked)

    def routed(self, batch: Questions) -> Iterator[Routed]:
        with step("Routing", len(batch)) as advance:
            for found in routed(self.method, self._query, self.community.router, batch):
                yield found
                advance(1)

    def rows(self, batch: Questions, choose: Callable[[int, Floats], Ints]) -> pl.DataFrame:
        """A row for each person whom `choose` picks. `question` is a number in the batch."""
        book = self.method.ledger(self._query)
        closest = Closest(self.network.dataset, counted_answers(book))
        scores: list[Floats] = [np.zeros(0)]
        people, unfamiliar = [np.zeros(0, int)], 0
        for row, found in enumerate(self.routed(batch)):
            people.append(choose(row, found.scores))
            scores.append(found.scores[people[-1]])
            closest.add(found, batch.tags[[row]], people[-1])
            unfamiliar += not found.is_familiar
        if unfamiliar:
            which = "the question" if len(batch) == 1 else f"{unfamiliar:,} of the questions"
            warn(f"Nothing that was answered here resembles {which}, so activity alone decides.")
        numbers = np.repeat(np.arange(len(batch)), [len(some) for some in people[1:]])
        listed = self.listed(np.concatenate(people), np.concatenate(scores))
        return pl.DataFrame({"question": numbers}).with_columns(*listed, *closest.columns())


def route_open(routing: Routing, days: int, per_person: int, top: int) -> pl.DataFrame:
    """Share out the open questions. One for which nobody is left has a row without a person."""
    network, dataset = routing.network, routing.network.dataset
    asked, waiting = open_questions(dataset), []
    for venue, own in by_venue(asked).items():
        is_recent = pl.col("created") > Scene(network, venue=venue).start(days)
        waiting.append(own.filter(is_recent) if own["created"].count() else own)
    is_waiting = pl.col("record").is_in(pl.concat([asked.clear(), *waiting])["record"].implode())
    older, asked = asked.height, asked.filter(is_waiting)
    if older := older - asked.height:
        note(
            f"Left out {counted(older, 'open question')} over {days:,} days old. `days=`"
            " reaches further back."
        )
    records, batch = asked["record"], Questions.posted(network, dataset, asked)
    is_around = {venue: still_around(Scene(network, venue=venue)) for venue in set(asked["venue"])}
    scores = (
        found.scores * is_around[venue]
        for found, venue in zip(routing.routed(batch), asked["venue"], strict=True)
    )
    chosen = assigned(scores, per_person, top or network.size)
    if left := sum(not len(people) for people in chosen):
        warn(
            f"Nobody who is still around is left for {counted(left, 'question')}. Try a higher"
            " `per_person=`."
        )
    about = pl.DataFrame(
        {
            "id": dataset.recorded("id", records),
            "title": dataset.recorded("title", records),
            "asked": asked["created"].dt.date(),
            "question_link": dataset.links(records),
        }
    )
    rows = routing.rows(batch, lambda row, _: chosen[row])
    found = about.with_row_index("question").join(
        rows.cast({"question": pl.UInt32}), "question", "left", maintain_order="left_right"
    )
    return found.with_columns(question="id").select(*rows.columns, *about.columns[1:])
