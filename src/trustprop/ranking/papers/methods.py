"""The papers' methods, from a setup to scores and to their explanations."""

import polars as pl
from scipy import sparse

from trustprop.base.arrays import Floats
from trustprop.base.errors import InputError
from trustprop.ranking.explanations import column, edge_parts, lone_part
from trustprop.ranking.graph import answer_graph
from trustprop.ranking.network import Setup
from trustprop.ranking.papers import appleseed as spreading
from trustprop.ranking.papers import trustrank as walking
from trustprop.ranking.papers.coverage import covered_and_scaled

_PASSED = "passed on trust"


def trustrank(setup: Setup) -> Floats:
    return walking.walk(setup.network.transition, setup.seeds, setup.damping, setup.query.dead_ends)


def ts_trustrank(setup: Setup) -> Floats:
    graph, dead_ends = setup.network.graph, setup.query.dead_ends
    return walking.ts_trustrank(
        graph, setup.seeds, setup.shares, setup.damping, setup.power, dead_ends
    )


def topic_trustrank(setup: Setup) -> Floats:
    return walking.trustrank(_topic_graph(setup), setup.seeds, setup.damping, setup.query.dead_ends)


def appleseed(setup: Setup, sent_to: int | None = None) -> Floats:
    return spreading.appleseed(setup.network.graph, setup.seeds, setup.damping, sent_to=sent_to)


def ts_appleseed(setup: Setup, sent_to: int | None = None) -> Floats:
    graph = setup.network.graph
    return spreading.appleseed(
        graph, setup.seeds, setup.damping, setup.shares, setup.power, sent_to
    )


def trustrank_parts(setup: Setup, person: int) -> pl.DataFrame:
    return _walked(setup, setup.network.transition, trustrank(setup), person)


def ts_trustrank_parts(setup: Setup, person: int) -> pl.DataFrame:
    transition = covered_and_scaled(setup.network.graph, setup.shares, setup.power)
    return _walked(setup, transition, ts_trustrank(setup), person)


def topic_trustrank_parts(setup: Setup, person: int) -> pl.DataFrame:
    return _walked(setup, _topic_graph(setup), topic_trustrank(setup), person)


def appleseed_parts(setup: Setup, person: int) -> pl.DataFrame:
    return edge_parts(_PASSED, appleseed(setup, person))


def ts_appleseed_parts(setup: Setup, person: int) -> pl.DataFrame:
    return edge_parts(_PASSED, ts_appleseed(setup, person))


def _walked(setup: Setup, transition: sparse.csr_array, trust: Floats, person: int) -> pl.DataFrame:
    """The rest of a score is what restarts at the seeds, or is spread from dead ends."""
    passed = setup.damping * trust * column(transition, person)
    sources = ["chosen as a seed"] * bool(setup.seeds[person])
    sources += ["spread from dead ends"] * (setup.query.dead_ends == "uniform")
    rest = [lone_part(", or ".join(sources), max(trust[person] - passed.sum(), 0))] * bool(sources)
    return pl.concat([edge_parts(_PASSED, passed), *rest])


def _topic_graph(setup: Setup) -> sparse.csr_array:
    network = setup.network
    if not len(network.labels.posts_of(setup.topic)):
        raise InputError("topic-trustrank needs posts in the topic, and this data has none.")
    return answer_graph(network.answers_in(setup.topic), network.size, network.half_life)
