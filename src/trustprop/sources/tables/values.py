"""Numbers, flags and tags as people write them."""

from functools import partial

import polars as pl

from trustprop.sources.files import limits
from trustprop.sources.tables.table import Table

MISSING = ["NA", "N/A", "n/a", "NULL", "null", "Null", "None", "none", "\\N", "NaT", "<NA>"]
ADDRESS = r"[\w.+'=-]{1,80}@[\w-]+(?:\.[\w-]+)+"
_GROUPED = r"^[+-]?[1-9]\d{0,2}(?:,\d{3})+$"
_THOUSANDS = r"^[+-]?[1-9]\d{0,2}(?:[,.]\d{3})+$"
TRUE = ["1", "1.0", "true", "t", "yes", "y", "x", "wahr", "vrai", "verdadero"]
FALSE = ["0", "0.0", "false", "f", "no", "n", "falsch", "faux", "falso"]


def present(cells: pl.Series) -> pl.Series:
    """Cells of an optional column, with NA, NULL and the like turned into null."""
    missing = cells.is_in(MISSING)
    return cells.set(missing, None) if missing.any() else cells


def numbers(table: Table, column: str, *, whole: bool = False, advice: str = "") -> pl.Series:
    """Finite numbers. In a column of `whole` numbers, 1,234 and 1.234 both mean 1234."""
    cells, anywhere = table[column], partial(table.anywhere, column)
    if whole:
        cells = present(cells)
        marked = cells.filter(cells.str.contains("[,.]"))
        has_fraction = anywhere("fraction", ~marked.str.contains(_THOUSANDS))
        if anywhere("plain", len(marked) < cells.count()) and not has_fraction:
            cells = cells.str.replace_all("[,.]", "")
    values = cells.cast(pl.Float64, strict=False)
    if anywhere("spelt", values.null_count() > cells.null_count()):
        text = _with_decimal_points(table, column, cells)
        scale = text.str.ends_with("%").replace_strict({True: 100.0, False: 1.0}, default=1.0)
        values = text.str.strip_suffix("%").cast(pl.Float64, strict=False) / scale
    faulty = cells.is_not_null() & ~values.is_finite().fill_null(False)
    table.refuse(faulty, column, f"the {column} {{value}} is not a number.{advice}")
    return values.alias(column)


def _with_decimal_points(table: Table, column: str, cells: pl.Series) -> pl.Series:
    """Rewrite numbers in Python's notation. The whole column decides what `,` and `.` mean."""
    text = (
        cells.str.normalize("NFKC")
        .str.replace_all("[−–]", "-")
        .str.replace(r"^(.+)-$", "-$1")
        .str.replace(r"^\((.*)\)$", "-$1")
    )
    text = text.str.replace_all(r"(\d)[\s'’](\d{3}\b|%)", "${1}${2}")
    commas = text.str.contains(",", literal=True)
    grouped = text.str.contains(_GROUPED)
    anywhere = partial(table.anywhere, column)
    has_groups, has_points = anywhere("1,234", grouped), anywhere(".", text.str.contains(r"\."))
    has_decimal_commas = anywhere("1,2", commas & ~grouped)
    if anywhere("1,234.5", text.str.contains(r",\d{3}\.")) or (
        has_groups and has_points and not has_decimal_commas
    ):
        return text.str.replace_all(r",(\d{3})\b", "$1")
    if not table.decimal_comma and not has_decimal_commas:
        table.refuse(
            grouped,
            column,
            f"the comma in the {column} {{value}} may mark decimals or thousands. Save the"
            " column with decimal points and no thousands separator.",
        )
    if anywhere("1.234,5", text.str.contains(r"\.\d{3},")):
        text = text.str.replace_all(r"\.(\d{3})\b", "$1")
    return text.str.replace(",", ".", literal=True)


def names(table: Table, column: str) -> pl.Series:
    """People's names, without the e-mail address that some give as theirs."""
    cells = table[column]
    rows = cells.str.contains("@", literal=True).arg_true()
    if rows.is_empty():  # the pattern is slow to compile
        return cells
    cleared = cells.gather(rows).str.replace_all(rf"\s*[<(]?{ADDRESS}[>)]?", "").str.strip_chars()
    return cells.clone().scatter(rows, cleared.replace("", None))


def flags(table: Table, column: str) -> pl.Series:
    cells = present(table[column]).str.to_lowercase()
    table.refuse(~cells.is_in(TRUE + FALSE), column, f"{column} is {{value}}, not true or false.")
    return cells.is_in(TRUE)


def tags(table: Table) -> pl.Series:
    """Lower-case tags, from `a|b`, `|a|b|`, `a,b`, `a;b`, `<a><b>` or `['a', 'b']`."""
    cells = present(table["tags"]).str.to_lowercase()
    if (listed := cells.str.contains(r"^(\[.*\]|\{.*\})$")).any():
        cells = cells.str.replace_all(r"""[\[\]{}"']""", "").zip_with(listed, cells)
    parts = cells.str.replace_many([",", ";", "<", ">"], ["|"] * 4).str.split("|")
    found = parts.list.eval(pl.element().str.strip_chars()).list.filter(pl.element() != "")
    table.refuse(found.list.len() > limits.TAGS, "tags", f"more than {limits.TAGS} tags.")
    return found.alias("tags")
