"""Who should answer a question, review a change or fix an issue."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Annotated, Unpack

import numpy as np
import polars as pl

from trustprop.attention.waiting.turns import Turns
from trustprop.base.arrays import Floats, Ints
from trustprop.base.errors import InputError, check_choice
from trustprop.base.notes import listed, note, warn
from trustprop.base.threads import importing
from trustprop.base.words import to_words
from trustprop.jobs.attention._asked import askers_of, author_meant, thread_meant
from trustprop.jobs.attention._routing import ANSWER, PURPOSES, Batch, Routing
from trustprop.jobs.attention._waiting import route_waiting
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import (
    DAYS,
    PATH,
    TOP,
    Person,
    Source,
    TableSource,
    Texts,
    TrustOptions,
    hints_from,
    names,
)
from trustprop.model.records import TEXTS
from trustprop.ranking.ordering import best_first
from trustprop.sources.tables.side_tables import read_questions
from trustprop.trust.code.paths import files_of_change, require_paths, typed_paths
from trustprop.trust.code.router import TITLES
from trustprop.trust.routing.questions import Questions, with_titles
from trustprop.trust.standing import path_index


@job(is_served=True, hides=("active", "damping", "coverage_power", "dead_ends", "seeds_by"))
def route(
    source: Source,
    text: Annotated[str | None, Option("TEXT", "The question.", is_long=True)] = None,
    *,
    path: Annotated[Texts, PATH] = None,
    tags: Annotated[Texts, Option("TAG,...", "Its tags.")] = None,
    asker: Annotated[Person | None, Option("PERSON", "Who asks it, or wrote the change.")] = None,
    thread: Annotated[
        str | int | None, Option("N", "A thread of the data, by its number or link.")
    ] = None,
    questions: Annotated[TableSource, Option("FILE", "A posts table of several questions.")] = None,
    unanswered: Annotated[bool, Option("", "Share out all that waits for the community.")] = False,
    for_: Annotated[
        str | None, Option("answer|review|fix", "Default review for a change, else answer.")
    ] = None,
    days: Annotated[
        int | None, replace(DAYS, help="Only threads with a post this recent. Default 60 to 365.")
    ] = None,
    per_person: Annotated[
        int | None, Option("N", "Waiting threads for each person. Default 3.", least=1)
    ] = None,
    top: Annotated[int | None, TOP] = None,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """Whom to ask: `question`, `person`, `name`, `score`, evidence, and a `reason`.

    A reason that cites a post has its `link`, and a `quote` from it.

    Give one question's `text` or a change's `path`s, with its `tags` and `asker` if known; or a
    `thread` of the data; or a posts table of `questions`. A question's scores sum to 1, its asker
    is never listed, and `top` is 10. Someone is wanted `for_` an answer, a review or a fix.

    With `unanswered`, all that waits for the community is shared out, the longest wait first, at
    most 3 `per_person` and with a `top` of 1. That adds `title`, `asked`, `question_link`, `kind`,
    `waiting_for`, `since`, `asker`, `channel`, `requested`, and the `reviewer` to whom a change's
    author has replied. Without `days`, only the 1,000 threads with the latest posts get a person.
    """
    top = (1 if unanswered else 10) if top is None else top
    is_typed = text is not None or path is not None
    ways = is_typed + (thread is not None) + (questions is not None) + bool(unanswered)
    if ways != 1 or (not is_typed and (tags or asker is not None)):
        raise InputError(
            "Give `text=` or `path=`, with any `tags=` and `asker=`; or else `thread=`,"
            " `questions=` or `unanswered=`."
        )
    if not unanswered and (days, per_person) != (None, None):
        raise InputError("`days=` and `per_person=` go with `unanswered=`.")
    if options.get("active"):
        raise InputError("`active=` has no part in `route`, which always goes by who is around.")
    if for_ is not None:
        check_choice("for_", for_ := for_.lower(), PURPOSES)
    if for_ == ANSWER and path is not None:
        raise InputError("`path=` goes with `for_=review` or `for_=fix`.")
    if unanswered:
        routing = Routing(source, options)
        with importing("scipy.optimize"):  # for assigning the questions to people
            waiting = Turns(routing.network).waiting()
            return route_waiting(routing, waiting, for_, days, per_person, top)
    if thread is not None:
        routing = Routing(source, options)
        asked = thread_meant(routing.network.dataset, str(thread))
        return _best(routing, routing.posted(asked, for_), asked, top)
    asked = _typed(text, tags, path) if is_typed else read_questions(questions, hints_from(options))
    routing = Routing(source, options)
    community = routing.community
    if path is not None:
        require_paths(routing.network, "`path=`")
    find = community.find if path is None else partial(author_meant, community)
    askers = askers_of(community, asked) if asker is None else np.array([find(asker)])
    asked = asked.with_columns(asker=askers)
    return _best(routing, _new_batches(routing, asked, for_), asked, top)


def _best(routing: Routing, batches: list[Batch], asked: pl.DataFrame, top: int) -> pl.DataFrame:
    def best(row: int, scores: Floats) -> Ints:
        people = best_first(scores, top)
        return people[(people != asked["asker"][row]) & routing.network.roster.is_available[people]]

    rows = routing.described(batches, routing.candidates(batches, best))
    if not rows["score"].to_numpy().any():
        if all(batch.purpose == ANSWER for batch in batches):
            warn("There is nobody to suggest: no trust reaches anyone else who has answered.")
        else:
            warn("There is nobody to suggest: nobody else who has worked on changes is around.")
    return rows.with_columns(question=asked["id"].gather(rows["question"]))


def _typed(text: str | None, tags: str | Sequence[str] | None, path: Texts) -> pl.DataFrame:
    if path is None and not (text or "").strip():
        raise InputError("`text=` is empty.")
    title = (text or "").encode(errors="replace").decode()
    table = pl.DataFrame({"id": ["1"], "title": [title], "tags": [",".join(names(tags))]})
    paths = pl.Series([[] if path is None else typed_paths(path)], dtype=TEXTS)
    # The first line of a longer text is its title.
    first = pl.lit(title.strip().partition("\n")[0])
    return read_questions(table, hints_from({})).with_columns(paths=paths, title=first)


def _new_batches(routing: Routing, asked: pl.DataFrame, purpose: str | None) -> list[Batch]:
    network = routing.network
    known = network.dataset.topics["topic"].to_list()
    if unknown := set(asked["tags"].explode().drop_nulls()) - set(known):
        note(f"These tags are new, and count as words only: {_with_hints(unknown, known)}.")

    def make(purpose: str, rows: Ints) -> Questions:
        some = asked[rows]
        words, paths = to_words(some["text"]), some["paths"].to_list()
        if purpose != ANSWER:
            words = with_titles(words, some["title"], TITLES)
            paths = [files_of_change(path_index(network), each) for each in paths]
        found = Questions.of(
            network, words, some["tags"], some["asker"].to_numpy(), some["created"]
        )
        found = replace(found, paths=pl.Series(paths, dtype=TEXTS))
        return found.with_mentions(network, some["text"])

    return routing.batches(asked["paths"].list.len() > 0, purpose, make)


def _with_hints(tags: set[str], known: list[str]) -> str:
    """The tags, each with a known one that it may be a misspelling of."""
    close = {tag: get_close_matches(tag, known, 1, 0.8) for tag in sorted(tags)[:10]}
    hinted = {tag: f"{tag} (did you mean {near[0]}?)" for tag, near in close.items() if near}
    return listed([hinted.get(tag, tag) for tag in sorted(tags)])
