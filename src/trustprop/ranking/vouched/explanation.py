"""Who stands behind the answers that make up a score."""

import polars as pl

from trustprop.base.arrays import Floats
from trustprop.data.acts import KINDS
from trustprop.ranking.method import parts_from
from trustprop.ranking.network import Network
from trustprop.ranking.vouched.ledger import Ledger


def answer_parts(
    network: Network, ledger: Ledger, answers: pl.DataFrame, seeds: Floats, topic: int | None
) -> pl.DataFrame:
    """One person's answers. Each is paid for by its asker, or counts because its author is a seed.
    What the author pays is traced to those who vouched for them, in proportion to what each gave.
    """
    person = answers["author"][0]
    each, as_seed = pl.col("amount") / pl.col("paid"), seeds[person] / seeds.max()
    is_inside = pl.col("record").is_in(network.answers_in(topic)["record"].implode())
    where = pl.when(is_inside).then(pl.lit("")).otherwise(pl.lit(", outside the topic"))
    own = answers.select(each * (pl.col("paid") - pl.col("by_asker") - as_seed).clip(0))
    acts = ledger.acts.filter(pl.col("amount") > 0, taker=person)
    rate = own.to_numpy().sum() / (acts["amount"].to_numpy().sum() or 1)
    sentence = pl.col("kind").replace({name: kind.sentence for name, kind in KINDS.items()})
    return pl.concat(
        [
            parts_from(
                answers,
                part="paid for their answer" + where,
                giver="asker",
                amount=each * pl.col("by_asker"),
            ),
            parts_from(
                answers,
                part="was answered by them, a seed" + where,
                giver="asker",
                amount=each * as_seed,
            ),
            parts_from(acts, part=sentence, amount=pl.col("amount") * rate),
        ]
    )
