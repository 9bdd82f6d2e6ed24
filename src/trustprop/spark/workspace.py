"""The folder, seen by every machine, in which tasks leave their results for the next step."""

import pickle
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import DTypeLike

from trustprop.base.fitted import Fitted

_UNFINISHED = ".unfinished"


@dataclass(frozen=True)
class Workspace:
    """A shared folder with a subfolder for each name, holding one file for each shard."""

    folder: Path

    def write(self, name: str, shard: int | str, rows: pl.DataFrame) -> None:
        """Write Parquet, with words as text, since categorical codes differ between processes."""
        plain = rows.with_columns(pl.col(pl.List(pl.Categorical)).cast(pl.List(pl.String)))
        with self.writing(name, shard) as path:
            plain.write_parquet(path, compression="lz4")

    def read(self, name: str, shard: int | str = 0) -> pl.DataFrame:
        return self.scan(name, [shard]).collect()

    def scan(self, name: str, shards: Iterable[int | str] = (0,)) -> pl.LazyFrame:
        paths = [self.path(name, shard) for shard in shards]
        return pl.scan_parquet(paths, glob=False, hive_partitioning=False)

    def keep(self, name: str, shard: int | str, value: Any) -> None:
        with self.writing(name, shard) as path, path.open("wb") as file:
            pickle.dump(value, file, protocol=5)

    def fetch(self, name: str, shard: int | str = 0) -> Any:
        with self.path(name, shard).open("rb") as file:
            return pickle.load(file)

    def keep_model(self, model: Fitted) -> None:
        """Save a fitted model, to be written to the store at the end of the build."""
        self.keep("fitted", model.NAME, model)

    def kept_models(self) -> list[Fitted]:
        names = sorted(path.name for path in (self.folder / "fitted").iterdir())
        return [self.fetch("fitted", name) for name in names if not name.endswith(_UNFINISHED)]

    def keep_array(self, name: str, shard: int | str, values: np.ndarray) -> None:
        with self.writing(name, shard) as path, path.open("wb") as file:
            np.save(file, values)

    def join_arrays(
        self, name: str, shard: int | str, pieces: Iterable[np.ndarray], kind: DTypeLike
    ) -> None:
        """Keep the pieces as one array, with only one of them in memory at a time."""
        header: dict[str, Any] = {"descr": np.dtype(kind).str, "fortran_order": False}
        with self.writing(name, shard) as path, path.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header | {"shape": (length := 0,)})
            for piece in pieces:
                piece.astype(kind, copy=False).tofile(file)
                length += len(piece)
            file.seek(0)  # NumPy pads a header so that its length can grow in place
            np.lib.format.write_array_header_1_0(file, header | {"shape": (length,)})

    def mapped(self, name: str, shard: int | str = 0) -> np.ndarray:
        """An array that stays on disk, and whose pages all tasks on a machine share."""
        return np.asarray(np.load(self.path(name, shard), mmap_mode="r"))

    def discard(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def path(self, name: str, shard: int | str) -> Path:
        return self.folder / name / str(shard)

    @contextmanager
    def writing(self, name: str, shard: int | str) -> Iterator[Path]:
        """A temporary path, renamed once written, so that a retried task leaves no partial file."""
        unfinished = self.path(name, f"{shard}-{secrets.token_hex(8)}{_UNFINISHED}")
        unfinished.parent.mkdir(exist_ok=True)
        yield unfinished
        unfinished.replace(self.path(name, shard))
