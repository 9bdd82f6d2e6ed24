"""The jobs that rank people."""

from collections.abc import Sequence
from typing import Unpack

import polars as pl

from trustprop.api.common.options import TrustOptions, names
from trustprop.api.common.request import Asking
from trustprop.api.info import check_top
from trustprop.api.load import Source
from trustprop.base.arrays import Floats
from trustprop.base.progress import step
from trustprop.ranking.methods import Method, find_method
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
    chosen = find_method(method, on_topic=True)
    asking = Asking(source, options)
    topics = asking.topics(wanted, MAIN_TOPICS)
    rankings = []
    with step("Ranking", len(topics)) as advance:
        for number, scores in zip(topics, asking.scores_by_topic(chosen, topics), strict=True):
            rows = _best(asking, scores, top, number)
            rankings.append(_with_topic(rows, asking.name(number)))
            advance(1)
    return pl.concat(rankings)


def rank(
    source: Source,
    *,
    method: str | Method | None = None,
    top: int = 10,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """Whom to trust, whatever the topic: `person`, `name`, `score` and evidence, best first."""
    check_top(top)
    chosen = find_method(method, on_topic=False)
    with step("Ranking"):
        asking = Asking(source, options)
        scores = asking.scores(chosen, None)
    return _best(asking, scores, top, None)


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
    chosen = find_method(method, on_topic=bool(wanted))
    asking = Asking(source, options)
    topics: Sequence[int | None] = asking.topics(wanted, MAIN_TOPICS) if wanted else [None]
    tables = []
    for number in topics:
        weights = chosen.setup(asking.network, asking.query(number)).seeds
        rows = _best(asking, weights, len(weights), number)
        tables.append(_with_topic(rows.rename({"score": "weight"}), asking.name(number)))
    return pl.concat(tables)


def _best(asking: Asking, scores: Floats, top: int, topic: int | None) -> pl.DataFrame:
    people = best_first(scores, top)
    return asking.listed(people, scores[people], topic)


def _with_topic(rows: pl.DataFrame, topic: str | None) -> pl.DataFrame:
    return rows.with_columns(topic=pl.lit(topic, pl.String)).select("topic", *rows.columns)
