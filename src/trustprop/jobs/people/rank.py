"""Whom to trust, whatever the topic."""

from typing import Annotated, Unpack

import polars as pl

from trustprop.base.progress import step
from trustprop.jobs.job import job
from trustprop.jobs.options import METHOD, TOP, Source, TrustOptions
from trustprop.jobs.people._lists import best_rows, with_quality
from trustprop.jobs.ratings._bands import banded
from trustprop.jobs.request import Request
from trustprop.trust.methods import MethodChoice


@job(is_served=True)
def rank(
    source: Source,
    *,
    method: Annotated[MethodChoice | None, METHOD] = None,
    top: Annotated[int, TOP] = 10,
    **options: Unpack[TrustOptions],
) -> pl.DataFrame:
    """Whom to trust, whatever the topic: `person`, `name`, `score` and evidence, best first.

    Where there are ratings, `percentile` and `band` say where the score stands among everyone's.
    With `levels=`, `mean_rating_name` is the level nearest to `mean_rating`.
    """
    with step("Ranking"):
        request = Request(source, options, method)
        scores = request.scores()
    rows = with_quality(request, best_rows(request, scores, top, request.subject))
    if request.network.dataset.ratings.is_empty():
        return rows
    return rows.hstack(banded(scores, request.network, request.people.numbers(rows["person"])))
