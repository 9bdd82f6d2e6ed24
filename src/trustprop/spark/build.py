"""A build on Spark, step by step."""

import secrets
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.arrays import NOBODY
from trustprop.base.errors import TrustpropError
from trustprop.base.fitted import ModelCache
from trustprop.index.echoes import find_echoes
from trustprop.intake.pipeline import Choices, Contents, nothing_found, settled
from trustprop.ranking.network import Network
from trustprop.ranking.pace import PACES
from trustprop.sources.tables.table import Hints
from trustprop.spark import shards
from trustprop.spark.cleaning import OnCluster, clean
from trustprop.spark.cluster import Cluster
from trustprop.spark.fitting.corpus import number_words, open_corpus
from trustprop.spark.fitting.index import divide_threads, index_blocks
from trustprop.spark.fitting.ratings import fit_ratings
from trustprop.spark.fitting.topics import fit_topic_model
from trustprop.spark.merging import merge_batches
from trustprop.spark.reading.tasks import read_sources
from trustprop.spark.workspace import Workspace
from trustprop.store.stages import ROUTERS, everything
from trustprop.store.writing import publish, scratch_folder, write_tables
from trustprop.trust.quality import QUALITY
from trustprop.trust.routing.answerers import ANSWERERS
from trustprop.trust.standing import LEDGER, SEEDS, post_credit


def build_on_spark(
    session: Any, sources: Sequence[Any], hints: Hints, held: Contents, choices: Choices, path: Path
) -> None:
    """Run the intake (see `take_in`), then fit the models. The store at `path` must be locked."""
    with scratch_folder(path) as work:
        cluster = Cluster(session, Workspace(work.absolute()), shards.SIZES)
        _check_executor(cluster)
        batches = read_sources(cluster, sources, hints)
        merged = merge_batches(cluster, batches, choices.absent) if batches else None
        if not merged or (whole := merged.scan(cluster.space)).is_empty():
            raise nothing_found(held.sources)
        outline = Contents(merged.outline(cluster.space), held.settings, held.sources)
        now = settled(outline, choices, has_new_rows=True, whole=whole)
        cleaned = clean(cluster, merged, now.records, now.settings)
        _fit_posts(cluster, cleaned)
        fit_ratings(cluster, cleaned)
        folder, tables = cluster.alone("Saving", lambda: _save(cleaned))
        publish(path, folder, tables, now.sources, now.settings)


def _check_executor(cluster: Cluster) -> None:
    """Check that an executor has our code, and can write in the workspace."""
    space, ours = cluster.space, _versions()

    def check() -> None:
        if (theirs := _versions()) != ours:
            raise TrustpropError(
                f"An executor has {theirs}, and the driver {ours}. They must agree."
            )
        try:
            space.keep("check", 0, None)
        except OSError as error:
            raise TrustpropError(
                f"An executor cannot write in {space.folder.parent}: {error.strerror}. Put the"
                " store on a disk that every machine has at the same path."
            ) from None

    cluster.alone("Waiting for an executor", check)


def _versions() -> str:
    """The versions that must match. Polars is included since its hashes decide where rows go."""
    return f"trustprop {version('trustprop')} with Polars {version('polars')}"


def _fit_posts(cluster: Cluster, cleaned: OnCluster) -> None:
    space = cluster.space
    number_words(cluster, cleaned)
    fit_topic_model(cluster, cleaned)
    answers = cleaned.whole.scan("posts").filter("is_answer", pl.col("author") != NOBODY)
    if answers.head(1).collect().is_empty():
        return

    def follow_trust() -> int:
        """Fit the ledger and quality. The words stay on disk, and are read a batch at a time."""
        dataset = cleaned.dataset()
        space.keep_model(echoes := find_echoes(dataset.posts, open_corpus(space)))
        network = Network(dataset, cleaned.settings, ModelCache(ready=[echoes]))
        for stage in (SEEDS, LEDGER, QUALITY, PACES, ANSWERERS):
            space.keep_model(stage.of(network))
        return divide_threads(space, network.dataset.posts, post_credit(network))

    def tune_router() -> None:
        """Fit the routers. They read only the latest posts."""
        network = Network(cleaned.dataset(), cleaned.settings)
        for stage in ROUTERS:
            if stage.needs(network.dataset):
                space.keep_model(stage.of(network))

    title = "Following trust, and learning who answers what"
    blocks, _ = cluster.each(title, [follow_trust, tune_router], lambda job: job())
    assert blocks
    index_blocks(cluster, blocks, len(cleaned.whole.shards))


def _save(cleaned: OnCluster) -> tuple[Path, dict[str, Any]]:
    """Write the tables on an executor, into a new folder for each attempt. Large ones stream."""
    space, dataset = cleaned.whole.space, cleaned.dataset()
    folder = space.folder / secrets.token_hex(8)
    # A stage that has no tasks of its own is fitted here.
    network = Network(dataset, cleaned.settings, ModelCache(ready=space.kept_models()))
    return folder, write_tables(space.folder.parent, folder, everything(network))
