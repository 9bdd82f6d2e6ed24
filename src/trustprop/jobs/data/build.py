"""Read, fit and save as a store, so that other commands need not."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Unpack

from trustprop.base.errors import InputError, StoreError, check_choice
from trustprop.base.notes import note
from trustprop.jobs import options as types
from trustprop.jobs.adjusting import excluding
from trustprop.jobs.community import Community
from trustprop.jobs.data.info import info
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import as_list, load
from trustprop.jobs.options import Location, Source
from trustprop.spark.runtime.session import is_spark_frame
from trustprop.store.exclusions import recorded_exclusions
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
    if engine == "spark":
        from trustprop.jobs.data._spark_build import build_on_spark

        return build_on_spark(sources, path, spark, master, types.given(options, types.DataOptions))
    if needs_spark:
        raise InputError("A `master=`, a SparkSession or its DataFrames need `engine=spark`.")
    with locked(path):  # before anything is read, or an update in the meantime would be undone
        _check_nothing_lost(sources, path, options)
        erased = recorded_exclusions(path)
        community = load(source, **options)
        if erased | community.settings.erased != community.settings.erased:
            note("Anyone whom this store excluded stays out. To start afresh, use a new folder.")
            community = excluding(community, erased)
        write_store(path, community.fitted(), community.sources, community.settings)
    return community


def _check_nothing_lost(sources: list[Any], path: Path, options: Mapping[str, Any]) -> None:
    """A store that is its own source must be whole, and as it is now."""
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
