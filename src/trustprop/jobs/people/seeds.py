"""List the people with whom trust starts, for you to judge."""

from collections.abc import Sequence
from typing import Annotated, Unpack

import polars as pl

from trustprop.jobs.job import job
from trustprop.jobs.options import METHOD, Source, Topics, TrustOptions, names
from trustprop.jobs.people._lists import best_rows, with_topic
from trustprop.jobs.request import Request
from trustprop.ranking.method import Method
from trustprop.trust.method import Vouched
from trustprop.trust.standing import established_in


@job(hides=("from_", "active", "pretrust", "half_life", "damping", "coverage_power", "dead_ends"))
def seeds(
    source: Source,
    topic: Topics = None,
    *,
    method: Annotated[str | Method | None, METHOD] = None,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """The seeds that `method` would use: `topic`, `person`, `name`, `weight` and evidence.

    Strike out those you would not trust, and give the rest as `pretrust`.
    """
    wanted = names(topic)
    request = Request(source, options, method, on_topic=bool(wanted))
    topics: Sequence[int | None] = request.topics(wanted, 0) if wanted else [None]
    tables = []
    for number in topics:
        weights = request.method.seeds(request.query(number))
        rows = best_rows(request, weights, len(weights), number)
        tables.append(with_topic(rows.rename({"score": "weight"}), request.name(number)))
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
