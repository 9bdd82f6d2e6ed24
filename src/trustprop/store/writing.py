"""Writing a store, so that a failure at any moment leaves the old one whole."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.errors import StoreError
from trustprop.base.fitted import Fitted
from trustprop.base.progress import step
from trustprop.base.threads import thread_pool
from trustprop.model.on_disk import ROW_GROUP, TEXT_GROUP
from trustprop.model.settings import Settings
from trustprop.store.exclusions import EXCLUSIONS
from trustprop.store.manifest import (
    FORMAT,
    GENERATION,
    LOCK,
    MANIFEST,
    POST_TEXTS,
    POSTS,
    VERSION,
    NewerStoreError,
    checksum,
    is_store,
    read_manifest,
)


def check_target(path: Path) -> None:
    """Refuse a path at which a store would replace something that is not ours to replace."""
    with _failure_reported(path):
        if is_store(path):
            try:
                read_manifest(path)
                return
            except NewerStoreError:
                raise
            except StoreError:
                if (path / LOCK).is_file():  # it is a damaged store, which may be built again
                    return
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise StoreError(
                f"{path} exists and is not a store. Give `out=` a new or empty folder."
            )


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the store's write lock. The system frees the lock when a process dies."""
    from filelock import FileLock, Timeout

    check_target(path)
    with _failure_reported(path):
        made = [folder for folder in (path, *path.parents) if not folder.exists()]
        is_new = not is_store(path)
        path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(path / LOCK, blocking=False).acquire()
        except Timeout:
            raise StoreError(
                f"Another process is writing {path}. Try again when it ends."
            ) from None
    with lock:
        try:
            yield
        finally:
            if is_new and not (path / MANIFEST).exists():  # a failed first build leaves nothing
                with suppress(OSError):
                    (path / EXCLUSIONS).unlink(missing_ok=True)
                    (path / LOCK).unlink()
                    for folder in made:
                        folder.rmdir()


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A temporary folder in a `locked` store, deleted on exit or else by the next write."""
    folder = path / _new_name()
    try:
        with _failure_reported(path):
            folder.mkdir()
        yield folder
    finally:
        _remove_unused(path, folder)


def write_store(
    path: Path, models: Iterable[Fitted], sources: Sequence[str], settings: Settings
) -> None:
    """Write the models and publish them as the store, which must be `locked`."""
    with step("Saving"), scratch_folder(path) as work:
        tables = write_tables(path, work / "tables", models)
        publish(path, work / "tables", tables, sources, settings)


def write_tables(store: Path, folder: Path, models: Iterable[Fitted]) -> dict[str, Any]:
    """Make a folder with the models' tables as Parquet, and return what the manifest says of it.

    A model may be fitted only as it is asked for, and its faults are not those of the disk.
    """
    with _failure_reported(store):
        folder.mkdir()
    versions, values, checksums = {}, {}, {}
    with thread_pool() as pool:  # most of a table is one column, which one thread writes
        for model in models:
            saved = model.save()
            versions[model.NAME], values[model.NAME] = model.VERSION, dict(saved.values)
            for name, rows in saved.tables.items():
                path = folder / f"{model.NAME}.{name}.parquet"
                if path.name == POSTS:
                    texts, rows = rows.select("origin", "id", "text"), rows.drop("text")
                    checksums[POST_TEXTS] = pool.submit(_write, texts, folder / POST_TEXTS)
                checksums[path.name] = pool.submit(_write, rows, path)
    with _failure_reported(store):
        files = {name: checksums[name].result() for name in sorted(checksums)}
    return {"versions": versions, "parts": values, "files": files}


def publish(
    path: Path, written: Path, tables: Mapping[str, Any], sources: Sequence[str], settings: Settings
) -> None:
    """Move tables in from the `scratch_folder`. One rename of the manifest makes them the store."""
    folder = path / _new_name()
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "folder": folder.name,
        "sources": sources,
        "settings": {name: value for name, value in vars(settings).items() if name != "erased"},
        **settings.erased.as_document(),
        **tables,
    }
    with _failure_reported(path):
        (written / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
        (written / EXCLUSIONS).write_text(json.dumps(settings.erased.as_document()) + "\n")
        _flush(written / MANIFEST, written / EXCLUSIONS, written)
        (written / EXCLUSIONS).replace(path / EXCLUSIONS)  # first, since extra marks do no harm
        written.rename(folder)
        _flush(path)
        (folder / MANIFEST).replace(path / MANIFEST)
        _flush(path)


def _new_name() -> str:
    return f"tables-{secrets.token_hex(8)}"


def _write(rows: pl.LazyFrame, path: Path) -> str:
    """Write the file, flush it to the disk, and return its checksum."""
    row_group = TEXT_GROUP if path.name == POST_TEXTS else ROW_GROUP
    rows.sink_parquet(path, compression="lz4", row_group_size=row_group)
    _flush(path)
    with path.open("rb") as file:
        return checksum(file)


def _remove_unused(path: Path, newest: Path) -> None:
    try:
        current = read_manifest(path)["folder"]
    except StoreError:
        shutil.rmtree(newest, ignore_errors=True)
        return
    for folder in path.iterdir():
        if GENERATION.fullmatch(folder.name) and folder.name != current:
            shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what a reader has open


def _flush(*paths: Path) -> None:
    for path in paths:
        with suppress(PermissionError):  # Windows cannot open a folder
            descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def _failure_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.ComputeError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise StoreError(f"Cannot write {path}: {cause}. Any store there is unchanged.") from None
