"""Formats whose cells have types, turned into the text that a person would have typed."""

import io
import json
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.base.errors import InputError
from trustprop.sources.files import limits
from trustprop.sources.tables.table import LINE

_BYTES_A_CELL = 4  # a low estimate of a cell's unpacked size, for the limit on expansion
_NOT_BLANK = re.compile(r"\S")


def parquet(
    name: str, data: bytes | Path, start: int = 0, count: int | None = None
) -> pl.DataFrame:
    try:
        rows = pl.scan_parquet(data, glob=False)
        cells = rows.select(pl.len()).collect().item() * len(rows.collect_schema())
        size = data.stat().st_size if isinstance(data, Path) else len(data)
        limits.check_expansion(name, size, _BYTES_A_CELL * cells)
        return rows.slice(start, count).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file: {error}") from None


def sheets(name: str, data: bytes) -> dict[str, pl.DataFrame]:
    """The non-empty sheets by title, each as a frame of LINE and `cells`."""
    import fastexcel

    try:
        if data.startswith(b"PK"):
            _check_workbook(name, data)
        book = fastexcel.read_excel(data)
        frames = {
            title: book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for title in book.sheet_names
        }
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{name} is a damaged workbook: {error}") from None
    cells = pl.concat_list(pl.all().str.strip_chars())
    return {
        title: frame.select(cells=cells).with_row_index(LINE, 1)
        for title, frame in frames.items()
        if frame.height and frame.width
    }


def _check_workbook(name: str, data: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_expansion(name, len(data), sum(member.file_size for member in archive.infolist()))
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            sheet = archive.read(member)
            letters = {found[1] for found in re.finditer(rb'<c r="([A-Z]+)\d+"[^>/]*>', sheet)}
            # As digits in base 36, column letters overestimate a little, which is close enough.
            columns = max(
                (int(each, 36) - int(b"9" * len(each), 36) for each in letters), default=0
            )
            rows = max(map(int, re.findall(rb'<row r="(\d{1,9})"[^>/]*>', sheet)), default=0)
            if rows * columns > limits.SHEET_CELLS:
                raise InputError(
                    f"{name} has a sheet of over {limits.SHEET_CELLS:,} cells. Save it as CSV."
                )


def json_documents(name: str, text: str) -> list[Any]:
    """Parse concatenated JSON values, such as JSON Lines or saved pages. A top-level list gives
    its items. Numbers with a fraction stay as text."""
    decoder, end = json.JSONDecoder(parse_float=str), 0
    documents: list[Any] = []
    while value := _NOT_BLANK.search(text, end):
        try:
            document, end = decoder.raw_decode(text, value.start())
        except json.JSONDecodeError as error:
            raise InputError(f"{name}, line {error.lineno}: bad JSON: {error.msg}.") from None
        except (RecursionError, ValueError):
            line = text.count("\n", 0, value.start()) + 1
            raise InputError(
                f"{name}, line {line}: the JSON is damaged or nested too deeply."
            ) from None
        documents += document if isinstance(document, list) else [document]
    return documents


def json_rows(name: str, text: str) -> pl.DataFrame:
    objects = _as_objects(json_documents(name, text))
    keys: dict[str, None] = {}
    for number, row in enumerate(objects, 1):
        if not isinstance(row, dict):
            raise InputError(f"{name}, row {number}: expected a JSON object.")
        keys.update(dict.fromkeys(row))
        if len(keys) > limits.COLUMNS:
            raise InputError(f"{name} has more than {limits.COLUMNS:,} columns.")
    return pl.DataFrame(
        pl.Series(whole(key), [_cell_text(row.get(key)) for row in objects], pl.String)
        for key in keys
    )


def _as_objects(documents: list[Any]) -> list[Any]:
    """Rows as objects, if the JSON lists its columns once, as Data Explorer and pandas can."""
    match documents:
        case [{"columns": [*columns], "rows": [*rows]}] | [
            {"columns": [*columns], "data": [*rows]}
        ] if all(isinstance(row, list) and len(row) == len(columns) for row in rows):
            return [dict(zip(map(str, columns), row, strict=True)) for row in rows]
    return documents


def whole(text: str) -> str:
    """The text with lone surrogates replaced, since JSON can hold them but UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    library = type(frame).__module__.partition(".")[0]
    if library == "pyspark":
        raise InputError("A Spark DataFrame can only be a source of `build`. Try its toPandas().")
    if library != "pandas" or not hasattr(frame, "columns"):
        raise InputError(
            f"Expected a path or a pandas or Polars frame, not {type(frame).__name__}."
        )
    # Cell by cell, since pandas columns may mix types, and Polars would need PyArrow.
    cells = frame.astype(object).where(frame.notna(), None)
    return pl.DataFrame(
        [
            pl.Series(str(name), [_cell_text(cell) for cell in values], pl.String)
            for name, values in cells.items()
        ]
    )


def as_text(name: str, column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List):
        return column.cast(pl.List(pl.String)).list.join("|")
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise InputError(
            f"{name}: the column {column.name!r} holds {column.dtype}, not plain values."
        )
    if column.dtype.is_float():
        # pandas saves whole-number ids with gaps as floats.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def _cell_text(cell: Any) -> str | None:
    if cell is None:
        return None
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    if isinstance(cell, list | tuple | set) or getattr(cell, "shape", None):
        return whole("|".join(map(str, cell)))
    return whole(str(cell))
