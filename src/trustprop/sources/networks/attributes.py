"""NetworkX's edge list, in which each line ends with a dict: `ada bo {'weight': 3}`."""

import re

import polars as pl

from trustprop.base.errors import InputError
from trustprop.model.records import Dropped
from trustprop.sources.files import limits
from trustprop.sources.networks.declared import COMMENTS
from trustprop.sources.tables.parsing import frame_header, table_from_columns
from trustprop.sources.tables.table import LINE, Hints, Table

_FIRST_EDGE = r"""([^{\[\n]+)([ \t,;|])\{(?:\}|['"].*\})[ \t]*(?:\n|$)"""
_EDGE = r"^(?<ends>[^{]*)(?<attributes>\{.*\})$"
_KEY = r"""[{,]\s*['"]([\w -]+)['"]:"""
# Read as text, since NumPy's and pandas' values are written as calls: np.float64(0.5).
_VALUE = r"""\s*(?:[\w.]+\()?(?:'([^']*)'|"([^"]*)"|([^,})]*))"""


def separator_of(text: str) -> str | None:
    """What parts the first line's two nodes and its dict, if it has those."""
    first = re.match(_FIRST_EDGE, re.sub(f"^{COMMENTS}", "", text, count=1))
    nodes = first[1].split(first[2]) if first else []
    return first[2] if first and sum(bool(re.search(r"\w", n)) for n in nodes) > 1 else None


def table_in(name: str, text: str, separator: str, hints: Hints) -> Table:
    """Each key of the dicts is a column."""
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
    header, positions = frame_header(name, list(columns), ["ratings"], hints)
    cells = list(columns.values())
    picked = rows.select(LINE, **{ours: cells[at] for ours, at in positions.items()})
    return table_from_columns(name, header, picked, hints, dropped, "line")
