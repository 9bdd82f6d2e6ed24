"""Finding where a table starts, and what its columns are, from its first rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from trustprop.base.errors import InputError, quoted
from trustprop.sources.tables.layouts import LAYOUTS, simplified
from trustprop.sources.tables.table import Hints
from trustprop.sources.tables.values import ADDRESS

Row = Sequence[str | None]

SAMPLE = 200
"""A table must start within this many rows."""

COMMENT = r"^(?:[#%](?:[\s#%]|$)|```\w*$)"

PERSON_HEADING = re.compile(
    r"(user|person|member|friend|contact|node|vertex|actor|who|whom|ego|alter|sender|recipient"
    r"|rater|ratee|from|to|source|target|follower|followed|following)?(id|name)?[12ab]?"
    r"(?<=\w\w)"
)
"""Simplified headings that no person would have as a name."""

_MOST_ROWS_ABOVE = 5  # full-width rows above a header; no export's title block has more
_CELLS_QUOTED = 8  # in an error; enough to recognise the row
_NUMBER = re.compile(r"[+−-]?[\d.,]*\d(?:e[+-]?\d+)?%?", re.IGNORECASE)


class UnknownColumnsError(InputError):
    """A table fits no layout. `rows` are its first rows."""

    def __init__(self, message: str, rows: Sequence[Row] = ()) -> None:
        super().__init__(message)
        self.rows = rows


@dataclass(frozen=True)
class Header:
    """The table's kind, the index of its first row of data, and each column's position."""

    kind: str
    first: int
    positions: dict[str, int]
    headings: Row
    is_written: bool = True


def width(row: Row) -> int:
    """The number of cells up to the last non-empty one."""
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
    # A match below other data is not a header: someone may be called "user" or "i".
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


def data_rows(rows: Sequence[Row]) -> list[int]:
    """The indexes of the rows that are not titles or comments."""
    least = max(min(regularity(rows)[1], 2), 1)
    return [index for index, row in enumerate(rows) if width(row) >= least and not _is_comment(row)]


def assumed_header(name: str, rows: Sequence[Row], kinds: Sequence[str], hints: Hints) -> Header:
    """The header to assume for a table with no known one: `columns=`, or the usual order."""
    _, common = regularity(rows)
    indexes = data_rows(rows)
    data = [rows[index] for index in indexes]
    unknown_header = bool(data) and is_heading(data[0], data[1:], hints)
    names: Row | None = hints.columns
    if not names or any("=" in column for column in hints.columns):
        if "ratings" in kinds and is_member_list(data):
            raise UnknownColumnsError(
                f"{name} seems to be a list of members, not of posts or ratings. Leave it out.",
                rows,
            )
        names = next((LAYOUTS[kind].bare for kind in kinds if LAYOUTS[kind].bare), ())
        names = names[:common] if common <= len(names) and not unknown_header else None
    for kind in kinds:
        if data and names and (positions := LAYOUTS[kind].match(names)):
            return Header(kind, indexes[0] + unknown_header, positions, names, is_written=False)
    if not data:
        if names is not None and kinds == ["names"]:
            return Header("names", len(rows), {"person": 0}, ["person"], is_written=False)
        raise UnknownColumnsError(f"{name} has no rows.")
    raise unknown_columns(name, data, kinds, hints)


def unknown_columns(
    name: str, rows: Sequence[Row], kinds: Sequence[str], hints: Hints
) -> UnknownColumnsError:
    """The error for a table with unknown headings. It suggests a `columns=` where it can."""
    first, kind = rows[0], kinds[0]
    found = ", ".join(quoted(cell) for cell in first[:_CELLS_QUOTED] if cell)
    if "ratings" in kinds:
        is_posts = _has_post_headings(first)
        kind = "posts" if is_posts else "ratings"
        if is_posts and "thread" in LAYOUTS["threads"].positions(first):
            kind = "threads"
    layout = LAYOUTS[kind]
    lacking = layout.lacking(first) or list(layout.required)
    if width(first) < len(layout.required) and kind != "posts":
        advice = f"It needs the columns {', '.join(layout.required)}."
    elif any(is_value(cell, hints) for cell in first):
        advice = f"Add a first row of headings, among them {', '.join(layout.required)}."
        if kind == "ratings":
            order = ",".join(layout.bare[: 2 + any(is_value(cell, hints) for cell in first[2:3])])
            advice = f"Name its first columns in order, as in `columns={order}`."
    else:
        pairs = _likely_pairs(kind, first) or dict.fromkeys(lacking, "HEADING")
        advice = f"Rename them, or give {columns_with(hints, pairs)}."
        if "parent" in lacking:
            advice += " If every row is a question, add an empty column headed parent."
        elif kind == "ratings":
            advice += " Posts need the columns id, parent and author."
    return UnknownColumnsError(
        f"{name}: cannot tell from {found} which column is the {' or the '.join(lacking)}."
        f" {advice}",
        rows,
    )


def _likely_pairs(kind: str, headings: Row) -> dict[str, str]:
    """For ratings, pair the columns that are missing with the unknown headings, in order."""
    if kind != "ratings":
        return {}
    layout = LAYOUTS[kind]
    known = layout.positions(headings)
    others = [cell for at, cell in enumerate(headings) if cell and at not in known.values()]
    wanted = [column for column in (*layout.required, "rating") if column not in known]
    return dict(zip(wanted, others, strict=False))


def columns_with(hints: Hints, pairs: Mapping[str, str]) -> str:
    """The `columns=` that adds these pairs to the user's own, fit to be pasted into a shell."""
    given = dict(column.split("=", 1) for column in hints.columns if "=" in column)
    spelt = {ours: re.sub(r"\W+", "_", theirs) for ours, theirs in {**given, **pairs}.items()}
    return f"`columns={','.join(f'{ours}={theirs}' for ours, theirs in spelt.items())}`"


