"""What all requests of the default ranking share, computed once for each network."""

import numpy as np
import polars as pl

from trustprop.base.arrays import Floats, sums
from trustprop.base.progress import step
from trustprop.index.echoes import Echoes, find_echoes
from trustprop.index.indexing import index_threads, updated_index
from trustprop.index.paths import PathIndex
from trustprop.index.thread_index import ThreadIndex
from trustprop.ranking.network import Network, Stage, has_answers
from trustprop.ranking.ordering import equal_seeds
from trustprop.trust.evidence import Evidence
from trustprop.trust.ledger import Ledger, ledger
from trustprop.trust.seeds import seeds_by_venue


def evidence_of(network: Network) -> Evidence:
    return network.remembered(
        "evidence", lambda: Evidence.of(network.dataset, ECHOES.of(network), network.neutral)
    )


def established_in(network: Network, count: int | None = None) -> pl.DataFrame:
    return network.remembered(
        ("established", count), lambda: seeds_by_venue(evidence_of(network), count)
    )


def own_seeds(network: Network, count: int | None = None) -> Floats:
    """The default seeds of all venues, with equal weights."""
    return equal_seeds(established_in(network, count)["person"].to_list(), network.size)


def own_ledger(network: Network) -> Ledger:
    """The ledger that starts from the default seeds."""

    def follow() -> Ledger:
        with step("Following trust through the answers"):
            return ledger(evidence_of(network), own_seeds(network), chosen=established_in(network))

    return network.remembered("ledger", follow)


def thread_index(network: Network) -> ThreadIndex:
    return INDEX.of(network)


def path_index(network: Network) -> PathIndex:
    return network.remembered("paths", lambda: PathIndex.of(network.dataset))


def post_credit(network: Network) -> Floats:
    """Each post's weight in the IDF: how far its thread's answers are backed, so spam has none."""
    return own_credit(network)[network.dataset.posts["thread"]]


def own_credit(network: Network) -> Floats:
    return network.remembered("credit", lambda: thread_credit(network, own_ledger(network)))


def thread_credit(network: Network, book: Ledger) -> Floats:
    """From 0 to 1: how far each thread is known to be real."""
    threads = int(network.dataset.posts["thread"].to_numpy().max(initial=0)) + 1
    return np.minimum(sums(book.answers["thread"], book.answers["backing"], threads), 1)


ECHOES = Stage(Echoes, lambda net: find_echoes(net.dataset.posts, net.corpus()), needs=has_answers)
INDEX = Stage(
    ThreadIndex,
    fit=lambda net: index_threads(net.dataset, credit=post_credit(net), corpus=net.corpus()),
    needs=has_answers,
    update=lambda old, new, changes: updated_index(thread_index(old), new.dataset, changes),
)
