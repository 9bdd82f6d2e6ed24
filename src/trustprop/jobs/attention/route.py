"""Who should answer a new question, or each open one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Annotated, Any, Unpack

import numpy as np
import polars as pl

from trustprop.attention.scene import Scene
from trustprop.attention.silence import still_around
from trustprop.base.arrays import Floats, Ints
from trustprop.base.errors import InputError
from trustprop.base.notes import counted, listed, note, warn
from trustprop.base.progress import step
from trustprop.base.words import to_words
from trustprop.intake.identity.accounts import identities
from trustprop.jobs.community import Community
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import (
    DAYS,
    TOP,
    Person,
    Source,
    TableSource,
    Texts,
    TrustOptions,
    hints_from,
    names,
)
from trustprop.jobs.request import AnswersRequest
from trustprop.model.questions import open_questions
from trustprop.model.venues import by_venue
from trustprop.ranking.ordering import best_first
from trustprop.sources.tables.side_tables import read_questions
from trustprop.trust.routing.assignment import assigned
from trustprop.trust.routing.questions import Questions
from trustprop.trust.routing.reasons import Closest
from trustprop.trust.routing.router import Routed, routed

_DAYS, _PER_PERSON = 14, 3


@job(is_served=True, hides=("active", "damping", "coverage_power", "dead_ends", "seeds_by"))
def route(
    source: Source,
    text: Annotated[str | None, Option("TEXT", "The question.", is_long=True)] = None,
    *,
    tags: Annotated[Texts, Option("TAG,...", "Its tags.")] = None,
    asker: Annotated[Person | None, Option("PERSON", "Who asks it.")] = None,
    questions: Annotated[TableSource, Option("FILE", "A posts table of several questions.")] = None,
    unanswered: Annotated[
        bool, Option("", "Share out the community's own open questions.")
    ] = False,
    days: Annotated[
        int | None, replace(DAYS, help="Only open questions this recent. Default 14.")
    ] = None,
    per_person: Annotated[
        int | None, Option("N", "Open questions for each person. Default 3.", least=1)
    ] = None,
    top: Annotated[int | None, TOP] = None,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """Who should answer: `question`, `person`, `name`, `score`, evidence, and a `reason`.

    A reason that cites a post has its `link`, and a `quote` from it.

    Give one question's `text`, with its `tags` and `asker` if known; or a posts table of
    `questions`. A question's scores sum to 1, its asker is never listed, and `top` is 10.

    With `unanswered`, the open questions of the last 14 `days` are shared out, at most 3
    `per_person` and with a `top` of 1. That adds `title`, `asked` and `question_link`.
    """
    top = (1 if unanswered else 10) if top is None else top
    ways = (text is not None) + (questions is not None) + bool(unanswered)
    if ways != 1 or (text is None and (tags or asker is not None)):
        raise InputError(
            "Give `text=`, with any `tags=` and `asker=`; or else `questions=` or `unanswered=`."
        )
    if not unanswered and (days, per_person) != (None, None):
        raise InputError("`days=` and `per_person=` go with `unanswered=`.")
    if options.get("active"):
        raise InputError("`active=` has no part in `route`, which always goes by who is around.")
    if unanswered:
        return _route_open(_Routing(source, options), days or _DAYS, per_person or _PER_PERSON, top)
    asked = read_questions(
        questions if text is None else _as_table(text, tags), hints_from({} if text else options)
    )
    routing = _Routing(source, options)
    community = routing.community
    askers = _askers(community, asked) if asker is None else np.array([community.find(asker)])
    batch = Questions.of(
        community.network, to_words(asked["text"]), asked["tags"], askers, asked["created"]
    ).with_mentions(community.network, asked["text"])
    known = community.dataset.topics["topic"].to_list()
    if unknown := set(asked["tags"].explode().drop_nulls()) - set(known):
        note(f"These tags are new, and count as words only: {_with_hints(unknown, known)}.")

    def best(row: int, scores: Floats) -> Ints:
        people = best_first(scores, top)
        return people[people != askers[row]]

    rows = routing.rows(batch, best)
    if not rows["score"].to_numpy().any():
        warn("There is nobody to suggest: no trust reaches anyone else who has answered.")
    return rows.with_columns(question=asked["id"].gather(rows["question"]))


def _as_table(text: str, tags: str | Sequence[str] | None) -> pl.DataFrame:
    if not text.strip():
        raise InputError("`text=` is empty.")
    title = text.encode(errors="replace").decode()
    return pl.DataFrame({"id": ["1"], "title": [title], "tags": [",".join(names(tags))]})


def _with_hints(tags: set[str], known: list[str]) -> str:
    """The tags, each with a known one that it may be a misspelling of."""
    close = {tag: get_close_matches(tag, known, 1, 0.8) for tag in sorted(tags)[:10]}
    hinted = {tag: f"{tag} (did you mean {near[0]}?)" for tag, near in close.items() if near}
    return listed([hinted.get(tag, tag) for tag in sorted(tags)])


def _askers(community: Community, asked: pl.DataFrame) -> Ints:
    """Each asker's number, found by id or name, or by site id if it is a dump's OwnerUserId."""
    people = community.dataset.people
    sites = community.records.posts.select(pl.col("origin").unique()).collect().to_series()
    if not (asked["is_local"].any() and (sites != "").any()):
        return people.numbers(community.ids(asked["author"]))
    users = identities(community.records).table
    local = asked["site"].fill_null(sites[0] if len(sites) == 1 else "") + ":" + asked["author"]
    ids = local.replace_strict(users["account"], users["person"], default=None)
    return people.numbers(ids.fill_null(local))


class _Routing(AnswersRequest):
    def __init__(self, source: Source, options: Mapping[str, Any]) -> None:
        super().__init__("route", source, options)
        self._query = self.announced(self.subject)

    def routed(self, batch: Questions) -> Iterator[Routed]:
        with step("Routing", len(batch)) as advance:
            for found in routed(self.method, self._query, self.community.router, batch):
                yield found
                advance(1)

    def rows(self, batch: Questions, choose: Callable[[int, Floats], Ints]) -> pl.DataFrame:
        """A row for each person whom `choose` picks. `question` is a number in the batch."""
        closest = Closest(self.network, self.method.ledger(self._query))
        scores: list[Floats] = [np.zeros(0)]
        people, unfamiliar = [np.zeros(0, int)], 0
        for row, found in enumerate(self.routed(batch)):
            people.append(choose(row, found.scores))
            scores.append(found.scores[people[-1]])
            closest.add(found, batch[row : row + 1], people[-1])
            unfamiliar += not found.is_familiar
        if unfamiliar:
            which = "the question" if len(batch) == 1 else f"{unfamiliar:,} of the questions"
            warn(f"Nothing that was answered here resembles {which}, so activity alone decides.")
        numbers = np.repeat(np.arange(len(batch)), [len(some) for some in people[1:]])
        listed = self.listed(np.concatenate(people), np.concatenate(scores))
        return pl.DataFrame({"question": numbers}).with_columns(*listed, *closest.columns())


def _route_open(routing: _Routing, days: int, per_person: int, top: int) -> pl.DataFrame:
    """Share out the open questions. A question left unassigned has a row without a person."""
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
    batch = batch.with_mentions(network, dataset.recorded("text", records))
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
