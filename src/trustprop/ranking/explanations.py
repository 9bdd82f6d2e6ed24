"""Where a person's score comes from: rows of `part`, `giver`, `record` (a post) and `amount`."""

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.base.arrays import NOBODY, Floats
from trustprop.ranking.network import Setup
from trustprop.ranking.vouched.method import answer_amounts, is_by_answers, rating_amounts

SCHEMA = pl.Schema(
    {"part": pl.String, "giver": pl.Int32, "record": pl.UInt32, "amount": pl.Float64}
)


def lone_part(part: str, amount: float) -> pl.DataFrame:
    return pl.DataFrame([(part, NOBODY, None, amount)], SCHEMA, orient="row")


def edge_parts(part: str, amounts: Floats) -> pl.DataFrame:
    """From what each person passes to the one explained."""
    givers = np.flatnonzero(amounts)
    return _parts(
        pl.DataFrame({"giver": givers, "amount": amounts[givers]}), pl.lit(part), record=None
    )


def column(matrix: sparse.csr_array, person: int) -> Floats:
    return matrix[:, [person]].toarray()[:, 0]


def vouched_parts(setup: Setup, person: int) -> pl.DataFrame:
    """An answer is paid for by its asker, or counts because its author is a seed. What the author
    pays is traced to those who vouched for them, in proportion to what each gave."""
    network, topic = setup.network, setup.query.topic
    if not is_by_answers(network):
        amounts = column(rating_amounts(setup), person)
        return pl.concat(
            [
                edge_parts("trust", np.maximum(amounts, 0)),
                edge_parts("distrust", np.minimum(amounts, 0)),
            ]
        )
    answers = answer_amounts(setup).filter(author=person)
    each, as_seed = pl.col("amount") / pl.col("paid"), setup.seeds[person] / setup.seeds.max()
    is_inside = pl.col("record").is_in(network.answers_in(topic)["record"].implode())
    where = pl.when(is_inside).then(pl.lit("")).otherwise(pl.lit(", outside the topic"))
    own = (
        answers.select(each * (pl.col("paid") - pl.col("by_asker") - as_seed).clip(0))
        .to_numpy()
        .sum()
    )
    acts = network.ledger(setup.seeds, setup.query.damping).acts.filter(
        pl.col("amount") > 0, taker=person
    )
    act = (
        pl.when(pl.col("record").is_null())
        .then(pl.lit("rated them well"))
        .when(pl.col("record").is_in(answers["record"].implode()))
        .then(pl.lit("accepted their answer"))
        .otherwise(pl.lit("answered their question"))
    )
    return pl.concat(
        [
            _parts(
                answers,
                "paid for their answer" + where,
                giver="asker",
                amount=each * pl.col("by_asker"),
            ),
            _parts(
                answers,
                "was answered by them, a seed" + where,
                giver="asker",
                amount=each * as_seed,
            ),
            _parts(
                acts, act, amount=pl.col("amount") * own / (acts["amount"].to_numpy().sum() or 1)
            ),
        ]
    )


def _parts(rows: pl.DataFrame, part: pl.Expr, **columns: pl.Expr | str | None) -> pl.DataFrame:
    return rows.with_columns(part=part, **columns).select(SCHEMA.names()).cast(SCHEMA)
