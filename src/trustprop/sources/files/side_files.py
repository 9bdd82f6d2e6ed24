"""Telling a side file in a folder or archive, which is skipped, from a data file with a fault.

A file counts as data by its name, headings or cells. It is then read, and a fault is an error.
"""

import re
from collections.abc import Sequence

from trustprop.base.notes import note
from trustprop.sources.files.opening import HEAD, File
from trustprop.sources.networks.reader import other_format
from trustprop.sources.stackexchange.dump_xml import ATTRIBUTES, UNUSED_TABLES
from trustprop.sources.tables import delimited
from trustprop.sources.tables.header import (
    PERSON_HEADING,
    Row,
    data_rows,
    is_heading,
    is_member_list,
    is_value,
    regularity,
    width,
)
from trustprop.sources.tables.layouts import LAYOUTS, kinds_for, simplified
from trustprop.sources.tables.parsing import JSON_START, MAIL_HEADERS, known_header
from trustprop.sources.tables.table import Hints

_PAPERWORK = ("readme", "license", "licence", "meta", "_success", "thumbs", "desktop")
_NOT_DATA = (
    r"\.(md|pdf|png|jpe?g|gif|svg|html?|css|js|py|ipynb|r|sh|sql|docx?|pptx?|od[tp]|epub|torrent"
    r"|sqlite|toml|md5|sha\d+)$"
    r"|[\\/](ent|rel)\.[^\\/.]+\.[^\\/]+$"  # KONECT's attributes of nodes and edges
)
_NAMED_AS_DATA = (
    r"[\\/]((posts|questions|answers|ratings|edges)\.(csv|tsv|xml|jsonl?|parquet|xlsx)"
    r"|(users|votes)\.xml|\d+\.json|[^\\/]*\.(edgelist|edges|mtx))(\.(gz|bz2|xz|zst))?$"
)
_TYPED = (b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"7z\xbc\xaf")
_BINARY = r"[\x01-\x08]"


def is_paperwork(file: File) -> bool:
    """Whether the file's name alone shows that it should be skipped, as with a README."""
    if file.head.startswith(b"7z"):
        return False
    # Tags.csv may give each question's tags, and PostLinks.xml is read.
    used = "postlinks" if file.start.startswith(b"<") else "tags"
    if _is_unused_table(file) and file.stem.lower() != used:
        return True
    return file.stem.lower() in _PAPERWORK or bool(re.search(_NOT_DATA, file.name.lower()))


def is_side_file(file: File, hints: Hints) -> bool:
    """Whether the first bytes show a side file. JSON, Parquet and workbooks must be read first."""
    if _is_named_as_data(file) or file.head.startswith(_TYPED):
        return False
    usual = "utf-16" if file.head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    text = file.opening.decode(hints.encoding or usual, "replace").lstrip("\ufeff")
    text = re.sub("\r\n?", "\n", text.replace("\0", ""))
    if re.match(r"\s*<[?!a-zA-Z]", text):
        root = re.search(r"<(\w+)", re.sub(r"(?s)<!--.*?-->", "", text))
        return root is not None and root[1].lower() not in ATTRIBUTES
    if re.match(JSON_START, text) or re.search(MAIL_HEADERS, text):
        return False
    if re.search(_BINARY, text) or other_format(text):
        return True
    samples = {separator: delimited.sample(text, separator) for separator in delimited.SEPARATORS}
    for separator, rows in samples.items():
        header = known_header(rows, kinds_for(file.name), hints)
        # A sentence may hold "from" and "to", but the lines below it do not line up with it.
        if header and (separator != " " or _lines_up(header.headings, rows[header.first :])):
            return False
    rows = samples[delimited.most_regular(samples, may_be_one_column=False)]
    if len(file.head) == HEAD and not data_rows(rows):  # only comments so far
        return False
    return not may_be_data(file, rows, hints)


def may_be_data(file: File, rows: Sequence[Row], hints: Hints) -> bool:
    """Whether a table whose header we do not know looks like posts or ratings."""
    if _is_named_as_data(file):
        return True
    rows = [rows[index] for index in data_rows(rows)]
    if not rows or width(rows[0]) < 2:
        return False
    if _is_like_posts(rows[0]):
        return True
    if is_member_list(rows):
        return False
    if hints.columns and "=" not in hints.columns[0]:
        return regularity(rows)[1] >= len(hints.columns)
    return _is_like_ratings(rows, hints)


def report_skipped(file: File) -> None:
    if _is_unused_table(file):
        return
    if is_paperwork(file):
        note(f"Skipped {file.name}.")
    else:
        note(
            f"Skipped {file.name}, which shows no posts or ratings. If it has some, give it as a"
            " file of its own."
        )


def _is_unused_table(file: File) -> bool:
    return file.stem[:1].isupper() and file.stem.lower() in UNUSED_TABLES


def _is_named_as_data(file: File) -> bool:
    return bool(re.search(_NAMED_AS_DATA, f"/{file.name.lower()}"))


def _lines_up(headings: Row, below: Sequence[Row]) -> bool:
    return regularity(below)[1] == width(headings) <= len(LAYOUTS["posts"].columns)


def _is_like_posts(headings: Row) -> bool:
    """Whether the headings suggest posts. Tables of comments (which have an id and a post id) and
    of categories (a parent and a name) do not count."""
    found = LAYOUTS["threads"].positions(headings) | LAYOUTS["posts"].positions(headings)
    plain = {simplified(heading or "") for heading in headings}
    if {"id", "postid"} <= plain:
        return False
    if "body" in found:
        return bool({"author", "parent", "thread"} & set(found))
    return "parent" in found and ("author" in found or ("id" in found and "name" not in plain))


def _is_like_ratings(rows: Sequence[Row], hints: Hints) -> bool:
    """Whether the first two columns hold the same people, or ids of one sort and maybe a number."""
    if is_heading(rows[0], rows[1:], hints):
        ends = [simplified(heading or "") for heading in rows[0][:2]]
        if all(PERSON_HEADING.fullmatch(end) for end in ends):
            return not {"name", "username"} & set(ends)
        has_other_ids = any(e.endswith("id") and not PERSON_HEADING.fullmatch(e) for e in ends)
        return not has_other_ids and _share_people(rows[1:])
    if _share_people(rows):
        return True
    first, second, third = (
        2 * sum(is_value(cell, hints) for row in rows for cell in row[n : n + 1]) >= len(rows)
        for n in range(3)
    )
    return first == second and (first or third)


def _share_people(rows: Sequence[Row]) -> bool:
    pairs = [row for row in rows if row[0] and row[1] and row[0] != row[1]]
    return bool({row[0] for row in pairs} & {row[1] for row in pairs})
