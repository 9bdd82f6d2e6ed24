"""A table of posts, under our headings or a Stack Exchange dump's."""

import polars as pl

from trustprop.model.platform import PRIVATE, RESTRICTED, UNLISTED
from trustprop.model.records import DELETED, HIDDEN, ORPHANED, QUESTION
from trustprop.sources.collector import Collector
from trustprop.sources.tables import dates, values
from trustprop.sources.tables.table import Table

_QUESTION, _ANSWER = "1", "2"  # a dump's PostTypeId
_NO_POST = ["0", "-1", *values.MISSING]
_ASIDES = ["whisper", "small_action"]
_ASIDE_NUMBERS = r"^[34](\.0)?$"  # Discourse's `post_type` for the same two
_UNCLEAR_CLOSING = "unclear closing date, whose thread is kept as closed"


def read_posts(table: Table, into: Collector, site: str | None = None) -> None:
    """Add a table of posts. `site` is given for a dump, whose user ids are unique only there."""
    if "post_type_id" in table.headings:
        kind = whole_ids(table["post_type_id"]).fill_null("")
        table = table.keep(kind.is_in([_QUESTION, _ANSWER]), "post that is no question or answer")
        is_answer = whole_ids(table["post_type_id"]) == _ANSWER
        orphan = is_answer & values.present(table["parent"]).is_null()
        table = table.keep(~orphan, ORPHANED)
    if not table.anywhere("id", "12", ~table["id"].str.ends_with(".0")):
        table = table.with_column(whole_ids(table["id"]))
    ids = table.required("id")
    parents = parents_of(table)
    users = table["author"]
    if table.headings["author"] == "owneruserid":
        users = whole_ids(values.present(users))
        users = pl.select(pl.when(~users.str.contains(r"^(-\d+|0)$")).then(users)).to_series()
    sites = (
        table["site"] if site is None else pl.repeat(site, len(ids), dtype=pl.String, eager=True)
    )
    places = {
        "origin": _origins(sites.str.to_lowercase(), ids, parents),
        "id": ids,
        "parent": parents,
        "account": users if site is None else f"{site}:" + users,
        "site": sites,
    }
    add_posts(table, pl.DataFrame(places), into)
    if table.headings.get("site") == "category":  # unlike sites, categories form one community
        parts = pl.DataFrame({"origin": sites.str.to_lowercase(), "site": sites})
        into.add("categories", parts.drop_nulls().unique().with_columns(workspace=pl.lit("")))


def add_posts(table: Table, places: pl.DataFrame, into: Collector) -> None:
    """Add posts and authors. `places` gives each row's id, author and thread; `table` the rest."""
    posts = places.with_columns(
        created=dates.times(table, "created"),
        edited=dates.times(table, "edited"),
        title=table["title"],
        body=table["body"],
        tags=values.tags(table),
        score=values.numbers(table, "score", whole=True),
        accepted=values.flags(table, "accepted"),
        accepted_answer=_references(table, "accepted_answer"),
        removed=removals(table),
    )
    if "paths" in table.headings:
        posts = posts.with_columns(paths(table))
    if "closed" in table.headings:
        posts = posts.with_columns(closed=_closing_times(table))
    # An empty cell clears an earlier copy's value. Only a missing column leaves that value.
    for column, nothing in (("accepted", False), ("accepted_answer", ""), ("body", "")):
        if column in table.headings:
            posts = posts.with_columns(pl.col(column).fill_null(nothing))
    if "title" in table.headings:
        is_opening = (
            pl.col("parent").is_null() if "parent" in places else pl.col("kind") == QUESTION
        )
        posts = posts.with_columns(pl.col("title").fill_null(pl.when(is_opening).then(pl.lit(""))))
    into.add_posts(posts)
    named = posts.with_columns(values.names(table, "name")).filter(pl.col("removed").is_null())
    into.add("accounts", named.select("account", "name").drop_nulls().unique())


def paths(table: Table) -> pl.Series:
    """Each row's files, which are separated by bars or line breaks. An empty cell gives none."""
    cells = values.present(table["paths"]).fill_null("")
    # pandas saves a list in a CSV file as Python prints it.
    is_printed = cells.str.contains(r"""(?s)^\[(['"].*['"])?\]$""")
    listed = cells.str.replace_all(r"""^\[['"]?|['"]?\]$|['"][,\s]\s*['"]""", "|")
    found = listed.zip_with(is_printed, cells).str.extract_all(r"[^|\s](?:[^|\r\n]*[^|\s])?")
    return found.alias("paths")


