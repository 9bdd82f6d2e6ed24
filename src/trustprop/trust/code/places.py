"""Where changes lie: in which files and folders, and under which names."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from trustprop.index.thread_index import unit_rows
from trustprop.model.paths import folder_of, within_folders

FILE, FOLDER, TREE = "file", "folder", "tree"  # a file, its own folder, or any folder above it
NAMES = "names"  # the words of its path, by which src/lexer.c is like tests/test_lexer.py


class Places(NamedTuple):
    """The places of one `kind` that some threads touch.

    known: each `place`, with its `column` and its `idf`.
    threads: threads × places. For NAMES a row has length 1, and otherwise the change's weights.
    """

    kind: str
    known: pl.DataFrame
    threads: sparse.csr_array

    @classmethod
    def of(cls, kind: str, cells: pl.DataFrame, threads: int) -> "Places":
        """`cells` are the `row` of a thread, a `path` that it touches, and its `weight` there."""
        own = _in_places(cells, kind).group_by("row", "place").agg(pl.max("weight"))
        known = own.group_by("place").agg(idf=(1 + threads / pl.len()).log()).sort("place")
        own = own.join(known := known.with_row_index("column"), "place")
        matrix = _matrix(own, "idf" if kind == NAMES else "weight", (threads, known.height))
        return cls(kind, known, unit_rows(matrix) if kind == NAMES else matrix)

    def asked(self, paths: pl.Series) -> sparse.csr_array:
        """Lists of paths × places. For NAMES a row has length 1. Otherwise it sums to the part of
        its places that are known, and in a TREE a deeper folder weighs more."""
        cells = paths.to_frame("path").with_row_index("row").explode("path").drop_nulls()
        cells = _in_places(cells, self.kind).select("row", "place").unique()
        weight = 1.0 + pl.col("place").str.count_matches("/") * (self.kind == TREE)
        cells = cells.with_columns(part=weight / weight.sum().over("row")).join(self.known, "place")
        shape = (len(paths), self.known.height)
        if self.kind == NAMES:
            return unit_rows(_matrix(cells, "idf", shape))
        return _matrix(cells, "part", shape)


def _matrix(cells: pl.DataFrame, values: str, shape: tuple[int, int]) -> sparse.csr_array:
    where = (cells["row"].to_numpy(), cells["column"].to_numpy())
    matrix = sparse.csr_array((cells[values].to_numpy().astype(np.float32), where), shape)
    return matrix.sorted_indices()


def _in_places(cells: pl.DataFrame, kind: str) -> pl.DataFrame:
    """The cells, each with the `place` or places in which its `path` lies."""
    paths, path = cells.select(pl.col("path").unique()), pl.col("path")
    if kind == TREE:
        places = within_folders(paths).filter(pl.col("depth") > 0).select("path", place="folder")
    elif kind == NAMES:
        places = paths.with_columns(place=path.str.to_lowercase().str.extract_all(r"[^\W_]+"))
        places = places.explode("place").drop_nulls()
    else:
        places = paths.with_columns(place=folder_of(path) if kind == FOLDER else path)
    return cells.join(places, "path")
