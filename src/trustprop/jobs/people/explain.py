"""Why: the parts that add up to a score or a prediction."""

from typing import Annotated, Unpack

import numpy as np
import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.base.errors import InputError
from trustprop.base.notes import note
from trustprop.jobs.community import Community
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import (
    METHOD,
    MODEL,
    Person,
    Source,
    SubjectOptions,
    Topic,
    names,
    refuse_trust_options,
)
from trustprop.jobs.ratings._bands import banded
from trustprop.jobs.ratings._explanation import SCHEMA, explain_pair
from trustprop.jobs.ratings._words import latest_ratings, left_out, rating_sentence
from trustprop.jobs.ratings.predict import pair_numbers
from trustprop.jobs.request import Request
from trustprop.ranking.method import PARTS
from trustprop.ranking.ordering import place_of
from trustprop.ranking.subject import CLOSE
from trustprop.ratings.models import DEFAULT_MODEL, ModelChoice, find_model
from trustprop.trust.citing import cited, quotes
from trustprop.trust.methods import MethodChoice

_GRAVE_LOSS = 0.5  # if distrust takes more of someone's trust than this, it is shown first
_IGNORED = "accounts that no trust reaches, or that trusted members had denounced"


@job(is_served=True)
def explain(
    source: Source,
    to: Annotated[Person, Option("PERSON", "Whose trust to explain.")],
    topic: Topic = None,
    *,
    method: Annotated[MethodChoice | None, METHOD] = None,
    model: Annotated[ModelChoice | None, MODEL] = None,
    top: Annotated[
        int, Option("N", "Parts to show one by one. 0 shows all. Default 10.", least=0)
    ] = 10,
    **options: Unpack[SubjectOptions],
) -> pl.DataFrame:
    """What adds up to a score or a prediction: `part`, `amount`, `person`, `name`, `detail`.

    On ratings, with one person as `from_` and no topic or method, it is `predict` that is
    explained. Otherwise it is the score in `experts` or `rank`, with a row, a `link` and a
    `quote` for each post. The `top` parts are shown one by one, and the rest as one. The closest
    to the subject come first, and then the largest.
    """
    find_model(model)
    request = Request(source, options, method, topic)
    community, starts = request.community, names(options.get("from_"))
    is_pair = len(starts) == 1 and not request.subjects and method is None
    if model and not is_pair:
        raise InputError(
            "`model=` explains a prediction, so give one `from_=`, and no `topic=` or `method=`."
        )
    if is_pair and (model or community.dataset.ratings.height):
        refuse_trust_options(options, "a prediction", but=["from_"])
        return explain_pair(
            community, *pair_numbers(community, starts[0], to), model or DEFAULT_MODEL, top
        )
    return _explain_score(request, community.find(to), top)


def _explain_score(request: Request, person: int, top: int) -> pl.DataFrame:
    method, query = request.method, request.announced(request.subject)
    scores = method.score(query)
    rows = method.explain(query, person) if scores[person] else PARTS.to_frame()
    rows = rows.filter(pl.col("amount") != 0)
    shown, others = cited(rows, top)
    dataset = request.network.dataset
    described = pl.concat(
        [
            shown.select("part", "amount"),
            request.people.at(shown["giver"].to_numpy()),
            _details(request, shown, person),
        ],
        how="horizontal",
    )
    if others.height:
        rest = others["amount"].to_numpy().sum()
        related = (others["closeness"] < CLOSE).sum()
        which = f", of which {related:,} only related to the subject" if related else ""
        row = {"part": "others", "amount": rest, "detail": f"{others.height:,} more{which}"}
        note("", advice=f"`top=0` lists the other {others.height:,} too.")
        described = pl.concat([described, pl.DataFrame([row])], how="diagonal_relaxed")
    # The papers' methods ignore negative ratings, so their rows cannot show distrust.
    if method.counts_distrust and (lead := _lead(request.community, person, rows)):
        row = {"part": "lately", "amount": 0.0, "detail": lead}
        described = pl.concat([pl.DataFrame([row]), described], how="diagonal_relaxed")
    name = dataset.persons["name"][person]
    if score := scores[person]:
        place = str(place_of(scores, person))
        if dataset.ratings.height:
            place += f" ({banded(scores, request.network, np.array([person]))['band'][0]})"
        said = np.format_float_positional(score, 4, fractional=False, trim="-")
        note(f"The amounts add up to {name}'s score of {said}, which is in place {place}.")
    else:
        how = " through an answer on this subject" if request.subjects else ""
        note(f"{name} scores 0: no trust reaches them{how}.")
    return described.select(*SCHEMA, "link", "quote")


def _lead(community: Community, person: int, rows: pl.DataFrame) -> str | None:
    """Return a sentence on the person's last ratings if distrust took much of their score. If not,
    emit it as a note, leaving out ratings with no weight so that fake accounts cannot sway it."""
    received = community.dataset.ratings.filter(ratee=person).drop_nulls("rating")
    if received.is_empty():
        return None
    rows = rows.filter(pl.col("part").is_in(["trust", "distrust"]))
    amounts = rows["amount"].to_numpy()
    given, taken = amounts[amounts > 0].sum(), -amounts[amounts < 0].sum()
    if taken > _GRAVE_LOSS * given:
        return latest_ratings(received, community)
    has_weight = pl.col("rater").is_in(rows["giver"].implode())
    is_neutral = pl.col("rating") == community.network.neutral
    received = received.with_columns(counts=has_weight | is_neutral)
    if sentence := latest_ratings(received.filter("counts"), community):
        note(sentence)
    if sentence := left_out(received, community, _IGNORED):
        note(sentence)
    return None


def _details(request: Request, rows: pl.DataFrame, person: int) -> pl.DataFrame:
    """`detail`, `link` and `quote` for each part: its own post, or the person's latest answer
    to the giver, or else the giver's rating."""
    network, dataset = request.network, request.network.dataset
    answers, levels = network.answers_in(request.subject.topic(network)), network.settings.levels
    latest = (
        answers.filter(pl.col("asker") != NOBODY, author=person)
        .sort("created", "record")
        .group_by(giver="asker")
        .agg(latest=pl.last("record"))
    )
    rated = dataset.ratings.filter(ratee=person).select("rating", "time", giver="rater")
    rows = rows.join(latest, "giver", "left", maintain_order="left").join(
        rated, "giver", "left", maintain_order="left"
    )
    rows = rows.with_columns(
        record=pl.coalesce("record", pl.when(pl.col("rating").is_null()).then("latest"))
    )
    rows = rows.join(
        dataset.posts.select("record", "thread"), "record", "left", maintain_order="left"
    )
    rows = rows.with_columns(
        dataset.recorded("title", rows["thread"]), dataset.recorded("id", rows["record"])
    )
    return rows.select(
        detail=pl.coalesce("detail", "title", pl.format("post {}", "id"), rating_sentence(levels)),
        link=dataset.links(rows["record"]),
        quote=quotes(network, request.subject, rows["record"]),
    )
