"""The jobs that write a store."""

from pathlib import Path
from typing import Any, Unpack

from trustprop.api.common import options as types
from trustprop.api.common.community import Community
from trustprop.api.load import (
    Source,
    adjusted,
    as_list,
    load,
    open_store,
    read_raw,
    report_dropped,
    source_names,
    still_excluding,
)
from trustprop.base.errors import InputError, StoreError, check_choice
from trustprop.data.identity.erasure import erase
from trustprop.data.merging import merge
from trustprop.spark.runtime.session import is_spark_frame
from trustprop.store.manifest import is_store
from trustprop.store.writing import check_target, locked, write_store

_ENGINES = ("local", "spark")
_WOULD_CUT = (
    "--as-of would delete the store's later rows. Give it when you ask, or build a new store."
)


def build(
    source: Source,
    out: types.Location,
    *,
    engine: str | None = None,
    master: str | None = None,
    spark: Any = None,
    **options: Unpack[types.DataOptions],
) -> Community:
    """Read, fit and save. `out` is a new or empty folder, or a store to replace.

    `engine` is local or spark. It is spark by default where there is a `master` to connect to, a
    SparkSession as `spark`, or a Spark DataFrame among the sources.
    """
    path, sources = Path(out).expanduser(), as_list(source)
    needs_spark = bool(master) or spark is not None or any(map(is_spark_frame, sources))
    check_choice("--engine", engine := engine or ("spark" if needs_spark else "local"), _ENGINES)
    check_target(path)
    if engine == "spark":
        from trustprop.api.common.spark_build import build_on_spark

        return build_on_spark(sources, path, spark, master, types.given(options, types.DataOptions))
    if needs_spark:
        raise InputError("A --master, a SparkSession or its DataFrames need --engine spark.")
    if (
        is_store(path)
        and options.get("as_of")
        and any(isinstance(s, str | Path) and Path(s).resolve() == path.resolve() for s in sources)
    ):
        raise InputError(_WOULD_CUT)
    community = still_excluding(load(source, **options), path)
    community.parts()  # nothing is written until the fit has succeeded
    with locked(path):
        _save(community, path)
    return community


def update(
    store: types.Location, source: Source, **options: Unpack[types.DataOptions]
) -> Community:
    """Merge newer files into a store and fit again. The result is that of a build from everything.

    Repeats are ignored, edits replace, and whoever was deleted or excluded stays out.
    """
    path = Path(store).expanduser()
    if not is_store(path):
        raise StoreError(f"{path} is not a store. Give the store first, or make one with `build`.")
    chosen, sources = types.given(options, types.DataOptions), as_list(source)
    if "as_of" in chosen:
        raise InputError(_WOULD_CUT)
    with locked(path):  # from the start, or one of two updates would be lost
        old = open_store(path)
        recorded = {"levels": old.settings.levels, "unknown": old.settings.unknown}
        newer = read_raw(sources, recorded | chosen)
        records = erase(merge([old.records, newer]), old.settings.exclude)
        names = list(dict.fromkeys(old.sources + source_names(sources)))
        community = adjusted(Community(records, old.settings, names), chosen)
        report_dropped(community)
        _save(community, path)
    return community


def _save(community: Community, path: Path) -> None:
    write_store(path, community.parts(), community.sources, community.settings)
