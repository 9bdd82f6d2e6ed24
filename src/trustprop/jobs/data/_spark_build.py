"""`build` on Spark."""

import secrets
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from trustprop.base.errors import InputError
from trustprop.base.fitted import ModelCache
from trustprop.jobs.adjusting import adjusted, excluding
from trustprop.jobs.community import Community
from trustprop.jobs.load import (
    check_found,
    check_raw,
    first_settings,
    is_built,
    open_store,
    report_reading,
    source_names,
)
from trustprop.jobs.options import hints_from
from trustprop.model.records import Records
from trustprop.model.settings import Settings
from trustprop.ranking.network import Network
from trustprop.spark.cleaning import OnCluster
from trustprop.spark.runtime.cores import threads_capped
from trustprop.spark.runtime.session import session_for
from trustprop.spark.stages import checked_engine, run_stages
from trustprop.store.exclusions import recorded_exclusions
from trustprop.store.stages import everything
from trustprop.store.writing import locked, publish, scratch_folder, write_tables


def build_on_spark(
    sources: list[Any], path: Path, session: Any, master: str | None, options: Mapping[str, Any]
) -> Community:
    if "as_of" in options:
        raise InputError("`engine=spark` takes no `as_of=`. Give it when you ask the store.")
    if any(isinstance(source, str | Path) and str(source) == "-" for source in sources):
        raise InputError("Spark's executors cannot read standard input. Save it as a file.")
    if any(map(is_built, sources)):
        raise InputError("`engine=spark` reads files and frames, not a store or a Community.")
    check_raw(sources)
    settings, names = first_settings(options), source_names(sources)

    def settle(outline: Records, whole: Records) -> tuple[Records, Settings]:
        known = excluding(Community(outline, settings, names), recorded_exclusions(path), whole)
        settled = adjusted(known, options, whole)
        names[:] = settled.sources
        return settled.records, settled.settings

    with (
        session_for(sources, session, master) as session,
        threads_capped(session),
        locked(path),
        scratch_folder(path) as work,
    ):
        engine = checked_engine(session, work)
        cleaned = run_stages(
            engine, sources, hints_from(options), partial(check_found, sources=sources), settle
        )
        folder, tables = engine.cluster.alone("Saving", lambda: _save(cleaned))
        publish(path, folder, tables, names, cleaned.settings)
    report_reading(community := open_store(path))
    return community


def _save(cleaned: OnCluster) -> tuple[Path, dict[str, Any]]:
    """On an executor, into a folder of this attempt's own. Large tables only stream through it."""
    space, dataset = cleaned.space, cleaned.dataset()
    folder = space.folder / secrets.token_hex(8)
    # A stage that has no tasks of its own is fitted here.
    network = Network(dataset, cleaned.settings, ModelCache(ready=space.kept_parts()))
    return folder, write_tables(folder, everything(network))