def is_member_list(rows: Sequence[Row]) -> bool:
    """Whether most rows have exactly one e-mail address. Ratings between addresses have two."""
    if not rows or {"parent", "body"} & set(LAYOUTS["posts"].positions(rows[0])):
        return False
    counts = [sum(bool(re.search(ADDRESS, cell or "")) for cell in row) for row in rows]
    return 2 * counts.count(1) >= len(rows)


def _has_post_headings(row: Row) -> bool:
    found = {*LAYOUTS["posts"].positions(row), *LAYOUTS["threads"].positions(row)}
    return {"id", "author"} <= found or bool({"parent", "body", "title", "thread"} & found)


def _is_comment(row: Row) -> bool:
    first = (row[0] if row else None) or ""
    return bool(re.match(COMMENT, first)) or (first[:1] in ("#", "%") and width(row) == 1)


def is_value(cell: str | None, hints: Hints) -> bool:
    """Whether the cell is a number or a named rating."""
    known = (level.lower() for level in [*hints.levels, hints.unknown or ""])
    return bool(cell and (_NUMBER.fullmatch(cell) or cell.lower() in known))


def is_heading(row: Row, below: Sequence[Row], hints: Hints) -> bool:
    """Whether `row` is a header: it has the headings of ratings, or it has no numbers and either
    starts with two words for people or has a word above a column of numbers."""
    if LAYOUTS["ratings"].match(row):
        return True
    if any(re.search(r"\d", cell or "") for cell in row[2:]):
        return False
    if any(is_value(cell, hints) for cell in row):
        return False
    # Only words without a digit count, since "user1" may well be someone's id.
    ends = [simplified(cell or "") for cell in row[:2]]
    if len(ends) == 2 and all(end.isalpha() and PERSON_HEADING.fullmatch(end) for end in ends):
        return True
    return bool(below) and any(
        cell and all(position < len(other) and is_value(other[position], hints) for other in below)
        for position, cell in enumerate(row)
    )
