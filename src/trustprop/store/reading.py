"""Opening a store."""

import threading
import weakref
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import polars as pl

from trustprop.base.errors import StoreError
from trustprop.store.manifest import checksum, damaged, read_manifest

Part = TypeVar("Part")

_ATTEMPTS = 20


class Store:
    """A store as it was when opened.

    Every table's file is opened at once, so a writer that replaces the store takes nothing away.
    A table is checked and read only when it is used.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._reading = threading.Lock()
        self._checked: dict[str, pl.LazyFrame] = {}
        open_files = ExitStack()
        weakref.finalize(self, open_files.close)
        for _ in range(_ATTEMPTS):
            self.manifest = read_manifest(path)
            folder = path / self.manifest["folder"]
            try:
                self._files = {
                    name: open_files.enter_context((folder / Path(name).name).open("rb"))
                    for name in self.manifest["files"]
                }
                return
            except FileNotFoundError as error:
                if read_manifest(path)["folder"] == folder.name:
                    raise damaged(path, f"{Path(error.filename).name} is missing") from None
            except (OSError, KeyError, TypeError) as error:
                raise damaged(path, repr(error)) from None
        raise damaged(path, "it keeps changing")

    def is_replaced(self) -> bool:
        try:
            return read_manifest(self.path)["folder"] != self.manifest["folder"]
        except StoreError:
            return False

    def part(self, name: str, kind: type[Part], **given: Any) -> Part:
        """The dataclass that was saved under `name`. `given` supplies fields that were not.

        It is a subclass whose tables are properties, so that a query loads only what it needs.
        """
        hints = get_type_hints(kind)
        tables = {
            field: self._on_first_use(f"{name}.{field}.parquet", hint is pl.DataFrame)
            for field, hint in hints.items()
            if hint in (pl.LazyFrame, pl.DataFrame)
        }
        part: Any = object.__new__(type(kind.__name__, (kind,), tables))
        try:
            plain = self.manifest["parts"][name] | given
            vars(part).update({field: plain[field] for field in hints.keys() - tables.keys()})
        except (KeyError, TypeError) as error:
            raise damaged(self.path, f"{name} lacks {error}") from None
        return part

    def scan(self, name: str) -> pl.LazyFrame:
        with self._reading:
            if name not in self._checked:
                file = self._files.get(name)
                if file is None or checksum(file) != self.manifest["files"][name]:
                    raise damaged(self.path, f"{name} is not as it was written")
                self._checked[name] = pl.scan_parquet(file)  # Polars keeps a handle of its own
            return self._checked[name]

    def _on_first_use(self, name: str, is_eager: bool) -> cached_property[Any]:
        def read(part: object) -> pl.LazyFrame | pl.DataFrame:
            return self.scan(name).collect() if is_eager else self.scan(name)

        return cached_property(read)
