"""`vouched`, the default method: by the ledger where there are answers, and else by ratings."""

import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats, sums
from trustprop.ranking.network import Network, Query, Setup
from trustprop.ranking.papers.seeds import central_seeds
from trustprop.ranking.vouched.ratings import founding_seeds, rating_flows
from trustprop.ranking.vouched.relevance import credited
from trustprop.ranking.vouched.seeds import steady_seeds


def is_by_answers(network: Network) -> bool:
    return network.dataset.answers.height > 0 or network.dataset.ratings.is_empty()


def vouched_seeds(network: Network, query: Query) -> Floats:
    if query.seeds_by:
        return central_seeds(network, query)
    if not is_by_answers(network):
        return founding_seeds(network, query)
    return (
        steady_seeds(network.dataset, query.seed_count) if query.seed_count else network.own_seeds
    )


def vouched(setup: Setup) -> Floats:
    if is_by_answers(setup.network):
        answers = answer_amounts(setup)
        return sums(answers["author"], answers["amount"], setup.network.size)
    return rating_amounts(setup).sum(axis=0)


def answer_amounts(setup: Setup) -> pl.DataFrame:
    """What each paid answer adds to its author's score. A lone seed's own add nothing."""
    network = setup.network
    answers = credited(network, network.ledger(setup.seeds, setup.query.damping), setup.query.topic)
    if setup.query.seeds is None:
        return answers
    return answers.filter(setup.seeds[answers["author"]] < 1)


def rating_amounts(setup: Setup) -> sparse.csr_array:
    """What each rater adds to each ratee's score; on a topic, times the ratee's share of it."""
    flows = rating_flows(setup.network, setup.seeds, setup.damping)
    return flows if setup.query.topic is None else (flows * setup.shares).tocsr()
