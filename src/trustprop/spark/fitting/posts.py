"""The parts that a store has for its posts."""

import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.ranking.network import Network
from trustprop.spark.cleaning import OnCluster
from trustprop.spark.fitting.corpus import number_words
from trustprop.spark.fitting.index import divide_threads, index_blocks
from trustprop.spark.fitting.topics import fit_topic_model
from trustprop.spark.runtime.engine import Engine
from trustprop.trust.quality import quality_of
from trustprop.trust.routing.router import fit_router
from trustprop.trust.standing import post_credit


def fit_posts(engine: Engine, cleaned: OnCluster) -> None:
    space = engine.space
    number_words(engine, cleaned)
    fit_topic_model(engine, cleaned)
    if not cleaned.has_row("posts", pl.col("is_answer") & (pl.col("author") != NOBODY)):
        return

    def follow_trust() -> int:
        """It reads no text: only who answered whom, when, and how well."""
        network = Network(cleaned.dataset(), cleaned.settings)
        space.keep_part(quality_of(network))
        return divide_threads(space, network.dataset.posts, post_credit(network))

    def tune_router() -> None:
        """It reads only the latest posts."""
        space.keep_part(fit_router(Network(cleaned.dataset(), cleaned.settings)))

    title = "Following trust, and learning who answers what"
    blocks, _ = engine.cluster.each(title, [follow_trust, tune_router], lambda job: job())
    assert blocks
    index_blocks(engine, blocks, len(cleaned.parts))
