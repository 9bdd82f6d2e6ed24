"""Paths of files in a repository: patterns for them, and which files people do not write."""

import polars as pl

from trustprop.model.addresses import PLAIN_ADDRESS

ROUTINE = 0.02
"""What reformatting, or a change to a generated file, counts beside other work."""

_LOCK_FILES = r"[^/]*\.lock|[^/]*-lock\.(json|ya?ml)|npm-shrinkwrap\.json|go\.sum"
_GENERATED = (
    r"(^|/)(vendor|vendored|third[-_]?party|node_modules|bower_components|generated)/"
    rf"|(^|/)({_LOCK_FILES}|zz_generated[^/]*)$"
    r"|(\.min\.(js|css)|\.(js|css)\.map|\.pb\.(go|cc|h)|_pb2(_grpc)?\.pyi?|[._]generated\.\w+)$"
)


def looks_generated(path: pl.Expr) -> pl.Expr:
    """Whether its name shows that a program wrote the file, or that it is another project's."""
    return path.str.contains(_GENERATED)


def folder_of(path: pl.Expr) -> pl.Expr:
    """The folder that holds a file or folder, with its final slash; "" at the top."""
    return path.str.replace(r"[^/]*/?$", "")


def within_folders(paths: pl.DataFrame) -> pl.DataFrame:
    """Repeat each row for every `folder` above its `path`, with that folder's `depth`. The top
    is "", at depth 0."""
    steps = pl.col("path").str.split("/")
    rows = paths.with_columns(depth=pl.int_ranges(steps.list.len())).explode("depth")
    above = steps.list.head(pl.col("depth")).list.join("/") + "/"
    return rows.with_columns(folder=pl.when(depth=0).then(pl.lit("")).otherwise(above))


def matching(paths: pl.Series, pattern: str) -> pl.Series:
    """Which paths a pattern of gitignore's matches, directly or by a folder above them.

    Raises ValueError for a pattern that is not well formed.
    """
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    expression, _ = GitIgnoreSpecPattern.pattern_to_regex(pattern)
    try:  # Polars matches in linear time, whatever the pattern
        return paths.str.contains(expression or r"[^\s\S]")
    except pl.exceptions.ComputeError:
        raise ValueError(pattern) from None


def without_addresses_in(path: pl.Expr) -> pl.Expr:
    """A picture such as icon@2x.png only looks like an e-mail address."""
    return path.str.replace_all(rf"([\w.-]+@\dx\.\w+$)|{PLAIN_ADDRESS}", "$1")
