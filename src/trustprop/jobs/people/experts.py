"""Who knows a subject, or each main topic."""

from collections.abc import Sequence
from typing import Annotated, Unpack

import polars as pl

from trustprop.base.progress import step
from trustprop.jobs.job import job
from trustprop.jobs.options import METHOD, TOP, Source, SubjectOptions, Topics, names
from trustprop.jobs.people._lists import best_rows, with_quality, with_topic
from trustprop.jobs.request import Request, Subject
from trustprop.ranking.method import Method

MAIN_TOPICS = 10


@job(is_served=True)
def experts(
    source: Source,
    topic: Topics = None,
    *,
    method: Annotated[str | Method | None, METHOD] = None,
    top: Annotated[int | None, TOP] = None,
    **options: Unpack[SubjectOptions],
) -> pl.DataFrame:
    """Who knows a subject: `topic`, `person`, `name`, `score`, evidence and quality, best first.

    The subject is a `topic`, or is typed in words as `about`.
    `top` is 10 for a subject. With none, it is 3 for each of the ten busiest topics. A `top` of 0
    lists everyone, with scores of 0 too.
    """
    wanted, about = names(topic), options.get("about")
    top = (10 if wanted or about else 3) if top is None else top
    request = Request(source, options, method, on_topic=True)
    subjects: Sequence[Subject] = (
        request.topics(wanted, MAIN_TOPICS)
        if about is None
        else [request.subject(next(iter(wanted), None))]
    )
    rankings = []
    with step("Ranking", len(subjects)) as advance:
        for subject, scores in zip(subjects, request.scores_by_subject(subjects), strict=True):
            rows = with_quality(request, best_rows(request, scores, top, subject))
            rows = rows.clear() if request.matches_nothing(subject) else rows
            rankings.append(with_topic(rows, request.name(subject)))
            advance(1)
    return request.network.with_hints(pl.concat(rankings))
