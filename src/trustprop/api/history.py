"""The job that follows one person's standing over time."""

from datetime import datetime, timedelta
from typing import Any, Unpack

import numpy as np
import polars as pl

from trustprop.api.common.options import Person, TrustOptions
from trustprop.api.common.request import Asking
from trustprop.api.load import Source
from trustprop.base.arrays import NOBODY
from trustprop.base.errors import InputError
from trustprop.base.progress import quiet, step
from trustprop.data.cleaning import clean
from trustprop.data.past import before
from trustprop.ranking.methods import Method, find_method
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import place_of
from trustprop.text.labels import Labels

_SCHEMA = pl.Schema({"date": pl.Date, "score": pl.Float64, "part": pl.Float64, "place": pl.Int64})


def history(
    source: Source,
    person: Person,
    topic: str | None = None,
    *,
    method: str | Method | None = None,
    points: int = 12,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """A person's `score`, its `part` of everyone's, and their `place`, at evenly spaced dates."""
    if not 1 <= points <= 1_000:
        raise InputError("--points must be from 1 to 1,000.")
    chosen = find_method(method, on_topic=topic is not None)
    asking = Asking(source, options)
    now, number = asking.network, asking.community.find(person)
    name = None if topic is None else asking.name(now.labels.find(topic))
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
            then = _as_of(now, date)
            was = then.dataset.people.numbers(now.dataset.persons["person"])
            is_there, scores = was != NOBODY, np.zeros(now.size)
            query = asking.query_then(then, name)
            if is_there[number] and (
                query.topic is None or now.labels.is_given or len(then.labels.posts_of(query.topic))
            ):
                scores[is_there] = chosen(then, query)[was[is_there]]
            score = scores[number]
            place = place_of(scores, number)
            rows.append((date.date(), score, score / (np.abs(scores).sum() or 1), place))
            advance(1)
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _as_of(now: Network, date: datetime) -> Network:
    """The network at a date, under today's topics, so that a topic means the same throughout."""
    past = clean(before(now.dataset.records, date), now.settings)
    kept = (
        now.dataset.records.posts.select(pl.col("created") < date).collect().to_series().arg_true()
    )
    rows = pl.DataFrame({"record": kept.gather(past.posts["record"])}).with_row_index("then")
    rows = rows.join(now.dataset.posts.select("record").with_row_index("post"), "record").cast(
        pl.Int32
    )

    def shelf(name: str, kind: Any, fit: Any) -> Any:
        if kind is not Labels:
            return fit()
        posts = (
            now.labels.posts.join(rows.lazy(), "post")
            .select("topic", post="then")
            .sort("topic", "post")
        )
        return Labels(now.labels.topics, posts.collect().lazy(), now.labels.is_given)

    return Network(past, now.settings, now.half_life, shelf)
