"""What trusted people think: opinions, weighted by trust."""

from typing import Annotated, Unpack

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY, sums
from trustprop.base.notes import counted, warn
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import METHOD, Source, SubjectOptions, TableSource, Topic, hints_from
from trustprop.jobs.request import Request
from trustprop.sources.tables.side_tables import read_opinions
from trustprop.trust.methods import MethodChoice


@job()
def weigh(
    source: Source,
    opinions: Annotated[TableSource, Option("FILE", "A table of person, item, value.")],
    topic: Topic = None,
    *,
    method: Annotated[MethodChoice | None, METHOD] = None,
    **options: Unpack[SubjectOptions],
) -> pl.DataFrame:
    """Each item's mean opinion, weighted by the holders' scores in `rank` or `experts`.

    `opinions` is a table of `person`, `item` and `value`. The result has `item`, `value`,
    `support` (the holders' part of all trust), the number of `opinions`, and their `plain_mean`;
    best first. Someone distrusted or unknown has no weight, so `value` may be null. A lone
    `from_` has no weight either, since that person is asking what others think.
    """
    given = read_opinions(opinions, hints_from(options))
    request = Request(source, options, method, topic)
    given = given.with_columns(request.community.ids(given["person"]))
    trust = np.maximum(request.scores(), 0)

    # Saying a thing twice gives it no more weight.
    held = given.group_by("item", "person").agg(pl.col("value").sort())
    held = held.with_columns(pl.col("value").list.mean()).sort("item", "person")
    holder = request.people.numbers(held["person"])
    if repeats := given.height - held.height:
        warn(f"Averaged {counted(repeats, 'opinion')} with the same person's view of that item.")
    if strangers := int(np.count_nonzero(holder == NOBODY)):
        warn(f"Gave no weight to {counted(strangers, 'opinion')} whose holder is not in the data.")

    items = held["item"].unique(maintain_order=True)
    item, value = held["item"].rle_id().to_numpy(), held["value"].to_numpy()
    weight = np.where(holder == NOBODY, 0, trust[holder])
    support, count = sums(item, weight, len(items)), np.bincount(item)
    weighted = sums(item, weight * value, len(items)) / np.where(support > 0, support, np.nan)
    columns = {
        "item": items,
        "value": weighted,
        "support": support / (trust.sum() or 1),
        "opinions": count,
        "plain_mean": sums(item, value, len(items)) / count,
    }
    return pl.DataFrame(columns, nan_to_null=True).sort(
        "value", "support", descending=True, nulls_last=True, maintain_order=True
    )
