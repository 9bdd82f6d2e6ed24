"""Finding where a table starts, and what its columns are, from its first rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from trustprop.base.errors import InputError, quoted
from trustprop.sources.tables.layouts import LAYOUTS
from trustprop.sources.tables.table import Hints

Row = Sequence[str | None]

SAMPLE = 200
"""Rows within which a table must start."""

COMMENT = r"^(?:[#%](?:[\s#%]|$)|```\w*$)"

_MOST_ROWS_ABOVE = 5  # full rows above a header; an export's title block has no more
_CELLS_QUOTED = 8  # in an error; enough to recognise the row
_NUMBER = re.compile(r"[+−-]?[\d.,]*\d(?:e[+-]?\d+)?%?", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """The table's kind, the index of its first row of data, and each column's position."""

    kind: str
    first: int
    positions: dict[str, int]
    headings: Row
    is_written: bool = True


def width(row: Row) -> int:
    """Cells up to the last one that is filled."""
    return max((position + 1 for position, cell in enumerate(row) if cell), default=0)


def written_header(rows: Sequence[Row], kinds: Sequence[str]) -> Header | None:
    """The row that names the most of our columns. A title above it names fewer."""
    best = None
    for index, row in enumerate(rows[:SAMPLE]):
        if not any(map(str.isalpha, "".join(cell or "" for cell in row))):
            continue
        for kind in kinds:
            positions = LAYOUTS[kind].match(row)
            if positions and (best is None or len(positions) > len(best.positions)):
                best = Header(kind, index + 1, positions, row)
    if best is None:
        return None
    if re.match(COMMENT, best.headings[0] or ""):
        # A comment is a header only if it lines up with the data.
        below = [row for row in rows[best.first :] if width(row)]
        if below and width(below[-1]) != width(best.headings):
            return None
    above = sum(
        width(row) >= width(best.headings) for row in rows[: best.first - 1] if not _is_comment(row)
    )
    # A match below other data is no header, but a person who happens to be called "user" or "i".
    is_one_column = len(best.positions) == 1 and width(best.headings) == 1
    if above > _MOST_ROWS_ABOVE or (above and is_one_column):
        return None
    return best


def regularity(rows: Sequence[Row]) -> tuple[float, int]:
    """The share of rows that have the commonest width, and that width."""
    widths = [width(row) for row in rows if width(row) and not _is_comment(row)]
    if not widths:
        return 0.0, 0
    common = max(sorted(set(widths), reverse=True), key=widths.count)
    return widths.count(common) / len(widths), common


def assumed_header(name: str, rows: Sequence[Row], kinds: Sequence[str], hints: Hints) -> Header:
    """The header of a table that has none that we know: from `columns=`, or the usual order."""
    _, common = regularity(rows)
    data = [
        index
        for index, row in enumerate(rows)
        if width(row) >= min(common, 2) and width(row) and not _is_comment(row)
    ]
    unknown_header = bool(data) and _is_heading(rows[data[0]], [rows[n] for n in data[1:]], hints)
    names: Row | None = hints.columns
    if not names or any("=" in column for column in hints.columns):
        names = next((LAYOUTS[kind].bare for kind in kinds if LAYOUTS[kind].bare), ())
        names = names[:common] if common <= len(names) and not unknown_header else None
    for kind in kinds:
        if data and names and (positions := LAYOUTS[kind].match(names)):
            return Header(kind, data[0] + unknown_header, positions, names, is_written=False)
    if not data:
        if names is not None and kinds == ["names"]:
            return Header("names", len(rows), {"person": 0}, ["person"], is_written=False)
        raise InputError(f"{name} has no rows.")
    found = ", ".join(quoted(cell) for cell in rows[data[0]][:_CELLS_QUOTED] if cell)
    lacking = min((LAYOUTS[kind].lacking(rows[data[0]]) for kind in kinds[:2]), key=len)
    raise InputError(
        f"{name}: cannot tell from {found} which column is the {' or the '.join(lacking)}."
        f" Rename them, or give `columns={','.join(f'{column}=HEADING' for column in lacking)}`."
    )


def _is_comment(row: Row) -> bool:
    first = (row[0] if row else None) or ""
    return bool(re.match(COMMENT, first)) or (first[:1] in ("#", "%") and width(row) == 1)


def _is_heading(row: Row, below: Sequence[Row], hints: Hints) -> bool:
    """Whether `row` has words where all the rows below it have numbers, and no number itself."""
    known = {level.lower() for level in [*hints.levels, hints.unknown or ""]}

    def is_value(cell: str | None) -> bool:
        return bool(cell and (_NUMBER.fullmatch(cell) or cell.lower() in known))

    if not below or any(re.search(r"\d", cell or "") or is_value(cell) for cell in row[2:]):
        return False
    return not any(map(is_value, row)) and any(
        cell and all(position < len(other) and is_value(other[position]) for other in below)
        for position, cell in enumerate(row)
    )
