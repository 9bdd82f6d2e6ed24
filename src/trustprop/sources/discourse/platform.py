"""Discourse as a platform."""

from pathlib import Path

from trustprop.model.platform import Export, Fetcher, Platform, Words
from trustprop.sources.discourse import DISCOURSE
from trustprop.sources.discourse.fetch.erasing import remove_people
from trustprop.sources.discourse.reader import Discourse
from trustprop.sources.files.exports import JSON

_ALL_CATEGORIES = "/categories.json?include_subcategories=true"


def _download(site: str, out: Path, private: bool = False, recheck: bool = False) -> list[Path]:
    from trustprop.sources.discourse.fetch.forum import fetch_forum

    fetch_forum(site, out, private, recheck)
    return [out]


PLATFORM = Platform(
    DISCOURSE,
    Discourse,
    exports=(Export("Discourse forum", signs=(rf"site{JSON}",), written=r"uploads/.*", read=""),),
    # Any web address that no other platform claims.
    fetcher=Fetcher(
        "a forum", r"(?=.*://)", ("private", "recheck"), _download, remove_people=remove_people
    ),
    words=Words(
        doubt="some name no category, and nothing shows that a visitor fetched them",
        remedy="Add their topics' files (/t/ID.json) and the forum's /site.json, or fetch them"
        " without logging in.",
        listing=f"the forum's /site.json, or its {_ALL_CATEGORIES}",
        full_listing=_ALL_CATEGORIES,
    ),
    exports_whole_threads=True,
    is_saved_page_by_page=True,
)
