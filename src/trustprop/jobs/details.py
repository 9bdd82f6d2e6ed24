"""What stands behind people: their best answers, their backers, and whether they are around."""

from collections.abc import Sequence
from typing import Annotated, Unpack

import polars as pl

from trustprop.attention.silence import is_present
from trustprop.jobs.job import job
from trustprop.jobs.load import load
from trustprop.jobs.options import TOP, DataOptions, Person, Source, SubjectOptions, TrustOptions
from trustprop.jobs.request import AnswersRequest
from trustprop.model.acts import KINDS, RATING, REPLY
from trustprop.trust.citing import cited


@job()
def best_answers(
    source: Source,
    persons: Sequence[Person],
    topic: str | None = None,
    *,
    top: Annotated[int, TOP] = 2,
    **options: Unpack[SubjectOptions],
) -> pl.DataFrame:
    """The answers that `explain` cites first: `person`, `title`, `link` and `amount`."""
    request = AnswersRequest("best_answers", source, options, topic)
    dataset, query = request.network.dataset, request.query(request.subject)
    answers = request.method.earned(query).filter(
        pl.col("author").is_in([request.community.find(person) for person in persons]),
        pl.col("amount") > 0,
    )
    theirs = (cited(own, top)[0] for own in answers.sort("author").partition_by("author"))
    best = pl.concat([answers.clear(), *theirs])
    return best.select(
        dataset.persons["person"].gather(best["author"]),
        dataset.recorded("title", best["thread"]),
        dataset.links(best["record"]),
        "amount",
    )


@job()
def backers(source: Source, person: Person, **options: Unpack[TrustOptions]) -> pl.DataFrame:
    """Who has recognised someone's posts: `person`, `name`, how many `times`, and the `detail`.

    First come those whose acts passed on the most `trust`.
    """
    request = AnswersRequest("backers", source, options)
    acts = request.method.ledger(request.query(request.subject)).acts.filter(
        ~pl.col("kind").is_in([REPLY, RATING]), taker=request.community.find(person)
    )
    verbs = {name: kind.sentence.removesuffix(" by {}") for name, kind in KINDS.items()}
    kinds = acts.collect().group_by("giver", "kind").agg(pl.len(), pl.sum("amount"))
    found = (
        kinds.sort("giver", "kind")
        .group_by("giver")
        .agg(
            times=pl.sum("len").cast(pl.Int64),
            trust=pl.sum("amount").round(9),
            detail=pl.format("{} {}", pl.col("kind").replace(verbs), "len").str.join(", ")
            + " of their posts",
        )
        .sort("trust", "times", "giver", descending=[True, True, False])
    )
    return request.people.at(found["giver"].to_numpy()).hstack(found.drop("giver"))


def around(source: Source, **options: Unpack[DataOptions]) -> pl.DataFrame:
    """Each `person`, and whether they are `around`: they posted in the data's last 180 days, and
    have not been silent for unusually long, given their own pace, nor fallen off."""
    network = load(source, **options).network
    return network.dataset.persons.select("person", around=is_present(network))
