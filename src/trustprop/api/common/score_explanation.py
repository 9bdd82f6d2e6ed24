"""A person's score, part by part, with the posts behind each."""

import polars as pl

from trustprop.api.common.pair_explanation import SCHEMA
from trustprop.api.common.request import Asking
from trustprop.base.arrays import NOBODY
from trustprop.base.errors import InputError
from trustprop.base.progress import log
from trustprop.data.dataset import Dataset
from trustprop.ranking.explanations import SCHEMA as SCHEMA_OF_PARTS
from trustprop.ranking.methods import Method
from trustprop.ranking.ordering import place_of


def explain_score(
    asking: Asking, method: Method, topic: int | None, person: int, top: int
) -> pl.DataFrame:
    if method.explain is None:
        raise InputError("A method of your own cannot be explained.")
    setup = asking.setup(method, topic)
    scores = method.run(setup)
    rows = method.explain(setup, person) if scores[person] else SCHEMA_OF_PARTS.to_frame()
    rows = rows.filter(pl.col("amount") != 0).sort(
        pl.col("amount").abs(), "record", "giver", descending=True
    )
    shown, others = rows.head(top or rows.height), rows.slice(top or rows.height)
    dataset = asking.network.dataset
    described = pl.concat(
        [
            shown.select("part", "amount"),
            asking.people.at(shown["giver"].to_numpy()),
            _posts(dataset, shown, person, asking.network.answers_in(topic)),
        ],
        how="horizontal",
    )
    if others.height:
        row = {
            "part": "others",
            "amount": others["amount"].to_numpy().sum(),
            "detail": f"{others.height:,} more",
        }
        described = pl.concat([described, pl.DataFrame([row])], how="diagonal_relaxed")
    name = dataset.persons["name"][person]
    if scores[person]:
        place = place_of(scores, person)
        log.info(
            "The amounts add up to %s's score of %.4g, which is in place %d.",
            name,
            scores[person],
            place,
        )
    else:
        log.info(
            "%s scores 0: no trust reaches them%s.",
            name,
            "" if topic is None else " through an answer in this topic",
        )
    return described.select(*SCHEMA, "link")


def _posts(
    dataset: Dataset, rows: pl.DataFrame, person: int, answers: pl.DataFrame
) -> pl.DataFrame:
    """`detail` and `link` for each part: its own post, or the person's latest answer to the giver,
    or else the giver's rating."""
    latest = (
        answers.filter(pl.col("asker") != NOBODY, author=person)
        .sort("created", "record")
        .group_by(giver="asker")
        .agg(latest=pl.last("record"))
    )
    rated = dataset.ratings.filter(ratee=person).select("rating", giver="rater")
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
        dataset.recorded("title", rows["thread"]),
        *(dataset.recorded(name, rows["record"]) for name in ("origin", "id")),
    ).join(dataset.records.links.collect(), "origin", "left", maintain_order="left")
    rating = pl.format("rated them {}", pl.col("rating").cast(pl.String).str.strip_suffix(".0"))
    return rows.select(
        detail=pl.coalesce("title", pl.format("post {}", "id"), rating),
        link=pl.col("prefix") + pl.col("id"),
    )
