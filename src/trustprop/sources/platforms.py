"""The table of platforms, and how the rest of the code asks for their traits."""

from collections.abc import Callable
from urllib.parse import urlsplit

import polars as pl

from trustprop.model.platform import Export, Platform, Words
from trustprop.model.records import VOUCH_LIST
from trustprop.sources.discourse import platform as discourse
from trustprop.sources.git import reader as git
from trustprop.sources.github import platform as github
from trustprop.sources.mail.reader import MAIL, Mail
from trustprop.sources.networks.reader import Networks
from trustprop.sources.slack import platform as slack
from trustprop.sources.stackexchange import platform as stackexchange
from trustprop.sources.tables.reader import Tables
from trustprop.sources.vouch_lists import VouchLists

PLATFORMS = [
    Platform(VOUCH_LIST, VouchLists),
    Platform(MAIL, Mail, has_mailing_lists=True),
    slack.PLATFORM,
    discourse.PLATFORM,
    github.PLATFORM,
    git.PLATFORM,
    stackexchange.PLATFORM,
    Platform("networks", Networks),
    Platform("tables", Tables),
]
"""A file goes to the first reader that recognises it. `Tables` takes any file, so it is last."""


def platform_named(name: str | None) -> Platform:
    """The named platform. A store may name an uninstalled one, which like tables has no traits."""
    return next((each for each in PLATFORMS if each.name == name), PLATFORMS[-1])


def origins_with(trait: Callable[[Platform], bool], origins: pl.LazyFrame) -> list[str]:
    """The origins in this `origins` table whose platform has the trait."""
    rows = origins.select("origin", "platform").collect().rows()
    return [origin for origin, platform in rows if trait(platform_named(platform))]


def on_live_site(origins: pl.LazyFrame) -> pl.Expr:
    """Whether a row's `origin` is on a platform with the trait `exports_whole_threads`."""
    return pl.col("origin").is_in(origins_with(lambda each: each.exports_whole_threads, origins))


def on_mailing_list() -> pl.Expr:
    """Whether a row's `origin` is a platform with mailing lists. Those have no `origins` row."""
    return pl.col("origin").is_in([each.name for each in PLATFORMS if each.has_mailing_lists])


def words_of(origin: str, origins: pl.LazyFrame) -> Words:
    platforms = dict(origins.select("origin", "platform").collect().rows())
    return platform_named(platforms.get(origin)).words


def community_names(origins: pl.LazyFrame) -> list[str]:
    """The community's name, as its members know it, for each origin that has a URL prefix."""
    rows = origins.select("prefix", "platform").drop_nulls("prefix").sort("prefix").collect().rows()
    named = ((platform_named(platform).community_name(prefix), prefix) for prefix, platform in rows)
    return [name or urlsplit(prefix).netloc for name, prefix in named if name != ""]


def all_exports() -> list[Export]:
    return [export for platform in PLATFORMS for export in platform.exports]
