"""One person's standing over time."""

from datetime import datetime, timedelta
from typing import Annotated, Unpack

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats
from trustprop.base.errors import InputError
from trustprop.base.notes import quiet
from trustprop.base.threads import side_by_side
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import (
    METHOD,
    DataOptions,
    Someone,
    Source,
    SubjectOptions,
    Topic,
    given,
)
from trustprop.jobs.request import Request
from trustprop.model.dataset import Dataset
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import place_of
from trustprop.trust.methods import MethodChoice

_DATES_AT_ONCE = 2  # each date holds its own copy of the community in memory
_MOST_KEPT = 12  # dates whose default ranking is kept for the next person

_SCHEMA = pl.Schema({"date": pl.Date, "score": pl.Float64, "part": pl.Float64, "place": pl.Int64})


@job()
def history(
    source: Source,
    person: Someone,
    topic: Topic = None,
    *,
    method: Annotated[MethodChoice | None, METHOD] = None,
    points: Annotated[int, Option("N", "How many dates. Default 12.", least=1, most=1_000)] = 12,
    **options: Unpack[SubjectOptions],
) -> pl.DataFrame:
    """A person's `score`, its `part` of everyone's, and their `place`, at evenly spaced dates."""
    request = Request(source, options, method, topic)
    now, number = request.network, request.community.find(person)
    trust_options = given(options, SubjectOptions).keys() - DataOptions.__optional_keys__
    is_shared = (topic, method) == (None, None) and not trust_options and points <= _MOST_KEPT

    def row(date: datetime) -> tuple[object, ...]:
        def ranked() -> Floats:
            return _scores_then(request, request.subject.past(now, date))

        scores = now.remembered(("scores then", date), ranked) if is_shared else ranked()
        part = scores[number] / (np.abs(scores).sum() or 1)
        return date.date(), scores[number], part, place_of(scores, number)

    at_once = _DATES_AT_ONCE if request.method.is_thread_safe else 1
    with quiet():
        rows = list(side_by_side("Going back in time", row, _dates(now.dataset, points), at_once))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _dates(dataset: Dataset, points: int) -> list[datetime]:
    times = pl.concat([dataset.posts["created"], dataset.ratings["time"]]).drop_nulls().sort()
    if times.is_empty():
        raise InputError("This needs dates, and the data has none.")
    ends = (
        times[0] + (times[-1] - times[0]) * n / points + timedelta(days=1)
        for n in range(1, points + 1)
    )
    return sorted({datetime(end.year, end.month, end.day) for end in ends})


def _scores_then(request: Request, then: Network | None) -> Floats:
    """The scores that today's people had in an earlier network."""
    if then is None:
        return np.zeros(request.network.size)
    scores = request.method.fit(then).score(request.query(request.subject, then))
    return np.r_[scores, 0][then.numbers_of(request.network)[:-1]]
