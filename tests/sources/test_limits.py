import gzip
import io
import zipfile
from contextlib import nullcontext

import polars as pl
import py7zr
import pytest
import xlsxwriter

import trustprop
from trustprop.sources.files.limits import FIELD, FREE_EXPANSION, MESSAGE


def packed(opener, add):
    file = io.BytesIO()
    with opener(file) as archive:
        add(archive)
    return file.getvalue()


def nested(data, depth):
    return nested(gzip.compress(data), depth - 1) if depth else data


def far_corner(book):
    sheet = book.add_worksheet()
    sheet.write("A1", "from")
    sheet.write("XFD1048576", "x")


def bomb():
    return b"a,b,1\n" * (FREE_EXPANSION // 5)


OVERSIZED = {
    "line": (lambda: b"from,to\na," + b"b" * (FIELD + 2**21), "line 2: a line is over"),
    "quoted field": (lambda: b'from,to\na,"' + (b"b" * 999 + b"\n") * (FIELD // 900), "too long"),
    "xml row": (lambda: b'<posts><row Body="' + b"b" * (FIELD + 2**21), "a row is longer"),
    "xml depth": (lambda: b"<posts>" + b"<row>" * 10**5, "has no <row> here"),
    "json depth": (lambda: b'{"from":' * 10**5, "nested too deeply"),
    "message": (
        lambda: b"From a Mon Mar 1 09:00:00 2021\nTo: b\n\n" + bytes(range(256)) * (MESSAGE // 250),
        "a message is over",
    ),
    "columns": (lambda: b"from,to,value" + b",x" * 5_000 + b"\na,b,1\n", "columns"),
    "tags": (
        lambda: ("id,parent,author,tags\n1,,a," + "|".join(map(str, range(200)))).encode(),
        "tags",
    ),
    "nesting": (lambda: nested(b"a,b,1\n", 5), "nested"),
    "gzip": (lambda: gzip.compress(bomb()), "unpacks to over"),
    "zip": (
        lambda: packed(
            lambda f: zipfile.ZipFile(f, "w", zipfile.ZIP_DEFLATED),
            lambda a: a.writestr("a.csv", bomb()),
        ),
        "unpacks to over",
    ),
    "7z": (
        lambda: packed(
            lambda f: py7zr.SevenZipFile(f, "w", filters=[{"id": py7zr.FILTER_ZSTD}]),
            lambda a: a.writestr(bomb(), "Posts.xml"),
        ),
        "unpacks to over",
    ),
    "parquet": (
        lambda: packed(nullcontext, pl.select(rater=pl.repeat(1, 10**7), ratee=2).write_parquet),
        "unpacks to over",
    ),
    "sheet": (lambda: packed(xlsxwriter.Workbook, far_corner), "cells"),
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_oversized_input_is_refused(write, kind):
    make, message = OVERSIZED[kind]
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.load(write("big", make()))
