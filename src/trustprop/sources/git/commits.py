"""Commits as posts. Each is a merged change, as a pull request would be."""

import re

import polars as pl

from trustprop.model.paths import looks_generated
from trustprop.model.records import BY_BOT, CONTRIBUTION, MERGING, QUESTION, REVIEW, TEXTS
from trustprop.sources.git.people import account_rows, identified
from trustprop.sources.github.fields import numbers_linked
from trustprop.sources.github.own_words import own_text, own_words

_REFORMATS = (
    r"(?i)^style[:(]|^(\S+: )?(re-?format\b|re-?indent\b|(fix|remove|strip|trailing) [\w ]*"
    r"white ?space$|format(ting)?$|format (all|the code|code|everything|files|with|using)\b"
    r"|((re-?)?run|apply) (the )?(black|prettier|gofmt|rustfmt|cargo fmt|clang-format|stylua"
    r"|ruff format|isort|formatter|formatting)\b)"
)
_TRAILERS = r"(?im)^[ \t]*([a-z-]+-by|cc|change-id|reviewed-on|skip-checks|git-svn-id):.*"
_MOST_TAGS = 3


def described(
    commits: pl.DataFrame, files: pl.DataFrame, generated: pl.Series, ignored: str, project: str
) -> pl.DataFrame:
    """Add what each commit changes: `paths`, its top folders as `tags`, the issues that it `fixes`,
    and whether it `is_routine`.

    generated: the paths that `.gitattributes` marks. ignored: `.git-blame-ignore-revs`.
    project: the repository's name on its host, such as owner/name.
    """
    path, commit = pl.col("path"), pl.col("commit")
    edited = files.filter("is_edited").with_columns(
        is_written=~looks_generated(path) & ~path.is_in(generated.implode()),
        top=path.str.extract(r"^([^/]*/)").fill_null("./").str.to_lowercase(),
    )
    tops = edited.filter("is_written").group_by("commit", "top").len()
    tops = tops.sort("len", "top", descending=[True, False]).group_by("commit").head(_MOST_TAGS)
    for rows in (
        edited.group_by("commit").agg(pl.any("is_written"), paths=path),
        tops.sort("top").group_by("commit").agg(tags="top"),
    ):
        commits = commits.join(rows, "commit", "left", maintain_order="left")
    is_known = pl.col("entries").is_not_null()
    is_routine = ~pl.col("is_written").fill_null(False) & is_known
    is_routine |= commit.is_in(re.findall(r"(?m)^\s*([0-9a-f]{40,})", ignored))
    texts = commits.select("commit", text=pl.col("subject") + "\n" + pl.col("message"))
    texts = texts.filter(pl.col("text").str.contains(r"(?i)(clos|fix|resolv)\w*:?[ \t]+\S*[#/]\d"))
    fixes = [sorted(numbers_linked(text, "fixes", project)) for text in texts["text"]]
    linked = texts.select("commit", fixes=pl.Series(fixes, dtype=TEXTS))
    return commits.join(linked, "commit", "left", maintain_order="left").with_columns(
        pl.when(is_known).then(pl.col("paths").fill_null([])),
        pl.col("fixes", "tags").fill_null([]),
        is_routine=is_routine | pl.col("subject").str.contains(_REFORMATS),
    )


def posts_and_accounts(
    commits: pl.DataFrame, credited: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The posts of these commits, and their people. `credited` are the commits' `trailers`."""
    people = identified(pl.concat([commits["author"], commits["merger"], credited["who"]]))
    text = own_text(pl.col("message").str.replace_all(_TRAILERS, ""), pl.lit(True))
    commits = commits.join(people, left_on="author", right_on="who", maintain_order="left")
    commits = commits.with_columns(
        thread="commit",
        address="commit/" + pl.col("commit"),
        created=pl.min_horizontal("written", "landed"),
        seen="landed",
        title="subject",
        text=text,
    ).with_columns(body=own_words(pl.col("text")))
    openings = commits.with_columns(
        id="commit",
        kind=pl.lit(QUESTION),
        thread_kind=pl.lit("change"),
        state=pl.lit("merged"),
        closed="landed",
        removed=pl.when(pl.col("account").is_null()).then(pl.lit(BY_BOT)),
    )
    own = commits.drop_nulls("account")
    shared = ("thread", "address", "created", "seen", "is_routine")
    changes = own.select(
        *(*shared, "account", "title", "body"),
        id=pl.col("commit") + "-merged",
        kind=pl.lit(CONTRIBUTION),
        accepted=True,  # only someone with the right to can put a commit on the branch
    )
    others = _others(own, credited, people)
    uses = [
        commits.select("account", "name", "login", "seen"),
        others.select("account", "name", "login", pl.when(~pl.col("is_claimed")).then("seen")),
    ]
    posts = [openings, changes, others.select(*shared, "id", "kind", "account", "is_claimed")]
    return pl.concat(posts, how="diagonal_relaxed"), account_rows(pl.concat(uses))


def _others(commits: pl.DataFrame, credited: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """A row for whoever merged or applied each commit, and for those whom its trailers credit."""
    kind = pl.when("is_coauthor").then(pl.lit(CONTRIBUTION)).otherwise(pl.lit(REVIEW))
    parts = [
        commits.select("commit", who="merger", kind=pl.lit(MERGING)),
        credited.select("commit", "who", kind=kind),
    ]
    rows = pl.concat(parts).join(people, "who").join(commits, "commit", suffix="_author")
    # An author often appears again under another address.
    is_namesake = pl.col("name").str.to_lowercase() == pl.col("name_author").str.to_lowercase()
    rows = rows.filter(pl.col("account") != pl.col("account_author"), ~is_namesake.fill_null(False))
    is_coauthor = pl.col("kind") == CONTRIBUTION
    rows = rows.with_columns(
        id=pl.concat_str("commit", "kind", pl.col("account").str.tail(16), separator="-"),
        created=pl.when(is_coauthor).then("created").otherwise("landed"),
        is_claimed=pl.col("kind") != MERGING,
    )
    return rows.sort("id", "who").unique("id", keep="first", maintain_order=True)
