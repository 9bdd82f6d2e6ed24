"""Accounts that may be one person, on evidence that is too weak to join them unasked."""

import polars as pl

from trustprop.intake.identity.accounts import identities, persons_of
from trustprop.model.marks import CLAIM, IN_GIT
from trustprop.model.records import QUESTION, Records
from trustprop.sources.platforms import on_mailing_list

ADDRESS = "They use the same address."
PULL_REQUEST = "A pull request by one holds only commits by the other."
USERNAME = "An address in git holds the other's GitHub username."
FULL_NAME = "They have the same full name."
SHORT_NAME = "They have the same name or username."
EVIDENCE = [ADDRESS, PULL_REQUEST, USERNAME, FULL_NAME, SHORT_NAME]
"""The strongest first."""

_MOST_BEARERS = 5  # a name that more people have says nothing
_SHORTEST_NAME = 4


def namesakes(records: Records) -> pl.DataFrame:
    """Pairs of people, `one` and `other` in order of id, once for each piece of `evidence`."""
    table = identities(records).table
    accounts = records.accounts.drop("person").collect().join(table.drop("name"), "account")
    posts = records.posts.select("account", "origin", by_mail=on_mailing_list()).drop_nulls()
    used = posts.unique("account", keep="first").collect()
    # In a table without names, an id is all that someone is called.
    bare = used.join(accounts, "account", "anti").with_columns(name="account")
    bare = bare.with_columns(person=persons_of(pl.col("account"), table))
    accounts = pl.concat([accounts.join(used, "account", "left"), bare], how="diagonal")
    account = pl.col("account")
    in_git = account.str.starts_with(IN_GIT)
    # A site lets a person have one account. In git and mail they have one for each address.
    site = pl.coalesce(account.str.extract(r"^(.*):"), "origin", pl.lit(""))
    accounts = accounts.with_columns(is_address=(in_git | pl.col("by_mail")).fill_null(False))
    accounts = accounts.with_columns(site=pl.when("is_address").then(account).otherwise(site))

    names = accounts.select(
        "person", "site", "is_address", key=pl.concat_list("name", "handle")
    ).explode("key")
    words = pl.col("key").str.normalize("NFKD").str.to_lowercase().str.replace_all(r"\p{M}", "")
    words = words.str.extract_all(r"[^\W_]+")
    names = names.with_columns(key=words.list.join(""), is_full=words.list.len() > 1)
    names = names.filter(
        pl.col("key").str.len_bytes() >= _SHORTEST_NAME, pl.col("key").str.contains(r"^\d*\D")
    )
    by_address = accounts.filter("is_address").with_columns(key=account.str.strip_prefix(IN_GIT))
    by_login = accounts.with_columns(key=pl.col("login").str.to_lowercase())
    is_full = pl.col("is_full") & pl.col("is_full_right")
    found = [
        _sharing(by_address).select("person", "person_right", evidence=pl.lit(ADDRESS)),
        _in_pull_requests(records, table).with_columns(evidence=pl.lit(PULL_REQUEST)),
        _sharing(by_login).select("person", "person_right", evidence=pl.lit(USERNAME)),
        # Beside an address, a single word is most often a first name.
        _sharing(names)
        .filter(is_full | ~(pl.col("is_address") & pl.col("is_address_right")))
        .select(
            "person",
            "person_right",
            evidence=pl.when(is_full).then(pl.lit(FULL_NAME)).otherwise(pl.lit(SHORT_NAME)),
        ),
    ]
    ends = ("person", "person_right")
    pairs = pl.concat(found).filter(pl.col("person") != pl.col("person_right"))
    return pairs.select(
        "evidence", one=pl.min_horizontal(ends), other=pl.max_horizontal(ends)
    ).unique()


def _sharing(rows: pl.DataFrame) -> pl.DataFrame:
    """Pairs of rows from different sites that have one `key`, which few people have."""
    rows = rows.drop_nulls("key")
    rows = rows.filter(pl.col("person").n_unique().over("key").is_between(2, _MOST_BEARERS))
    return rows.join(rows, "key").filter(pl.col("site") != pl.col("site_right"))


def _in_pull_requests(records: Records, table: pl.DataFrame) -> pl.DataFrame:
    """The opener of a pull request and the only author of its commits, unless some opener has
    already been found to be that author."""
    openings = records.posts.filter(kind=QUESTION).drop_nulls("account")
    commits = openings.select("site", "pull", author="account").drop_nulls().unique()
    pulls = openings.select("account", site="origin", pull="id")
    claims = records.accounts.select(pl.col("links").explode()).collect().to_series()
    pairs = commits.unique(["site", "pull"], keep="none").join(pulls, ["site", "pull"]).collect()
    pairs = pairs.filter(~(CLAIM + pl.col("author")).is_in(claims.implode()))
    return pairs.select(
        person=persons_of(pl.col("account"), table),
        person_right=persons_of(pl.col("author"), table),
    )
