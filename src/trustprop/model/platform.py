"""What differs from one platform to another. Each declares a `Platform` in its folder of `sources`.

Code outside `sources` never asks which platform it has. It asks for one of the traits below.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from trustprop.model.marks import mark
from trustprop.model.records import FAR_FUTURE, Records

# What a reader gives as a post's `removed`, where the post may not be public.
UNPROVEN = "unproven"  # the file does not show that a visitor could read it
RESTRICTED = "post in a restricted or unlisted category"
PRIVATE = "private message"
UNLISTED = "post in a hidden topic"

GIVEN_ON_PURPOSE = FAR_FUTURE
"""The `seen` of a private category that the user asked for by name. No file can be newer."""


def place_mark(origin: str, site: str) -> str:
    """The hash that stands for a category in the table `withdrawn`."""
    return mark(f"{origin} {site}")


@dataclass(frozen=True)
class Export:
    """A folder that a platform writes. The patterns match paths within that folder.

    signs: a folder is such an export if it has a file for each of these.
    written: all that the platform writes there. Any other file was put there by the user.
    read: the files among those that hold posts and people. The rest are never opened.
    """

    name: str
    signs: tuple[str, ...]
    written: str
    read: str


@dataclass(frozen=True)
class Fetcher:
    """what: what it downloads, for messages, as in "a forum".
    address: a pattern for the start of what the user types. The longest match of all wins.
    options: the options of `fetch` that apply, beside `out`.
    download: takes the address, `out` and the options given, and returns the paths to read. It
        imports its HTTP client only when called, so that other commands start quickly.
    remove_people: takes erased people out of what it saves; see `sources.fetching.erasing`.
    """

    what: str
    address: str
    options: tuple[str, ...]
    download: Callable[..., list[Path]]
    needs_folder: bool = True
    remove_people: Callable[..., list[str]] | None = None


@dataclass(frozen=True)
class Words:
    """What the platform's users call things, and what they can add to show that posts are public.

    doubt, remedy: why posts without a category may be private, and what to do about it.
    listing: the file that lists the categories. full_listing: one that leaves none out.
    """

    post: str = "post"
    category: str = "category"
    doubt: str = "some name no category"
    remedy: str = "Add the files that tell where they were posted."
    listing: str = "the list of categories"
    full_listing: str = "a list of all categories"


@dataclass(frozen=True)
class Moves:
    """How to tell, from the records of all sources, that origins or threads have moved.

    renames: for each source, the former names of its origins, with the latest.
    stale_posts: `source`, `origin`, `id`, `seen` and `removed`, for the copies left behind.
    """

    renames: Callable[[Sequence[Records]], list[dict[str, str]]]
    stale_posts: Callable[[Sequence[Records]], pl.DataFrame]


@dataclass(frozen=True)
class Platform:
    """name: what its reader writes in the `platform` column of the table `origins`.
    reader: a subclass of `sources.reader.Reader`.
    refused: patterns for the first bytes of its files that cannot be read, with what each is.
    community_name: what members call the community whose links start with a given prefix. By
        default that is the host. "" leaves it to the name of its file.
    """

    name: str
    reader: type[Any]
    exports: tuple[Export, ...] = ()
    refused: Mapping[bytes, str] = field(default_factory=dict)
    fetcher: Fetcher | None = None
    words: Words = Words()
    moves: Moves | None = None
    community_name: Callable[[str], str | None] = lambda prefix: None

    topics_are_channels: bool = False
    """Its categories are chat channels, where anything is discussed, so they are weak labels."""

    exports_whole_sites: bool = False
    """A post that a newer export lacks was deleted. Other exports may have been filtered."""

    exports_whole_threads: bool = False
    """Files are copies of a live site's threads. Their times are exact enough to spot a script's
    replies, and a newer copy of the site can lack only whole threads."""

    is_saved_page_by_page: bool = False
    """A folder may hold any few pages of a site, so only its members show which site that is."""

    has_mailing_lists: bool = False
    """Each `site` is a venue, and no archive is known to be complete. A reply gives `references`
    and repeats the subject. Ids are unique everywhere, so `name` is the origin of all its posts."""
