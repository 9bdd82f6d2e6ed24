"""`experts`, `rank` and `seeds`: lists of people, best first."""

from collections.abc import Sequence
from typing import Unpack

import polars as pl

from trustprop.base.arrays import Floats
from trustprop.base.progress import step
from trustprop.jobs.load import Source
from trustprop.jobs.options import TrustOptions, check_top, names
from trustprop.jobs.ratings._level_names import level_names
from trustprop.jobs.request import Request, Subject
from trustprop.ranking.bands import bands
from trustprop.ranking.method import Method
from trustprop.ranking.ordering import best_first
from trustprop.trust.method import Vouched
from trustprop.trust.quality import quality_of
from trustprop.trust.standing import established_in

MAIN_TOPICS = 10


def experts(
    source: Source,
    topic: str | Sequence[str] | None = None,
    *,
    about: str | None = None,
    method: str | Method | None = None,
    top: int | None = None,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """Who knows a subject: `topic`, `person`, `name`, `score`, evidence and quality, best first.

    The subject is a `topic`, or is typed in words as `about`.
    `top` is 10 for a subject. With none, it is 3 for each of the ten busiest topics. A `top` of 0
    lists everyone, with scores of 0 too.
    """
    wanted = names(topic)
    top = (10 if wanted or about else 3) if top is None else top
    check_top(top)
    request = Request(source, options, method, on_topic=True)
    subjects: Sequence[Subject] = (
        request.topics(wanted, MAIN_TOPICS)
        if about is None
        else [request.subject(next(iter(wanted), None), about)]
    )
    rankings = []
    with step("Ranking", len(subjects)) as advance:
        for subject, scores in zip(subjects, request.scores_by_subject(subjects), strict=True):
            rows = _with_quality(request, _best(request, scores, top, subject))
            rows = rows.clear() if request.matches_nothing(subject) else rows
            rankings.append(_with_topic(rows, request.name(subject)))
            advance(1)
    return request.network.with_hints(pl.concat(rankings))


def rank(
    source: Source,
    *,
    method: str | Method | None = None,
    top: int = 10,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """Whom to trust, whatever the topic: `person`, `name`, `score` and evidence, best first.

    Where there are ratings, `percentile` and `band` say where the score stands among everyone's.
    With `levels=`, `mean_rating_name` is the level nearest to `mean_rating`.
    """
    check_top(top)
    with step("Ranking"):
        request = Request(source, options, method, on_topic=False)
        scores = request.scores(None)
    rows = _with_quality(request, _best(request, scores, top, None))
    if request.network.dataset.ratings.is_empty():
        return rows
    return rows.hstack(bands(scores, request.network, request.people.numbers(rows["person"])))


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
    found = pl.concat(tables)
    return found if request.network.dataset.venues.height < 2 else _with_venues(request, found)


def _with_venues(request: Request, rows: pl.DataFrame) -> pl.DataFrame:
    """With the venues that each is a `seed_on`, where they were chosen for some and not for all."""
    method, dataset = request.method, request.network.dataset
    if not isinstance(method, Vouched) or method.seeds_by or request.query(None).seeds is not None:
        return rows
    chosen = established_in(request.network, method.seed_count)
    named = chosen.select(
        dataset.persons["person"].gather(chosen["person"]),
        seed_on=dataset.venues["venue"].gather(chosen["venue"]),
    )
    venues = named.group_by("person").agg(pl.col("seed_on").str.join(", "))
    return rows.join(venues, "person", "left", maintain_order="left")


def _best(request: Request, scores: Floats, top: int, subject: Subject) -> pl.DataFrame:
    people = best_first(scores, top)
    rows, community = (
        request.listed(people, scores[people], request.query(subject)),
        request.community,
    )
    if community.settings.levels and community.scale:
        named = level_names(community, rows["mean_rating"]).alias("mean_rating_name")
        rows.insert_column(rows.get_column_index("mean_rating") + 1, named)
    return rows


def _with_quality(request: Request, rows: pl.DataFrame) -> pl.DataFrame:
    if request.network.dataset.posts.is_empty():
        return rows
    return rows.hstack(quality_of(request.network).rows[request.people.numbers(rows["person"])])


def _with_topic(rows: pl.DataFrame, topic: str | None) -> pl.DataFrame:
    return rows.with_columns(topic=pl.lit(topic, pl.String)).select("topic", *rows.columns)
