"""Several sources as one, with each post, vote and user once."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from trustprop.base.errors import InputError, quoted
from trustprop.data.records import MAIL, SCHEMAS, Dropped, Records, blanked, collected

_KEY = ["origin", "id"]
_COPIED = 100


def merge(parts: Sequence[Records]) -> Records:
    """Where sources disagree, the copy that was edited last stands, or else the later given."""
    dropped = Dropped.sum(part.dropped for part in parts)

    def stacked(table: str) -> pl.DataFrame:
        frames = [
            collected(getattr(part, table)).with_columns(source=pl.lit(number, pl.Int32))
            for number, part in enumerate(parts)
        ]
        empty = pl.DataFrame(schema={**SCHEMAS[table], "source": pl.Int32})
        return pl.concat([frame for frame in frames if frame.height] or [empty])

    votes = stacked("votes").drop("source")
    if (np.diff(np.sort(votes["id"].to_numpy())) == 0).any():
        votes = dropped.keep(votes, pl.col("id").is_last_distinct().over("origin"), "repeated vote")
    users = stacked("users").sort("user", "source", "person", "name")
    posts = _each_post_once(stacked("posts"), dropped)
    check_different_sites(posts)
    return Records(
        posts=posts.lazy(),
        votes=votes.lazy(),
        users=users.group_by("user", maintain_order=True)
        .agg(pl.col("person", "name").drop_nulls().last())
        .lazy(),
        ratings=_corrected(stacked("ratings"), dropped).lazy(),
        links=stacked("links").unique("origin", keep="last").sort("origin").drop("source").lazy(),
        shares=stacked("shares").drop("source").lazy(),
        attributes=stacked("attributes").drop("source").lazy(),
        dropped=dropped,
    )


def _corrected(ratings: pl.DataFrame, dropped: Dropped) -> pl.DataFrame:
    """A later source's rating of a pair replaces an earlier one's with the same time, or none."""
    if ratings["source"].n_unique() > 1:
        latest = pl.col("source") == pl.col("source").max().over("rater", "ratee", "time")
        ratings = dropped.keep(ratings, latest, "repeated rating")
    return ratings.drop("source")


def _is_last(*key: str) -> pl.Expr:
    """In rows sorted by `key`, the last of each run."""
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift(-1)) for name in key)


def _is_after_previous() -> pl.Expr:
    """Shorter ids first: for numbers, that is the order in which a dump lists them."""
    origin, name, length = pl.col("origin"), pl.col("id"), pl.col("id").str.len_bytes()
    later = (length > length.shift()) | ((length == length.shift()) & (name > name.shift()))
    return (origin > origin.shift()) | ((origin == origin.shift()) & later)


def _each_post_once(posts: pl.DataFrame, dropped: Dropped) -> pl.DataFrame:
    """Posts in a fixed order, whatever order they came in. A removal outranks any other copy."""
    # On a named site, a post that has lost its author is that of a deleted account.
    gone = 2 * pl.col("removed").is_not_null() + (
        pl.col("user").is_null() & (pl.col("origin") != "")
    )
    keys = posts.select(*_KEY, "edited", "source", gone=gone).with_row_index()
    if keys.select(_is_after_previous().all()).item():  # as one dump is, which spares a copy
        return blanked(posts.drop("source"))
    repeated = keys.select(pl.struct(_KEY).is_duplicated()).to_series()
    copies = posts.filter(repeated)
    _check_same_post(copies)
    content = copies.select(
        pl.struct(
            "score",
            "accepted",
            "created",
            "parent",
            "user",
            "title",
            "site",
            "removed",
            "accepted_answer",
        ),
        pl.col("tags").list.join("|"),
        pl.col("words").cast(pl.List(pl.String)).list.join(" "),
    )
    oldest_first = (
        keys.filter(repeated)
        .hstack(content)
        .sort(*_KEY, "gone", "edited", "source", *content.columns)
    )
    latest = _filled(posts[oldest_first["index"]]).filter(_is_last(*_KEY))
    dropped.add("repeated post", copies.height - latest.height)
    chosen = pl.concat([posts.filter(~repeated), latest]).drop("source")
    order = chosen.select(pl.arg_sort_by("origin", pl.col("id").str.len_bytes(), "id")).to_series()
    return blanked(chosen[order])


def _filled(copies: pl.DataFrame) -> pl.DataFrame:
    """A later copy from a file with fewer columns keeps what the earlier one said in the others."""
    rows = copies.select(_KEY).with_row_index()
    for name in ("created", "site", "title", "tags", "score", "words"):
        is_said = copies[name].list.len() > 0 if name == "words" else copies[name].is_not_null()
        said = (
            pl.when(pl.col("is_said"))
            .then("index")
            .forward_fill()
            .over(_KEY)
            .fill_null(pl.col("index"))
        )
        copies = copies.with_columns(
            copies[name].gather(rows.with_columns(is_said=is_said).select(said).to_series())
        )
    return copies


def check_different_sites(posts: pl.DataFrame) -> None:
    """A dump is named by its file, so a renamed copy would count everything twice."""
    if posts["origin"].n_unique() < 2:
        return
    questions = posts.select("origin", "id", "created", "title").drop_nulls()
    copies = questions.filter(pl.struct("id", "created", "title").is_duplicated())
    if copies.height >= _COPIED:
        names = " and ".join(map(quoted, copies["origin"].unique().sort()))
        raise InputError(
            f"The sites {names} hold the same posts. If they are one site, start the name of each"
            " archive or folder with its host, as in beer.stackexchange.com-2020.7z."
        )


def _check_same_post(copies: pl.DataFrame) -> None:
    """An edit keeps its author or its date. Rows that keep neither are different posts."""
    clashes = (
        copies.filter(pl.col("origin") != MAIL)
        .group_by(_KEY)
        .agg(pl.col("user", "created").drop_nulls().n_unique())
        .filter(pl.col("user") > 1, pl.col("created") != 1)
    )
    if clashes.height:
        raise InputError(
            f"Posts by different people share the id {quoted(clashes['id'].min())}. If they come"
            " from different communities, give each a `site` column, or a folder of its own name."
        )
