"""The job that downloads a community."""

import re
from pathlib import Path

from trustprop.base.errors import InputError, TrustpropError
from trustprop.base.notes import note
from trustprop.jobs.options import Location

ITEM = "stackexchange"

_GITHUB = re.compile(r"github:|(https?://)?(www\.)?github\.com/", re.IGNORECASE)
_STACK_EXCHANGE = re.compile(
    r"https?://([\w.]+\.)?((stack(exchange|overflow|apps)|serverfault|superuser|askubuntu)\.com"
    r"|mathoverflow\.net)(/|$)",
    re.IGNORECASE,
)


def fetch(
    site: str,
    *,
    item: str | None = None,
    out: Location | None = None,
    mirror: str | None = None,
    private: bool = False,
    recheck: bool = False,
) -> list[Path]:
    """Download a community, and return the paths that serve as its source.

    `site` is `github:OWNER/REPO`, a Discourse forum's address, or a Stack Exchange site. The first
    two need a folder `out`, where a later call takes only what is new, unless told to `recheck`.
    A dump is kept in `out`, or else in the user's cache, and is not fetched twice.
    """
    from trustprop.sources.discourse.fetch.forum import fetch_forum
    from trustprop.sources.fetching.backlog import UNEXPECTED, described
    from trustprop.sources.github.fetch.repository import fetch_repository

    site, folder = site.strip(), None if out is None else Path(out).expanduser()
    github = _GITHUB.match(site)
    if not github and ("://" not in site or _STACK_EXCHANGE.match(site)):
        _refuse("a Stack Exchange dump", private=private, recheck=recheck)
        return _fetch_dump(site, item or ITEM, folder, mirror or "https://archive.org")
    _refuse("a forum or repository", item=item)
    if folder is None:
        raise InputError("Give `out=` a folder, which later runs keep current.")
    try:
        if github:
            api = mirror or "https://api.github.com"
            fetch_repository(site[github.end() :], api, folder, private, recheck)
        else:
            _refuse("a forum", mirror=mirror)
            fetch_forum(site, folder, private, recheck)
    except TrustpropError:
        raise
    except UNEXPECTED as error:
        raise TrustpropError(described(error)) from error
    return [folder]


def _refuse(what: str, **options: object) -> None:
    for name, value in options.items():
        if value:
            raise InputError(f"`{name}=` does not apply to {what}.")


def _fetch_dump(site: str, item: str, folder: Path | None, mirror: str) -> list[Path]:
    from trustprop.sources.fetching.addresses import checked_address
    from trustprop.sources.fetching.client import Client
    from trustprop.sources.stackexchange import fetch as internet_archive

    with Client(checked_address(mirror)) as client:
        files = internet_archive.listing(client, item, site)
        size = sum(file.size for file in files) / 1e6
        note(f"This dump was uploaded on {min(f.uploaded for f in files)}, and is {size:,.1f} MB.")
        if item == ITEM:
            note(
                f"The item {ITEM} ends in April 2024. Later dumps are items of their own; give one"
                " as `item=stackexchange_20251231`."
            )
        folder = folder or internet_archive.default_folder(item)
        return [internet_archive.download(client, item, file, folder) for file in files]
