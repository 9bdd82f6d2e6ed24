"""A build on Spark, step by step."""

import secrets
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from trustprop.base.errors import TrustpropError
from trustprop.base.fitted import ModelCache
from trustprop.intake.pipeline import Choices, Contents, nothing_found, settled
from trustprop.ranking.network import Network
from trustprop.sources.tables.table import Hints
from trustprop.spark.cleaning import OnCluster, clean
from trustprop.spark.fitting.posts import fit_posts
from trustprop.spark.fitting.ratings import fit_ratings
from trustprop.spark.merging import merge_batches
from trustprop.spark.reading.tasks import read_sources
from trustprop.spark.runtime import parts
from trustprop.spark.runtime.cluster import Cluster
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.workspace import Workspace
from trustprop.store.stages import everything
from trustprop.store.writing import publish, scratch_folder, write_tables


def build_on_spark(
    session: Any, sources: Sequence[Any], hints: Hints, held: Contents, choices: Choices, path: Path
) -> None:
    """The intake's steps (see `take_in`), then the models. The store at `path` must be locked."""
    with scratch_folder(path) as work:
        engine = Engine(Cluster(session), Workspace(work.absolute()), parts.SIZES)
        _check_executor(engine)
        batches = read_sources(engine, sources, hints)
        merged = merge_batches(engine, batches, choices.absent) if batches else None
        if not merged or (whole := merged.scan(engine.space)).is_empty():
            raise nothing_found(held.sources)
        outline = Contents(merged.outline(engine.space), held.settings, held.sources)
        now = settled(outline, choices, has_new_rows=True, whole=whole)
        cleaned = clean(engine, merged, now.records, now.settings)
        fit_posts(engine, cleaned)
        fit_ratings(engine, cleaned)
        folder, tables = engine.cluster.alone("Saving", lambda: _save(cleaned))
        publish(path, folder, tables, now.sources, now.settings)


def _check_executor(engine: Engine) -> None:
    """That an executor has our code, and can write in the workspace."""
    space, ours = engine.space, _versions()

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

    engine.cluster.alone("Waiting for an executor", check)


def _versions() -> str:
    """Polars' version matters too, since its hashes decide where rows go."""
    return f"trustprop {version('trustprop')} with Polars {version('polars')}"


def _save(cleaned: OnCluster) -> tuple[Path, dict[str, Any]]:
    """On an executor, into a folder of this attempt's own. Large tables only stream through it."""
    space, dataset = cleaned.space, cleaned.dataset()
    folder = space.folder / secrets.token_hex(8)
    # A stage that has no tasks of its own is fitted here.
    network = Network(dataset, cleaned.settings, ModelCache(ready=space.kept_parts()))
    return folder, write_tables(folder, everything(network))
