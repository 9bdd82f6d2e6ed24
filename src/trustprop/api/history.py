"""The job that follows one person's standing over time."""

from datetime import datetime, timedelta
from typing import Unpack

import numpy as np
import polars as pl

from trustprop.api.common.options import Person, TrustOptions
from trustprop.api.common.request import Request
from trustprop.api.load import Source
from trustprop.base.arrays import NOBODY
from trustprop.base.errors import InputError
from trustprop.base.notes import quiet
from trustprop.base.progress import step
from trustprop.ranking.method import Method
from trustprop.ranking.ordering import place_of

_SCHEMA = pl.Schema({"date": pl.Date, "score": pl.Float64, "part": pl.Float64, "place": pl.Int64})


def history(
    source: Source,
    person: Person,
    topic: str | None = None,
    *,
    about: str | None = None,
    method: str | Method | None = None,
    points: int = 12,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """A person's `score`, its `part` of everyone's, and their `place`, at evenly spaced dates."""
    if not 1 <= points <= 1_000:
        raise InputError("`points=` must be from 1 to 1,000.")
    request = Request(source, options, method, on_topic=(topic, about) != (None, None))
    now, number = request.network, request.community.find(person)
    subject = request.subject(topic, about)
    name = None if topic is None else request.name(subject)
    times = (
        pl.concat([now.dataset.posts["created"], now.dataset.ratings["time"]]).drop_nulls().sort()
    )
    if times.is_empty():
        raise InputError("This needs dates, and the data has none.")
    ends = (
        times[0] + (times[-1] - times[0]) * n / points + timedelta(days=1)
        for n in range(1, points + 1)
    )
    dates = sorted({datetime(end.year, end.month, end.day) for end in ends})
    rows = []
    with step("Going back in time", len(dates)) as advance, quiet():
        for date in dates:
            then = now.before(date, keeps_topics=True)
            was = then.numbers_of(now)[:-1]
            is_there, scores = was != NOBODY, np.zeros(now.size)
            query = request.query_then(then, name, about)
            if is_there[number] and (
                query.topic is None or now.labels.is_given or len(then.labels.posts_of(query.topic))
            ):
                scores[is_there] = request.method.fit(then).score(query)[was[is_there]]
            score = scores[number]
            place = place_of(scores, number)
            rows.append((date.date(), score, score / (np.abs(scores).sum() or 1), place))
            advance(1)
    return pl.DataFrame(rows, _SCHEMA, orient="row")
