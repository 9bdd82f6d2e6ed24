"""The stages of a build on Spark, in order."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from trustprop.base.errors import TrustpropError
from trustprop.model.records import Records
from trustprop.model.settings import Settings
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


def checked_engine(session: Any, folder: Path) -> Engine:
    """Once an executor has shown that it has our code and can write in `folder`."""
    space, ours = Workspace(folder.absolute()), _versions()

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

    engine = Engine(Cluster(session), space, parts.SIZES)
    engine.cluster.alone("Waiting for an executor", check)
    return engine


def run_stages(
    engine: Engine,
    sources: Sequence[Any],
    hints: Hints,
    check: Callable[[Records], None],
    settle: Callable[[Records, Records], tuple[Records, Settings]],
) -> OnCluster:
    """On the driver, `check` may count the records, and `settle` applies the user's options to
    an outline of them, and may scan the whole. The fitted parts are left in the workspace."""
    if not (batches := read_sources(engine, sources, hints)):
        check(Records.of())
    merged = merge_batches(engine, batches, hints.absent)
    check(whole := merged.scan(engine.space))
    cleaned = clean(engine, merged, *settle(merged.outline(engine.space), whole))
    fit_posts(engine, cleaned)
    fit_ratings(engine, cleaned)
    return cleaned


def _versions() -> str:
    """Polars' matters too, since its hashes decide where rows go."""
    return f"trustprop {version('trustprop')} with Polars {version('polars')}"
