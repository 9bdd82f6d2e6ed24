"""Seeds that fake accounts cannot become: long-standing, steady answerers."""

from datetime import timedelta
from math import isqrt

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags, Floats, sums
from trustprop.base.progress import step
from trustprop.data.dataset import Dataset
from trustprop.ranking.fading import Periods
from trustprop.ranking.graph import largest_circle
from trustprop.ranking.network import Network
from trustprop.ranking.ordering import best_first, equal_seeds
from trustprop.ranking.papers.graph import answer_graph
from trustprop.ranking.vouched.ledger import Ledger, ledger

SEED_COUNT = 20
NO_DATES = (
    "Without dates, a large ring of fake accounts cannot be told from the real community. Check"
    " the seeds with `seeds`, or give `from_=`."
)
_HEIR_TENURE = timedelta(days=365)


def own_seeds(network: Network) -> Floats:
    """The default seeds among those who answer."""
    return network.remembered("own seeds", lambda: steady_seeds(network.dataset))


def own_ledger(network: Network) -> Ledger:
    with step("Following trust through the answers"):
        return network.remembered("ledger", lambda: ledger(network.dataset, own_seeds(network)))


def steady_seeds(dataset: Dataset, count: int | None = None) -> Floats:
    """Those who answered others in the most weeks, among those present in the first half.

    Where nearly all of them have left, heirs join them: the steadiest of the next generation whom
    their trust has reached, and who have been there for a year.
    """
    size, posts = len(dataset.people), dataset.posts.drop("topics")
    helps = dataset.answers.filter(pl.col("author") != pl.col("asker"))
    answered = sums(helps["author"], np.ones(helps.height), size)
    periods = Periods(posts["created"])
    if not helps.height:
        return np.zeros(size)
    if not periods.is_dated:
        return equal_seeds(
            _best(answered, largest_circle(answer_graph(helps, size)), count)
            or _best(answered, answered > 0, count),
            size,
        )

    def wrote(rows: pl.DataFrame, when: pl.Expr) -> Flags:
        return sums(rows.filter(when, pl.col("author") >= 0)["author"], None, size) > 0

    active = helps.select("author", periods.of).drop_nulls().unique()["author"]
    steadiness = sums(active, None, size) + answered / (helps.height + 1)
    founders = _best(steadiness, wrote(posts, periods.of <= periods.at(1 / 2)), count)
    chosen = generation = founders or _best(steadiness, answered > 0, count)
    for part in (3 / 4, 7 / 8):
        stayed = wrote(helps, periods.of > periods.at((1 + part) / 2))
        if not generation or stayed[generation].mean() > 0.1:
            break
        is_old = wrote(
            posts, periods.of <= pl.min_horizontal(periods.at(part), periods.at(1) - _HEIR_TENURE)
        )
        is_trusted = ledger(dataset, equal_seeds(chosen, size)).kept > 0
        generation = _best(
            steadiness, is_old & is_trusted & wrote(helps, periods.of > periods.at(part)), count
        )
        chosen = [*chosen, *generation]
    return equal_seeds(chosen, size)


def _best(merit: Floats, is_eligible: Flags, count: int | None) -> list[int]:
    wanted = count or max(SEED_COUNT, isqrt(int(is_eligible.sum())))
    return best_first(merit * is_eligible, wanted).tolist()
