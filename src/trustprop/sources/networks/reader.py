"""Edge lists that describe themselves: KONECT's, SNAP's, NetworkX's and Matrix Market files."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.progress import step
from trustprop.model.acts import as_acts
from trustprop.model.records import Dropped
from trustprop.sources.files import limits
from trustprop.sources.files.decoding import decode
from trustprop.sources.files.opening import File
from trustprop.sources.reader import Reader
from trustprop.sources.tables import values
from trustprop.sources.tables.header import Header
from trustprop.sources.tables.parsing import dialect_of, table_from_frame, table_from_text
from trustprop.sources.tables.ratings import both_ways, ratings_of
from trustprop.sources.tables.table import LINE, Hints, Table

_COMMENTS = r"(?:[ \t]*(?:[#%].*)?\n)*"
_KONECT = r"(?m)^%\s*(sym|asym|bip)\b[ \t]*(\w*)"
# A declaration at a comment's start, as in "# Undirected graph: ..." or "# type: bipartite".
_IN_WORDS = (
    r"(?m)^[#%]+ *(?:(?:this is )?an? |\w+: *)?((?:(?:undirected|bipartite)\b[ ,]*)+)"
    r"(?![a-z]* *[:=] *(?:false|no|0)\b)(?<![ ,])"
)

# NetworkX ends each line with a dict: `ada bo {'weight': 3}`.
_FIRST_EDGE = r"""([^{\[\n]+)([ \t,;|])\{(?:\}|['"].*\})[ \t]*(?:\n|$)"""
_EDGE = r"^(?<ends>[^{]*)(?<attributes>\{.*\})$"
_KEY = r"""[{,]\s*['"]([\w -]+)['"]:"""
# Read as text, since NumPy's and pandas' values are written as calls: np.float64(0.5).
_VALUE = r"""\s*(?:[\w.]+\()?(?:'([^']*)'|"([^"]*)"|([^,})]*))"""

_BANNER = r"(?i)\s*%+ ?MatrixMarket\b"
_MATRIX_HEADER = re.compile(
    rf"{_BANNER}\s+matrix\s+(?P<layout>coordinate|array)\s+(?P<field>real|double|integer|pattern)"
    rf"\s+(?P<symmetry>general|symmetric|skew-symmetric)[ \t]*\n(?P<comments>{_COMMENTS})"
    r"[ \t]*(?P<rows>\d{1,12})[ \t]+(?P<columns>\d{1,12})(?:[ \t]+(?P<entries>\d{1,12}))?[ \t]*$",
    re.MULTILINE,
)

# Formats that we do not read, whose lines could pass for those of an edge list.
_OTHER_FORMATS = {
    "Pajek": r"(?i)(%.*\n)*\*(vertices|network) ",
    "GML": r"((Creator|Version|#).*\n)*graph\s*\[",
    "DOT": r"(strict )?(di)?graph( [^\n{]*)?\s\{\s",
    "adjacency list": r"#.*\n# GMT ",
}


def other_format(text: str) -> str | None:
    return next((name for name, start in _OTHER_FORMATS.items() if re.match(start, text)), None)


def no_people(name: str, reason: str) -> InputError:
    return InputError(
        f"{name} is no network of people: {reason}, so it links two kinds of thing, such as users"
        " and items."
    )


class Networks(Reader):
    @staticmethod
    def recognises(file: File) -> bool:
        text = re.sub("\r\n?", "\n", file.start.decode("latin-1"))
        is_other = other_format(text) and not file.is_found
        return bool(re.match(_BANNER, text) or _declared(text) or _dict_separator(text) or is_other)

    def read(self, file: File) -> None:
        name, hints = file.name, self.hints
        with step(f"Reading {Path(name).name}"):
            text = decode(name, file.read(), hints.encoding)
            if kind := other_format(text):
                raise InputError(
                    f"{name} is a network in the {kind} format, which trustprop does not read."
                    " Save its edges as a table with the columns source, target and weight."
                )
            if re.match(_BANNER, text):
                self.into.add("acts", as_acts(_matrix_ratings(name, text, hints)))
                return
            declared = _declared(text)
            if "bipartite" in declared:
                raise no_people(name, "its header says that it is bipartite")
            if separator := _dict_separator(text):
                table = _dict_table(name, text, separator, hints)
            else:
                dialect = dialect_of(name, text, ["ratings"], hints)
                table = table_from_text(name, text, *dialect, hints)
            ratings, is_undirected = ratings_of(table), "undirected" in declared
            if "dynamic" in declared:
                ratings = _remaining_edges(table, ratings, is_undirected)
            self.into.dropped.update(table.dropped)
            self.into.add("acts", as_acts(both_ways(ratings, is_undirected)))


def _declared(text: str) -> set[str]:
    """Which of "undirected", "bipartite" and "dynamic" the comments above the edges declare."""
    above = re.match(_COMMENTS, text)
    comments = above[0].lower() if above else ""
    if konect := re.search(_KONECT, comments):
        words = [{"sym": "undirected", "bip": "bipartite"}.get(konect[1], ""), konect[2]]
    else:
        words = re.findall(r"\w+", " ".join(re.findall(_IN_WORDS, comments)))
    return {"undirected", "bipartite", "dynamic"}.intersection(words)


def _remaining_edges(table: Table, events: pl.DataFrame, is_undirected: bool) -> pl.DataFrame:
    """Replay a dynamic network's additions and removals, in order of time and then of lines."""
    table.refuse(
        events["rating"].abs().ne_missing(1),
        "rating",
        "a dynamic network adds an edge with +1 and removes it with -1, but this is {value}.",
    )
    ends = [pl.col("rater"), pl.col("ratee")]
    if is_undirected:
        ends = [pl.min_horizontal(ends).alias("one"), pl.max_horizontal(ends).alias("other")]
    events = events.sort("time", maintain_order=True)
    is_undone = (pl.col("rating") < 0).cum_sum(reverse=True).over(ends) > 0
    return table.dropped.keep(events, ~is_undone, "removed edge, or its removal")


def _dict_separator(text: str) -> str | None:
    """The separator, if the first line is two nodes and a dict."""
    first = re.match(_FIRST_EDGE, re.sub(f"^{_COMMENTS}", "", text, count=1))
    nodes = first[1].split(first[2]) if first else []
    return first[2] if first and sum(bool(re.search(r"\w", n)) for n in nodes) > 1 else None


def _dict_table(name: str, text: str, separator: str, hints: Hints) -> Table:
    """NetworkX's edge list as a table, with a column for each key of the dicts."""
    line, dropped = pl.col("line"), Dropped()
    rows = pl.Series("line", text.split("\n")).str.strip_chars().to_frame().with_row_index(LINE, 1)
    rows = rows.filter(line != "").filter((~line.str.starts_with("#")).cum_sum() > 0)
    rows = dropped.keep(rows, ~line.str.contains(r"^#(\s|$)"), "comment line")
    parts = rows["line"].str.extract_groups(_EDGE).struct.unnest()
    ends = parts["ends"].str.extract_all(f"[^{separator}]+")
    Table(name, "ratings", rows, {}, hints, dropped).refuse(
        ends.list.len().ne_missing(2),
        "line",
        "{value} is not two nodes and a dict. If names hold spaces, write the file with tabs"
        " between its fields.",
    )
    dicts = parts["attributes"]
    keys = dicts.str.extract_all(_KEY).explode().unique().str.extract(_KEY).drop_nulls()
    if keys.n_unique() > limits.COLUMNS:
        raise InputError(f"{name} has more than {limits.COLUMNS:,} columns.")
    columns = {"rater": ends.list.get(0), "ratee": ends.list.get(1)}
    for key in sorted(set(keys) - set(columns)):
        found = dicts.str.extract_groups(f"""[{{,]\\s*['"]{key}['"]:{_VALUE}""").struct.unnest()
        columns[key] = found.select(pl.coalesce(pl.all())).to_series()
    if "weight" in columns:  # to NetworkX, an edge with no weight has the weight 1
        columns["weight"] = columns["weight"].fill_null("1")
    table = table_from_frame(name, pl.DataFrame(columns), ["ratings"], hints, lines=rows[LINE])
    table.dropped.update(dropped)
    return table


def _matrix_ratings(name: str, text: str, hints: Hints) -> pl.DataFrame:
    """The ratings in a Matrix Market file, where row i rates column j."""
    header = _MATRIX_HEADER.match(text)
    if not header or (header["layout"].lower() == "coordinate") != bool(header["entries"]):
        raise InputError(
            f"{name} does not start as a Matrix Market file of real, integer or pattern entries"
            " does: with its banner, and then a line that gives its size."
        )
    size, symmetry = int(header["rows"]), header["symmetry"].lower()
    if size != int(header["columns"]):
        raise no_people(name, f"it has {size:,} rows but {int(header['columns']):,} columns")
    comments = header["comments"]
    if re.search(r"(?im)^%+ *kind:.*bipartite", comments) or "bipartite" in _declared(comments):
        raise no_people(name, "its header says that it is bipartite")
    names = ["rater", "ratee", "rating"][: 2 if header["field"].lower() == "pattern" else 3]
    names = names if header["entries"] else ["rating"]
    columns = Header("ratings", 0, {each: at for at, each in enumerate(names)}, names, False)
    line = header[0].count("\n") + 1
    table = table_from_text(
        name, text[header.end() :], columns, " ", replace(hints, columns=()), line
    )
    if header["entries"]:
        _check_count(table, int(header["entries"]))
        for end in ("rater", "ratee"):
            number = table.required(end).cast(pl.Int64, strict=False).fill_null(0)
            table.refuse(~number.is_between(1, size), end, f"{{value}} is not from 1 to {size}.")
    else:
        table = _from_array(table, size, symmetry)
    # The banner has said what the columns are, as `columns=` would.
    ratings = ratings_of(replace(table, hints=replace(hints, columns=tuple(names))))
    return both_ways(ratings, symmetry != "general", -1 if symmetry == "skew-symmetric" else 1)


def _from_array(table: Table, size: int, symmetry: str) -> Table:
    """Ratings from a dense, column-major matrix (lower triangle if symmetric), without zeros."""
    if symmetry == "general":
        _check_count(table, size * size)
        column, row = np.divmod(np.arange(size * size), size)
    else:
        skips_diagonal = int(symmetry == "skew-symmetric")
        side = size - skips_diagonal
        _check_count(table, side * (side + 1) // 2)
        column, row = np.triu_indices(size, skips_diagonal)
    ends = {"rater": pl.Series(row + 1), "ratee": pl.Series(column + 1)}
    rows = table.rows.with_columns(**{end: each.cast(pl.String) for end, each in ends.items()})
    return replace(table, rows=rows.filter(values.numbers(table, "rating") != 0))


def _check_count(table: Table, expected: int) -> None:
    if table.rows.height != expected:
        raise InputError(
            f"{table.name} has {table.rows.height:,} entries where its header gives {expected:,}."
            " It may have been cut short."
        )