def _closing_times(table: Table) -> pl.Expr:
    """When each thread was closed. If the cell is a flag, a reason or an unclear date, the post's
    own latest time is used."""
    cells = values.present(table["closed"])
    is_time = cells.str.contains(r"\d{4}|\d[/.-]\d+[/.-]\d").fill_null(False)
    times = dates.times(table.with_column(cells.set(~is_time, None)), "closed", is_needed=False)
    table.dropped.add(_UNCLEAR_CLOSING, int((is_time & times.is_null()).sum()))
    is_closed = times.is_null() & ~cells.str.to_lowercase().is_in([*values.FALSE, "open"])
    return pl.when(is_closed).then(pl.coalesce("edited", "created")).otherwise(times)


def parents_of(table: Table) -> pl.Series:
    """Each post's parent id. Null for a question, even if the export makes it its own parent."""
    parents = _references(table, "parent")
    return pl.select(pl.when(parents != table["id"]).then(parents)).to_series()


def whole_ids(cells: pl.Series) -> pl.Series:
    """Whole numbers without the .0 that pandas gives a column with gaps."""
    return cells.str.replace(r"^(-?\d+)\.0$", "$1")


def _references(table: Table, column: str) -> pl.Series:
    """A column of post ids, with 12.0 read as 12, and NA, 0 and -1 as null.

    A spelling that the `id` column also uses is left as it is.
    """
    cells, ids = table[column], table["id"]
    has_points = table.anywhere("id", "12.0", ids.str.ends_with(".0"))
    among_ids = set(ids.filter(ids.is_in(_NO_POST)))
    nothing = [word for word in _NO_POST if not table.anywhere("id", word, word in among_ids)]
    return (cells if has_points else whole_ids(cells)).replace(nothing, None)


def _origins(sites: pl.Series, ids: pl.Series, parents: pl.Series) -> pl.Series:
    if sites.n_unique() < 2:
        return sites.fill_null("")
    posts = pl.DataFrame({"id": ids, "site": sites, "parent": parents})
    return origins(posts, homes_of(posts), ids.n_unique() == len(ids))


def homes_of(posts: pl.DataFrame) -> pl.DataFrame:
    """The `id` and `site` of the questions whose id no other post has."""
    distinct = posts.select("id", "site", "parent").unique()
    return distinct.filter(pl.col("parent").is_null(), pl.col("id").is_unique())


def origins(posts: pl.DataFrame, homes: pl.DataFrame, are_ids_unique: bool) -> pl.Series:
    """The site within which each post's id is unique.

    An answer takes its question's site if no id repeats, or if it names no site itself.
    """
    own = posts["site"]
    theirs = posts["parent"].replace_strict(homes["id"], homes["site"], default=None)
    return (theirs.fill_null(own) if are_ids_unique else own.fill_null(theirs)).fill_null("")


def removals(table: Table) -> pl.Series:
    """Why each row is not public, or null."""

    def marked(column: str) -> pl.Series:
        """Whether the cell is a true flag, or any time under a heading such as `deleted_at`."""
        if table.headings.get(column, "").endswith(("at", "date")):
            return values.present(table[column]).is_not_null()
        return values.flags(table, column)

    post_type = table["post_type"].str.to_lowercase()
    is_aside = marked("whisper") | post_type.is_in(_ASIDES)
    is_private = marked("private") | table["archetype"].str.contains(r"(?i)^private.?message$")
    if table.kind == "threads":
        is_aside |= post_type.str.contains(_ASIDE_NUMBERS)
        if "category_id" in table.headings:  # in Discourse, only a private message has none
            is_private |= values.present(table["category_id"]).is_null()
    reasons = {
        DELETED: marked("deleted") | marked("user_deleted"),
        PRIVATE: is_private,
        RESTRICTED: marked("read_restricted"),
        UNLISTED: ~marked("visible") | marked("topic_deleted"),
        "whisper or notice": is_aside,
        HIDDEN: marked("hidden"),
    }
    first = pl.coalesce(pl.when(holds).then(pl.lit(why)) for why, holds in reasons.items())
    return pl.select(first).to_series()
