"""Download a community, or what is new in it, and print where it is."""

import re
from pathlib import Path
from typing import Annotated

from trustprop.base.errors import InputError
from trustprop.jobs.job import Option, job
from trustprop.jobs.options import Location
from trustprop.sources.platforms import PLATFORMS

Site = Annotated[
    str,
    Option(
        "SITE",
        "github:OWNER/REPO, a forum's https://HOST, or a Stack Exchange site.",
        is_positional=True,
    ),
]
Item = Annotated[str | None, Option("NAME", "A dump's item in the Internet Archive.")]
Mirror = Annotated[str | None, Option("URL", "A server in place of archive.org or GitHub's.")]
Private = Annotated[bool, Option("", "Use a token to fetch what needs a login.")]
Recheck = Annotated[bool, Option("", "Read every thread again, for edits and deletions.")]
NoWait = Annotated[bool, Option("", "Stop at GitHub's hourly limit. The next run goes on.")]


@job(has_rows=False, shown=lambda paths, given: [str(path) for path in paths])
def fetch(
    site: Site,
    *,
    item: Item = None,
    out: Annotated[
        Location | None, Option("FOLDER", "Where to keep it. A dump goes to your cache.")
    ] = None,
    mirror: Mirror = None,
    private: Private = False,
    recheck: Recheck = False,
    no_wait: NoWait = False,
) -> list[Path]:
    """Download a community, and return the paths that serve as its source.

    `site` is `github:OWNER/REPO`, a Discourse forum's address, or a Stack Exchange site. The first
    two need a folder `out`, where a later call takes only what is new, unless told to `recheck`.
    A dump is kept in `out`, or else in the user's cache, and is not fetched twice.
    """
    site, folder = site.strip(), None if out is None else Path(out).expanduser()
    fetchers = [platform.fetcher for platform in PLATFORMS if platform.fetcher]
    fetcher = max(fetchers, key=lambda each: _matched(each.address, site))
    options = {"item": item, "mirror": mirror, "private": private, "recheck": recheck}
    options |= {"no_wait": no_wait}
    options = {name: value for name, value in options.items() if value}
    for name in sorted(options.keys() - fetcher.options):
        raise InputError(f"`{name}=` does not apply to {fetcher.what}.")
    if folder is None and fetcher.needs_folder:
        raise InputError("Give `out=` a folder, which later runs keep current.")
    return fetcher.download(site, folder, **options)


def _matched(pattern: str, text: str) -> int:
    """The length of the match at the start of the text, or −1."""
    found = re.match(pattern, text)
    return found.end() if found else -1
