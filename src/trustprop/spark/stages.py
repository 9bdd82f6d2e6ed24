"""The stages of a build on Spark, in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from trustprop.base.errors import TrustpropError
from trustprop.data.records import Records
from trustprop.data.settings import Settings
from trustprop.sources.tables.table import Hints
from trustprop.spark.cleaning import Cleaned, clean
from trustprop.spark.corpus import open_corpus
from trustprop.spark.merging import merge_batches
from trustprop.spark.reading.batches import READ_TABLES, records_of
from trustprop.spark.reading.tasks import read_sources
from trustprop.spark.runtime import parts
from trustprop.spark.runtime.cluster import Cluster
from trustprop.spark.runtime.engine import Engine
from trustprop.spark.runtime.workspace import Workspace
from trustprop.spark.topics import fitted_topics, sample_topics
from trustprop.spark.triads import fitted_triads, walk_triads


@dataclass(frozen=True)
class Fitted:
    """What the divided stages have left in the workspace, for the last task to gather."""

    cleaned: Cleaned
    chains: int
    stretches: int

    def parts(self) -> dict[str, Any]:
        """Parts of a store by their names, and the `corpus`."""
        space, dataset = self.cleaned.space, self.cleaned.dataset()
        found = {"dataset": dataset, "labels": space.fetch("labels"), "corpus": open_corpus(space)}
        if self.chains:
            found["topic_model"] = fitted_topics(
                self.cleaned, dataset, found["labels"], self.chains
            )
        if self.stretches:
            found["triads"] = fitted_triads(space, self.stretches)
        return found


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
    settle: Callable[[Records], tuple[Records, Settings]],
) -> Fitted:
    """On the driver, `check` may count the records, and `settle` applies the user's options to
    an outline of them."""
    merged = merge_batches(engine, read_sources(engine, sources, hints))
    check(records_of(**{name: merged.scan(engine.space, name) for name in READ_TABLES}))
    cleaned = clean(engine, merged, *settle(merged.outline(engine.space)))
    return Fitted(cleaned, sample_topics(engine, cleaned), walk_triads(engine, cleaned))


def _versions() -> str:
    """Polars' matters too, since its hashes decide where rows go."""
    return f"trustprop {version('trustprop')} with Polars {version('polars')}"
