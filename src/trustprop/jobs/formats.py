"""Results as JSON, as CSV that is safe to open, and as numbers in a table."""

import json
from datetime import date
from typing import Any

import polars as pl

_NUMBER = r"^[+-]?\d+(\.\d+)?$"
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_CONTROL = {
    chr(code): ascii(chr(code))[1:-1]
    for code in (*range(32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
    if chr(code) not in "\t\n"
}


def spelt(number: float, decimals: int, thousands: str = "") -> str:
    """A number for a table. One that would round to zero gets an exponent, and zero is 0."""
    if not number:
        return "0"
    text = f"{number:{thousands}.{decimals}f}"
    return text if text.strip("-0.") else f"{number:.0e}"


def to_json(frame: pl.DataFrame | dict[str, Any] | str) -> str:
    """A frame as a list of row objects, at full precision."""
    rows = frame.to_dicts() if isinstance(frame, pl.DataFrame) else frame
    return json.dumps(rows, default=date.isoformat, allow_nan=False)


def to_csv(frame: pl.DataFrame) -> str:
    """CSV at full precision.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, and characters that
    would steer a terminal are spelt out.
    """

    def escaped(text: pl.Expr) -> pl.Expr:
        is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
        return pl.when(is_formula).then("'" + text).otherwise(text).str.replace_many(_CONTROL)

    texts = [name for name, kind in frame.schema.items() if kind == pl.String]
    return frame.with_columns(escaped(pl.col(name)).alias(name) for name in texts).write_csv()
