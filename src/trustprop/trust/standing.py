"""What all requests of the default ranking share, fitted once and kept in the store."""

from collections.abc import Callable, Hashable

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, sums
from trustprop.base.fitted import Value
from trustprop.base.progress import step
from trustprop.index.echoes import Echoes, earlier_echoes, find_echoes
from trustprop.index.indexing import index_threads, updated_index
from trustprop.index.paths import PathIndex
from trustprop.index.thread_index import ThreadIndex
from trustprop.ranking.network import Network, Stage, has_answers
from trustprop.ranking.ordering import equal_seeds
from trustprop.trust.evidence import Evidence
from trustprop.trust.ledger import Ledger, ledger
from trustprop.trust.seeds import Seeds, seeds_by_venue


def evidence_of(network: Network) -> Evidence:
    return network.remembered(
        "evidence", lambda: Evidence.of(network.dataset, ECHOES.of(network), network.neutral)
    )


def established_in(network: Network, count: int | None = None) -> pl.DataFrame:
    if count is None:
        return SEEDS.of(network).rows
    return network.remembered(
        ("established", count), lambda: seeds_by_venue(evidence_of(network), count)
    )


def own_seeds(network: Network, count: int | None = None) -> Floats:
    """The default seeds of all venues, with equal weights."""
    return equal_seeds(established_in(network, count)["person"].to_list(), network.size)


def own_ledger(network: Network) -> Ledger:
    """The ledger that starts from the default seeds."""
    return LEDGER.of(network)


def kept_for(network: Network, book: Ledger, key: Hashable, work_out: Callable[[], Value]) -> Value:
    """Something that follows from a ledger. It is remembered only for the default one."""
    return network.remembered(key, work_out) if book is own_ledger(network) else work_out()


def thread_index(network: Network) -> ThreadIndex:
    return INDEX.of(network)


def path_index(network: Network) -> PathIndex:
    return PATHS.of(network)


def post_credit(network: Network) -> Floats:
    """Each post's weight in the IDF: how far its thread's answers are backed, so spam has none."""
    return own_credit(network)[network.dataset.posts["thread"]]


def own_credit(network: Network) -> Floats:
    return network.remembered("credit", lambda: thread_credit(network, own_ledger(network)))


def thread_credit(network: Network, book: Ledger) -> Floats:
    """From 0 to 1: how far each thread is known to be real."""
    threads = int(network.dataset.posts["thread"].to_numpy().max(initial=0)) + 1
    return np.minimum(sums(book.answers["thread"], book.answers["backing"], threads), 1)


def _find_echoes(network: Network) -> Echoes:
    posts = network.dataset.posts
    if later := network.later:
        known = earlier_echoes(ECHOES.of(later), later.dataset.posts, posts, network.later_rows)
        if known:
            return known
    return find_echoes(posts, network.corpus())


def _choose_seeds(network: Network) -> Seeds:
    evidence = evidence_of(network)
    return Seeds(seeds_by_venue(evidence), evidence.is_dated)


def _follow_trust(network: Network) -> Ledger:
    with step("Following trust through the answers"):
        return ledger(evidence_of(network), own_seeds(network), chosen=established_in(network))


SEEDS = Stage(Seeds, _choose_seeds, needs=has_answers)
LEDGER = Stage(Ledger, _follow_trust, needs=has_answers)
PATHS = Stage(PathIndex, lambda network: PathIndex.of(network.dataset), needs=has_answers)
ECHOES = Stage(Echoes, _find_echoes, needs=has_answers)
INDEX = Stage(
    ThreadIndex,
    fit=lambda net: index_threads(net.dataset, credit=post_credit(net), corpus=net.corpus()),
    needs=has_answers,
    update=lambda old, new, changes: updated_index(thread_index(old), new.dataset, changes),
)
