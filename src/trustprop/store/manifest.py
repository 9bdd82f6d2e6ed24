"""The one file that says which tables make up a store."""

import hashlib
import json
import re
from io import BufferedReader
from pathlib import Path
from typing import Any

from trustprop.base.errors import StoreError

FORMAT = "trustprop-store"
VERSION = 3
MANIFEST = "trustprop.json"
LOCK = ".trustprop.lock"
# The posts' text has a file of its own, so that a query need not read it or check its checksum.
POSTS, POST_TEXTS = "records.posts.parquet", "records.texts.parquet"
GENERATION = re.compile(r"tables-[0-9a-f]{16}")


def is_store(path: Path) -> bool:
    """Whether the folder has our manifest or lock. A broken first build leaves only the lock."""
    return (path / MANIFEST).is_file() or (path / LOCK).is_file()


def read_manifest(store: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((store / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise ValueError("another program's manifest")
        if manifest["version"] > VERSION:
            raise NewerStoreError(
                f"{store} is in store format {manifest['version']}, and this trustprop reads up"
                f" to {VERSION}. Upgrade trustprop."
            )
        if not GENERATION.fullmatch(manifest["folder"]):
            raise ValueError("its tables are not inside it")
    except FileNotFoundError:
        raise StoreError(f"{store} holds no finished store. Run `build` again.") from None
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged(store, f"{MANIFEST}: {error}") from None
    return manifest


def checksum(file: BufferedReader) -> str:
    """The SHA-256 of an open file, which is left at its start."""
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    file.seek(0)
    return digest


class NewerStoreError(StoreError):
    """A store that a later release wrote."""


def damaged(store: Path, cause: str) -> StoreError:
    return StoreError(f"The store {store} is damaged ({cause}). Build it again from its sources.")
