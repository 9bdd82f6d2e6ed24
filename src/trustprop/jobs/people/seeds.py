"""List the people with whom trust starts, for you to judge."""

from typing import Annotated, Unpack

import polars as pl

from trustprop.base.errors import InputError
from trustprop.jobs.job import job
from trustprop.jobs.options import METHOD, Source, Topics, TrustOptions
from trustprop.jobs.people._lists import best_rows, with_topic
from trustprop.jobs.request import Request
from trustprop.ranking.subject import EVERYTHING
from trustprop.trust.methods import MethodChoice


@job(hides=("from_", "active", "pretrust", "half_life", "damping", "coverage_power", "dead_ends"))
def seeds(
    source: Source,
    topic: Topics = None,
    *,
    method: Annotated[MethodChoice | None, METHOD] = None,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """The seeds that `method` would use: `topic`, `person`, `name`, `weight` and evidence.

    Strike out those you would not trust, and give the rest as `pretrust`. With several
    sources, `seed_on` says where each is a seed.
    """
    request = Request(source, options, method, topic)
    if not request.method.has_seeds:
        raise InputError("This method has no seeds, since it has no `seeds(tables)`.")
    tables = []
    for subject in request.subjects or [request.subject]:
        weights = request.method.seeds(request.query(subject))
        rows = best_rows(request, weights, len(weights), subject)
        tables.append(with_topic(rows.rename({"score": "weight"}), subject))
    rows, dataset = pl.concat(tables), request.network.dataset
    is_chosen = dataset.venues.height > 1 and request.query(EVERYTHING).seeds is None
    if not is_chosen or (chosen := request.method.seed_venues()) is None:
        return rows
    named = chosen.select(
        dataset.persons["person"].gather(chosen["person"]),
        seed_on=dataset.venues["venue"].gather(chosen["venue"]),
    )
    venues = named.group_by("person").agg(pl.col("seed_on").str.join(", "))
    return rows.join(venues, "person", "left", maintain_order="left")
