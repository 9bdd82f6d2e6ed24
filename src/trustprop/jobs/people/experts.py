"""Who knows a subject, or each main topic."""

from typing import Annotated, Unpack

import polars as pl

from trustprop.base.progress import step
from trustprop.jobs.job import job
from trustprop.jobs.options import METHOD, TOP, Source, SubjectOptions, Topics
from trustprop.jobs.people._lists import best_rows, with_quality, with_topic
from trustprop.jobs.request import Request
from trustprop.trust.methods import MethodChoice

MAIN_TOPICS = 10


@job(is_served=True)
def experts(
    source: Source,
    topic: Topics = None,
    *,
    method: Annotated[MethodChoice | None, METHOD] = None,
    top: Annotated[int | None, TOP] = None,
    **options: Unpack[SubjectOptions],
) -> pl.DataFrame:
    """Who knows a subject: `topic`, `person`, `name`, `score`, evidence and quality, best first.

    The subject is a `topic`, or is typed in words as `about`.
    `top` is 10 for a subject. With none, it is 3 for each of the ten busiest topics. A `top` of 0
    lists everyone, with scores of 0 too.
    """
    request = Request(source, options, method, topic, on_topic=True)
    subjects = request.subjects or request.busiest_topics(MAIN_TOPICS)
    top = (10 if request.subjects else 3) if top is None else top
    rankings = []
    with step("Ranking", len(subjects)) as advance:
        for subject, scores in zip(subjects, request.scores_by_subject(subjects), strict=True):
            rows = with_quality(request, best_rows(request, scores, top, subject))
            rows = rows if subject.is_known(request.network) else rows.clear()
            rankings.append(with_topic(rows, subject))
            advance(1)
    rows, network = pl.concat(rankings), request.network
    return rows if subjects[0].topic(network) is None else network.with_hints(rows)
