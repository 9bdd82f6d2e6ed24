"""The job that sends a new question to the people who should answer it."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import polars as pl

from trustprop.api.common.community import Community
from trustprop.api.common.options import (
    Person,
    TableSource,
    TrustOptions,
    check_top,
    hints_from,
    names,
)
from trustprop.api.common.request import Request
from trustprop.api.load import Source
from trustprop.base.arrays import NOBODY, Ints
from trustprop.base.errors import InputError
from trustprop.base.notes import note, warn
from trustprop.base.progress import step
from trustprop.data.identity.accounts import identities
from trustprop.ranking.method import Query
from trustprop.ranking.ordering import best_first
from trustprop.ranking.vouched.method import Vouched
from trustprop.routing.questions import Questions
from trustprop.routing.reasons import Closest
from trustprop.routing.router import routed
from trustprop.routing.signals import counted_answers
from trustprop.sources.tables.side_tables import read_questions
from trustprop.text.words import to_words


def route(
    source: Source,
    text: str | None = None,
    *,
    tags: str | Sequence[str] | None = None,
    asker: Person | None = None,
    questions: TableSource = None,
    top: int = 10,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """Who should answer: `question`, `person`, `name`, `score`, evidence, `reason` and `link`.

    Give one question's `text`, with its `tags` and `asker` if known; or a posts table of
    `questions`. A question's scores sum to 1, and its asker is never listed.
    """
    check_top(top)
    if (text is None) == (questions is None) or (text is None and (tags or asker is not None)):
        raise InputError("Give `text=`, with any `tags=` and `asker=`; or else `questions=`.")
    if text is not None:
        if not text.strip():
            raise InputError("`text=` is empty.")
        questions = pl.DataFrame(
            {
                "id": ["1"],
                "title": [text.encode(errors="replace").decode()],
                "tags": [",".join(names(tags))],
            }
        )
    asked = read_questions(questions, hints_from({} if text else options))
    if options.get("active"):
        raise InputError("`active=` has no part in `route`, which always goes by who is around.")
    request = Request(source, options, on_topic=False)
    network, community = request.network, request.community
    if network.dataset.answers.is_empty():
        raise InputError("`route` needs posts with answers, and this data has none.")
    askers = _askers(community, asked) if asker is None else np.array([community.find(asker)])
    method = request.method
    assert isinstance(method, Vouched)
    query = request.announced(None)
    batch = Questions.of(network, to_words(asked["text"]), asked["tags"], askers, asked["created"])
    if unknown := set(asked["tags"].explode().drop_nulls()) - set(network.dataset.topics["topic"]):
        note(f"These tags are new, and count as words only: {', '.join(sorted(unknown)[:10])}.")
    listed, scores, unfamiliar = [], [], 0
    closest = Closest(network.dataset, counted_answers(method.ledger(method.seeds(query))))
    with step("Routing", len(batch)) as advance:
        for row, found in enumerate(routed(method, query, community.router, batch)):
            best = best_first(found.scores, top)
            listed.append(best[best != askers[row]])
            scores.append(found.scores[listed[-1]])
            closest.add(found, batch.tags[[row]], listed[-1])
            unfamiliar += not found.is_familiar
            advance(1)
    if unfamiliar:
        which = "the question" if len(batch) == 1 else f"{unfamiliar:,} of the questions"
        warn(f"Nothing that was answered here resembles {which}, so activity alone decides.")
    best_rows = request.listed(np.concatenate(listed), np.concatenate(scores), Query())
    if not best_rows["score"].to_numpy().any():
        warn("There is nobody to suggest: no trust reaches anyone else who has answered.")
    rows = asked.select(question="id")[
        np.repeat(np.arange(len(listed)), [len(some) for some in listed])
    ]
    return rows.with_columns(*best_rows, *closest.columns())


def _askers(community: Community, asked: pl.DataFrame) -> Ints:
    """By id, or else by name; under a dump's heading, by the user id on the site."""
    people, ids = community.dataset.people, [community.ids(asked["author"])]
    sites = community.records.posts.select(pl.col("origin").unique()).collect().to_series()
    if asked["is_local"].any() and (sites != "").any():
        users = identities(community.records).table
        local = asked["site"].fill_null(sites[0] if len(sites) == 1 else "") + ":" + asked["author"]
        ids = [
            local.replace_strict(users["account"], users["person"], default=None).fill_null(local)
        ]
    found = np.full(asked.height, NOBODY)
    for each in ids:
        found = np.where(found == NOBODY, people.numbers(each), found)
    return found
