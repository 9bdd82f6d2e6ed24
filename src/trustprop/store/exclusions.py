"""The marks of erased people. They are kept twice, so that damage does not bring anyone back."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from trustprop.base.errors import StoreError
from trustprop.model.marks import Erased
from trustprop.store.manifest import GENERATION, MANIFEST

EXCLUSIONS = "excluded.json"


def recorded_exclusions(path: Path) -> Erased:
    """The marks of people erased from the store at `path`, even if damaged. Empty if no store."""
    for name, read in (
        (MANIFEST, _in_manifest),
        (EXCLUSIONS, lambda _, text: Erased.of_document(text)),
    ):
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError, StoreError):
            return read(path, json.loads((path / name).read_bytes()))
    names = [each.name for each in path.iterdir()] if path.is_dir() else []
    if any(name in (MANIFEST, EXCLUSIONS) or _holds_tables(path / name) for name in names):
        raise StoreError(
            f"The store {path} is too damaged to tell whom it excluded, and building it again"
            " would bring them back. Build in a new folder, and give `exclude=` for each of them."
        )
    return Erased()


def _in_manifest(path: Path, manifest: Mapping[str, Any]) -> Erased:
    if manifest["version"] > 1:
        return Erased.of_document(manifest)
    from trustprop.store import format1

    return format1.exclusions(path, manifest)


def _holds_tables(folder: Path) -> bool:
    """Whether this held a finished store. An interrupted first build has no tables here."""
    return bool(GENERATION.fullmatch(folder.name)) and any(folder.glob("records.*.parquet"))
