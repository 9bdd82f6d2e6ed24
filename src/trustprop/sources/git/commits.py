"""Commits as posts. Each is a merged change, as a pull request would be."""

import re
from collections.abc import Set

import polars as pl

from trustprop.base.notes import listed, note
from trustprop.model.paths import looks_generated, without_addresses_in
from trustprop.model.records import BY_BOT, CONTRIBUTION, MERGING, QUESTION, REVIEW, TEXTS, conform
from trustprop.sources.collector import Collector
from trustprop.sources.git.people import account_rows, identified
from trustprop.sources.github.fields import numbers_linked
from trustprop.sources.github.own_words import own_text, own_words

_REFORMATS = (
    r"(?i)^style[:(]|^(\S+: )?(re-?format\b|re-?indent\b|(fix|remove|strip) (trailing )?"
    r"white ?space$|format(ting)?$|format (all|the code|code|everything|files|with|using)\b"
    r"|((re-?)?run|apply) (the )?(black|prettier|gofmt|rustfmt|cargo fmt|clang-format|stylua"
    r"|ruff format|isort|formatter|formatting)\b)"
)
_TRAILERS = r"(?im)^[ \t]*([a-z-]+-by|cc|change-id|reviewed-on|skip-checks|git-svn-id):.*"
_MOST_TAGS = 3


def posts_and_accounts(
    commits: pl.DataFrame, credited: pl.DataFrame, project: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The posts of these commits, still without their files, and their people.

    credited: the commits' `trailers`. project: the repository's name on its host, as owner/name.
    """
    people = identified(pl.concat([commits["author"], commits["merger"], credited["who"]]))
    if (
        bots := people.filter(pl.col("account").is_null(), "is_guess")["name"]
        .unique()
        .sort()
        .to_list()
    ):
        note(f"Taken for bots by their names, and left out: {listed(bots)}.")
    commits = commits.join(people, left_on="author", right_on="who", maintain_order="left")
    commits = commits.with_columns(
        thread="commit",
        address="commit/" + pl.col("commit"),
        created=pl.min_horizontal("written", "landed"),
        seen="landed",
    )
    rows = commits.with_columns(
        id="commit",
        kind=pl.lit(QUESTION),
        thread_kind=pl.lit("change"),
        state=pl.lit("merged"),
        closed="landed",
        removed=pl.when(pl.col("account").is_null()).then(pl.lit(BY_BOT)),
        title="subject",
        text=own_text(pl.col("message").str.replace_all(_TRAILERS, ""), pl.lit(True)),
        fixes=_fixes(commits, project),
    )
    tokeniser = Collector()
    tokeniser.add_posts(rows.with_columns(body=own_words(pl.col("text"))))
    openings = tokeniser.records().posts.collect()
    shared = ("thread", "address", "created", "seen", "account")
    changes = openings.drop_nulls("account").select(
        *(*shared, "title", "words", "length", "thanks"),
        id=pl.col("id") + "-merged",
        kind=pl.lit(CONTRIBUTION),
        accepted=True,  # only someone with the right to can put a commit on the branch
    )
    others = _others(commits.drop_nulls("account"), credited, people)
    uses = [
        commits.select("account", "name", "login", "seen"),
        others.select("account", "name", "login", pl.when(~pl.col("is_claimed")).then("seen")),
    ]
    wordless = others.select(*shared, "id", "kind", "is_claimed", words=[], thanks=False)
    posts = pl.concat(conform("posts", each) for each in (openings, changes, wordless))
    return posts, account_rows(pl.concat(uses))


def _fixes(commits: pl.DataFrame, project: str) -> pl.Series:
    texts = commits["subject"] + "\n" + commits["message"]
    may_fix = texts.str.contains(r"(?i)(clos|fix|resolv)\w*:?[ \t]+\S*[#/]\d")
    found = [sorted(numbers_linked(text, "fixes", project)) for text in texts.filter(may_fix)]
    rows = may_fix.arg_true()
    place = pl.zeros(len(texts), pl.UInt32, eager=True).scatter(rows, range(1, len(rows) + 1))
    return pl.Series([[], *found], dtype=TEXTS).gather(place)  # place 0 is the empty list


def with_files(
    posts: pl.DataFrame, files: pl.DataFrame, generated: pl.Series, ignored: str, cut: Set[str]
) -> pl.DataFrame:
    """Add each commit's `paths`, its main top folders as `tags`, and whether it `is_routine`.

    generated: the paths that `.gitattributes` marks. ignored: `.git-blame-ignore-revs`.
    cut: the commits whose files are not known.
    """
    path, thread = pl.col("path"), pl.col("thread")
    edited = files.filter("is_edited").select(
        thread="commit",
        path=without_addresses_in(path),
        is_written=~looks_generated(path) & ~path.is_in(generated.implode()),
    )
    top = path.str.extract(r"^([^/]*/)").fill_null("./").str.to_lowercase()
    tops = edited.filter("is_written").group_by("thread", top=top).len()
    tops = tops.sort("len", "top", descending=[True, False]).group_by("thread").head(_MOST_TAGS)
    commits = posts.filter(kind=QUESTION).select("thread", "title")
    for rows in (
        edited.unique().sort("path").group_by("thread").agg(pl.any("is_written"), paths=path),
        tops.sort("top").group_by("thread").agg(tags="top"),
    ):
        commits = commits.join(rows, "thread", "left")
    is_routine = ~pl.col("is_written").fill_null(False) & ~thread.is_in(cut)
    is_routine |= thread.is_in(re.findall(r"(?m)^\s*([0-9a-f]{40,})", ignored))
    commits = commits.select(
        "thread",
        pl.when(~thread.is_in(cut)).then(pl.col("paths", "tags").fill_null([])),
        is_routine=is_routine | pl.col("title").str.contains(_REFORMATS),
    )
    posts = posts.drop(commits.columns[1:]).join(commits, "thread", maintain_order="left")
    return posts.with_columns(pl.when(kind=QUESTION).then(pl.col("paths", "tags")))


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
