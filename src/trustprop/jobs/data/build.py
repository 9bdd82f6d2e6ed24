"""Read, fit and save as a store, so that other commands need not."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Unpack

from trustprop.base.errors import InputError, StoreError, check_choice
from trustprop.jobs import options as types
from trustprop.jobs.community import Community
from trustprop.jobs.data.info import info
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import (
    as_list,
    before_reading,
    choices_from,
    config_from,
    is_built,
    load_without,
    open_store,
    report_reading,
)
from trustprop.jobs.options import Location, Source
from trustprop.spark.session import is_spark_frame, session_for
from trustprop.store.exclusions import recorded_exclusions
from trustprop.store.fetched import erase_in_fetched
from trustprop.store.writing import check_target, locked, write_store

_ENGINES = ("local", "spark")
WOULD_CUT = (
    "`as_of=` would delete the store's later rows. Give it when you ask, or build a new store."
)


@job(shown=lambda built, given: [info(built), f"Saved to {given['out']}."])
def build(
    source: Source,
    out: Annotated[Location, Option("STORE", "A new folder, or a store to replace.")],
    *,
    engine: Annotated[str | None, Option("local|spark", "Where to run. Default local.")] = None,
    master: Annotated[
        str | None, Option("URL", "Spark's master, such as spark://HOST:7077.")
    ] = None,
    spark: Any = None,
    **options: Unpack[types.DataOptions],
) -> Community:
    """Read, fit and save. `out` is a new or empty folder, or a store to replace.

    `engine` is local or spark. It is spark by default where there is a `master` to connect to, a
    SparkSession as `spark`, or a Spark DataFrame among the sources.
    """
    path, sources = Path(out).expanduser(), as_list(source)
    needs_spark = bool(master) or spark is not None or any(map(is_spark_frame, sources))
    check_choice("engine", engine := engine or ("spark" if needs_spark else "local"), _ENGINES)
    check_target(path)
    chosen = types.given(options, types.DataOptions)
    if engine == "spark":
        return _on_spark(sources, path, spark, master, chosen)
    if needs_spark:
        raise InputError("A `master=`, a SparkSession or its DataFrames need `engine=spark`.")
    with locked(path):  # lock before reading, or an update in the meantime would be undone
        _check_nothing_lost(sources, path, options)
        community = load_without(sources, chosen, recorded_exclusions(path))
        write_store(path, community.fitted(), community.sources, community.settings)
        erase_in_fetched(path, sources, community.settings.erased)
    return community


def _on_spark(
    sources: list[Any], path: Path, session: Any, master: str | None, options: Mapping[str, Any]
) -> Community:
    from trustprop.spark.build import build_on_spark

    if "as_of" in options:
        raise InputError("`engine=spark` takes no `as_of=`. Give it when you ask the store.")
    if any(isinstance(source, str | Path) and str(source) == "-" for source in sources):
        raise InputError("Spark's executors cannot read standard input. Save it as a file.")
    if any(map(is_built, sources)):
        raise InputError("`engine=spark` reads files and frames, not a store or a Community.")
    held, config = before_reading(sources, options), config_from(options)
    with locked(path):
        choices = choices_from(options, config, held, recorded_exclusions(path))
        with session_for(sources, session, master) as session:
            build_on_spark(session, sources, types.hints_from(options), held, choices, path)
        report_reading(community := open_store(path))
        erase_in_fetched(path, sources, community.settings.erased)
    return community.with_config(config or community.config)


def _check_nothing_lost(sources: list[Any], path: Path, options: Mapping[str, Any]) -> None:
    """Refuse to rebuild a store from itself if that source is cut by `as_of` or is stale."""
    for source in sources:
        opened = source.opened if isinstance(source, Community) else None
        named = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
        if (place := opened.path if opened else named) and place.exists() and place.samefile(path):
            if options.get("as_of") or (opened and source.as_of):
                raise InputError(WOULD_CUT)
            if opened and opened.is_replaced():
                raise StoreError(
                    f"{path} has been written since it was loaded, and this would undo that."
                    " Load it again."
                )
