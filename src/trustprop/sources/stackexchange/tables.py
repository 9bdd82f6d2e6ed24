"""The tables of a Stack Exchange dump, whether they came as XML or as CSV."""

import re

import polars as pl

from trustprop.sources.collector import Collector
from trustprop.sources.stackexchange import STACK_EXCHANGE
from trustprop.sources.tables import dates, values
from trustprop.sources.tables.posts.rows import read_posts
from trustprop.sources.tables.table import Table

_TABLE_SUFFIX = r"-(posts|users|votes|badges|comments|posthistory|postlinks|tags)$"
_LAST_REAL_ID = 10**9
_OWN_DOMAINS = (
    r"([a-z]+\.)*(stackoverflow|superuser|serverfault|askubuntu|stackapps|mathoverflow)\.(com|net)"
)
_DUPLICATE = "3"  # a LinkTypeId; the only other type means that one post mentions another
_VOTE_VALUES = {"1": 0, "2": 1, "3": -1}  # by VoteTypeId: accepted, up, down


def host_of(container: str) -> str:
    """The site's host, from the name of the archive or folder that holds its tables."""
    name = re.sub(r"(\.(7z|zip|tar|t?gz|t?bz2|t?xz|lzma|t?zst|\d{3,4}))+$", "", container.lower())
    name = re.sub(_TABLE_SUFFIX, "", re.sub(r"\s*\(\d+\)$", "", name))
    known = re.search(rf"([a-z0-9]+\.)+stackexchange\.com|{_OWN_DOMAINS}", name)
    return known[0] if known else name or "site"


def read_dump_table(table: Table, into: Collector, host: str) -> None:
    site = host.removesuffix(".stackexchange.com")
    is_host = site != host or re.fullmatch(_OWN_DOMAINS, host)
    prefix = f"https://{host}/q/" if is_host else None
    origin = {"origin": site, "platform": STACK_EXCHANGE, "prefix": prefix}
    into.add("origins", [origin | {"is_public": True if is_host else None}])
    if table.kind == "users":
        _read_users(table, into, site)
    elif table.kind == "votes":
        _read_votes(table, into, site)
    elif table.kind == "postlinks":
        links = pl.DataFrame({"post": table["post_id"], "original": table["other_id"]})
        links = links.filter(table["link_type"] == _DUPLICATE).drop_nulls()
        into.add("duplicates", links.with_columns(origin=pl.lit(site)))
    else:
        read_posts(table.keep(~_is_planted(table), "row planted in the dump"), into, site)


def _is_planted(table: Table) -> pl.Series:
    """Which rows are the fake posts of recent dumps: by the site's bot, with impossible ids."""
    is_beyond = table["id"].cast(pl.Int64, strict=False) > _LAST_REAL_ID
    return (is_beyond & (table["author"] == "-1")).fill_null(False)


def _read_users(table: Table, into: Collector, site: str) -> None:
    accounts = values.numbers(table, "account_id", whole=True).cast(pl.Int64, strict=False)
    names = values.names(table, "display_name")
    users = pl.DataFrame({"account": f"{site}:" + table.required("id"), "name": names})
    into.add("accounts", users.with_columns(person=pl.when(accounts > 0).then(accounts)))


def _read_votes(table: Table, into: Collector, site: str) -> None:
    counts = table["vote_type_id"].fill_null("").is_in(list(_VOTE_VALUES))
    table = table.keep(counts, "vote of another kind than up, down or accept")
    table.required("id")
    votes = {
        "id": values.numbers(table, "id", whole=True).cast(pl.Int64, strict=False),
        "post": table.required("post_id"),
        "value": table["vote_type_id"].replace_strict(_VOTE_VALUES, return_dtype=pl.Int8),
        "created": dates.times(table, "created"),
    }
    into.add("votes", pl.DataFrame(votes).with_columns(origin=pl.lit(site)))
