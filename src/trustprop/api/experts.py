"""`experts`, `rank` and `seeds`: lists of people, best first."""

from collections.abc import Sequence
from typing import Unpack

import polars as pl

from trustprop.api.common.options import TrustOptions, check_top, names
from trustprop.api.common.request import Request
from trustprop.api.load import Source
from trustprop.base.arrays import Floats
from trustprop.base.progress import step
from trustprop.ranking.method import Method
from trustprop.ranking.ordering import best_first

MAIN_TOPICS = 10


def experts(
    source: Source,
    topic: str | Sequence[str] | None = None,
    *,
    method: str | Method | None = None,
    top: int | None = None,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """Whom to trust about a topic: `topic`, `person`, `name`, `score` and evidence, best first.

    `top` is 10 for a topic. With no topic, it is 3 for each of the ten busiest. A `top` of 0
    lists everyone, with scores of 0 too.
    """
    wanted = names(topic)
    top = (10 if wanted else 3) if top is None else top
    check_top(top)
    request = Request(source, options, method, on_topic=True)
    topics = request.topics(wanted, MAIN_TOPICS)
    rankings = []
    with step("Ranking", len(topics)) as advance:
        for number, scores in zip(topics, request.scores_by_topic(topics), strict=True):
            rows = _best(request, scores, top, number)
            rankings.append(_with_topic(rows, request.name(number)))
            advance(1)
    return request.network.with_hints(pl.concat(rankings))


def rank(
    source: Source,
    *,
    method: str | Method | None = None,
    top: int = 10,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """Whom to trust, whatever the topic: `person`, `name`, `score` and evidence, best first."""
    check_top(top)
    with step("Ranking"):
        request = Request(source, options, method, on_topic=False)
        scores = request.scores(None)
    return _best(request, scores, top, None)


def seeds(
    source: Source,
    topic: str | Sequence[str] | None = None,
    *,
    method: str | Method | None = None,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """The seeds that `method` would use: `topic`, `person`, `name`, `weight` and evidence.

    Strike out those you would not trust, and give the rest as `pretrust`.
    """
    wanted = names(topic)
    request = Request(source, options, method, on_topic=bool(wanted))
    topics: Sequence[int | None] = request.topics(wanted, MAIN_TOPICS) if wanted else [None]
    tables = []
    for number in topics:
        weights = request.method.seeds(request.query(number))
        rows = _best(request, weights, len(weights), number)
        tables.append(_with_topic(rows.rename({"score": "weight"}), request.name(number)))
    return pl.concat(tables)


def _best(request: Request, scores: Floats, top: int, topic: int | None) -> pl.DataFrame:
    people = best_first(scores, top)
    return request.listed(people, scores[people], topic)


def _with_topic(rows: pl.DataFrame, topic: str | None) -> pl.DataFrame:
    return rows.with_columns(topic=pl.lit(topic, pl.String)).select("topic", *rows.columns)
