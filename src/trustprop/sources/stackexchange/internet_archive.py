"""Stack Exchange dumps from the Internet Archive.

`/metadata/ITEM` lists an item's files, each with its `name`, `size`, `md5` and `mtime`; it is
empty for an item that does not exist. `/download/ITEM/NAME` sends one.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import pooch
import requests
from requests.adapters import HTTPAdapter, Retry

from trustprop.base.errors import InputError, TrustpropError, not_found, quoted
from trustprop.base.progress import step
from trustprop.sources.limits import MEGABYTE
from trustprop.sources.stackexchange.tables import host_of

ATTEMPTS = 4  # the archive often fails for a moment
_TIMEOUT = 60  # seconds of silence; the archive can be slow to start sending
_BACKOFF = 0.5  # seconds, doubled with each retry
_TEMPORARY_FAILURES = (429, 500, 502, 503, 504)
_WANTED = re.compile(r"[a-z0-9.]+(-(Posts|Users|Votes))?\.7z(\.\d{3})?")


@dataclass(frozen=True)
class Published:
    name: str
    size: int
    md5: str
    uploaded: date


def listing(mirror: str, item: str, site: str) -> list[Published]:
    """The site's archive, or its archives of posts, users and votes."""
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", item):
        raise InputError(f"`item=` {quoted(item)} is no Internet Archive identifier.")
    try:
        with requests.Session() as session:
            retry = Retry(
                ATTEMPTS - 1,
                backoff_factor=_BACKOFF,
                status_forcelist=_TEMPORARY_FAILURES,
                respect_retry_after_header=False,
            )
            session.mount(mirror, HTTPAdapter(max_retries=retry))
            response = session.get(f"{mirror}/metadata/{item}", timeout=_TIMEOUT)
        response.raise_for_status()
        by_host: dict[str, list[Published]] = {}
        for file in dict(response.json()).get("files", ()):
            # Later items keep their archives in a folder.
            if _WANTED.fullmatch(name := PurePosixPath(file["name"]).name):
                uploaded = datetime.fromtimestamp(float(file["mtime"]), UTC).date()
                published = Published(file["name"], int(file["size"]), str(file["md5"]), uploaded)
                by_host.setdefault(host_of(name), []).append(published)
    except (requests.RequestException, KeyError, TypeError, ValueError) as error:
        raise TrustpropError(
            f"Cannot get the list of files in {item} from {mirror}: {_cause(error)}."
        ) from None
    if not by_host:
        raise InputError(f"The item {quoted(item)} does not exist, or holds no dump.")
    wanted = re.sub(r"^https?://|(\.7z|/.*)$", "", site.strip().lower())
    for host in (wanted, f"{wanted}.stackexchange.com", f"{wanted}.com", f"{wanted}.net"):
        if host in by_host:
            return sorted(by_host[host], key=lambda file: file.name)
    raise not_found("site", site, (host.removesuffix(".stackexchange.com") for host in by_host))


def download(mirror: str, item: str, file: Published, folder: Path) -> Path:
    """Download a file unless `folder` has it with the right checksum. A failure leaves nothing."""
    name = PurePosixPath(file.name).name
    cache = pooch.create(
        folder,
        "",
        registry={name: f"md5:{file.md5}"},
        urls={name: f"{mirror}/download/{item}/{quote(file.name)}"},
        retry_if_failed=ATTEMPTS - 1,
    )
    pooch.get_logger().setLevel("ERROR")
    with step(f"Downloading {name}", file.size) as advance:
        downloader = pooch.HTTPDownloader(_Bar(advance), chunk_size=MEGABYTE, timeout=_TIMEOUT)
        try:
            return Path(cache.fetch(name, downloader=downloader))
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if type(error) is ValueError else _cause(error)
            raise TrustpropError(f"Cannot download {name}: {cause}. Nothing was kept.") from None


def default_folder(item: str) -> Path:
    return Path(pooch.os_cache("trustprop")) / item


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.RequestException):
        return f"the connection or the server failed ({type(error).__name__})"
    return getattr(error, "strerror", None) or f"the answer is not as expected ({error!r:.80})"


class _Bar:
    """What pooch expects of a progress bar."""

    def __init__(self, advance: Callable[[int], None]) -> None:
        self.update = advance

    def reset(self) -> None:
        pass

    close = reset
