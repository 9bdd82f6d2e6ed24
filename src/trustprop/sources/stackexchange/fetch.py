"""Stack Exchange dumps from the Internet Archive.

`/metadata/ITEM` lists an item's files, each with its `name`, `size`, `md5` and `mtime`; it is
empty for an item that does not exist. `/download/ITEM/NAME` sends one.
"""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import platformdirs
import requests

from trustprop.base.errors import InputError, TrustpropError, not_found, quoted
from trustprop.base.notes import note
from trustprop.base.progress import Advance, step
from trustprop.sources.fetching.client import (
    CHUNK,
    Client,
    RefusedError,
    TemporaryError,
    checked_address,
)
from trustprop.sources.fetching.folder import UNEXPECTED, described, locked
from trustprop.sources.files.limits import MEGABYTE
from trustprop.sources.stackexchange.tables import host_of

_ITEM = "stackexchange"
_WANTED = re.compile(r"[a-z0-9.]+(-(Posts|Users|Votes|PostLinks))?\.7z(\.\d{3})?")


@dataclass(frozen=True)
class _Published:
    name: str
    size: int
    md5: str
    uploaded: date


def fetch_dump(site: str, item: str | None, folder: Path | None, mirror: str | None) -> list[Path]:
    """Download a site's archives into `folder`, or else the user's cache; return their paths."""
    item = item or _ITEM
    with Client(checked_address(mirror or "https://archive.org")) as client:
        files = _listing(client, item, site)
        size = sum(file.size for file in files) / 1e6
        note(f"This dump was uploaded on {min(f.uploaded for f in files)}, and is {size:,.1f} MB.")
        if item == _ITEM:
            note(
                f"The item {_ITEM} ends in April 2024. Later dumps are items of their own; give one"
                " as `item=stackexchange_20251231`."
            )
        folder = folder or platformdirs.user_cache_path("trustprop") / item
        return [_download(client, item, file, folder) for file in files]


def _listing(client: Client, item: str, site: str) -> list[_Published]:
    """The site's archive, or its archives of posts, users and votes."""
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", item):
        raise InputError(f"`item=` {quoted(item)} is no Internet Archive identifier.")
    try:
        by_host: dict[str, list[_Published]] = {}
        for file in dict(client.get(f"/metadata/{item}").data).get("files", ()):
            # Later items keep their archives in a folder.
            if _WANTED.fullmatch(name := PurePosixPath(file["name"]).name):
                uploaded = datetime.fromtimestamp(float(file["mtime"]), UTC).date()
                published = _Published(file["name"], int(file["size"]), str(file["md5"]), uploaded)
                by_host.setdefault(host_of(name), []).append(published)
    except (TrustpropError, *UNEXPECTED) as error:
        raise TrustpropError(
            f"Cannot get the list of files in {item}. {described(error)}"
        ) from None
    if not by_host:
        raise InputError(f"The item {quoted(item)} does not exist, or holds no dump.")
    wanted = re.sub(r"^https?://|(\.7z|/.*)$", "", site.strip().lower())
    for host in (wanted, f"{wanted}.stackexchange.com", f"{wanted}.com", f"{wanted}.net"):
        if host in by_host:
            return sorted(by_host[host], key=lambda file: file.name)
    raise not_found("site", site, (host.removesuffix(".stackexchange.com") for host in by_host))


def _download(client: Client, item: str, file: _Published, folder: Path) -> Path:
    """Download a file unless `folder` has it. The next run resumes one that failed."""
    target = folder / PurePosixPath(file.name).name
    if _is_whole(target, file):
        return target
    folder.mkdir(parents=True, exist_ok=True)
    # Hidden, so that no reader takes it for a dump; dated, so that a newer upload starts afresh.
    part, lock = folder / f".{target.name}.{file.uploaded}.part", folder / f".{target.name}.lock"
    with locked(lock, target), step(f"Downloading {target.name}", file.size) as advance:
        transfer = _Transfer(client, f"/download/{item}/{quote(file.name)}", file, part, advance)
        try:
            while not client.retried(transfer.attempt):
                pass
            part.replace(target)
        except TrustpropError as error:
            kept = "The next run goes on from there." if _size(part) else "Nothing was kept."
            raise TrustpropError(f"Cannot download {target.name}. {error} {kept}") from None
        finally:
            with suppress(OSError):
                if not _size(part):
                    part.unlink(missing_ok=True)
                lock.unlink()
    return target


@dataclass
class _Transfer:
    client: Client
    path: str
    file: _Published
    part: Path
    advance: Advance
    furthest: int = 0

    def attempt(self) -> bool:
        """Download more; return whether the file is whole. A cut after new bytes is no failure."""
        self._report(_size(self.part))
        before = self.furthest
        try:
            if _size(self.part) < self.file.size:
                self._receive(_size(self.part))
        except requests.RequestException:
            if self.furthest == before:
                raise
            return False
        if before < _size(self.part) < self.file.size:
            return False
        if _size(self.part) < self.file.size:
            raise TemporaryError(f"The connection to {self.client.host} ended early.")
        if not _is_whole(self.part, self.file):
            self.part.unlink(missing_ok=True)
            raise TemporaryError("Its checksum is wrong.")
        return True

    def _receive(self, start: int) -> None:
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        try:
            response = self.client.open(self.path, headers=headers)
        except RefusedError as error:
            if not start or error.status != requests.codes.range_not_satisfiable:
                raise
            self.part.unlink()
            raise TemporaryError(str(error)) from None
        with response:
            if response.status_code != requests.codes.partial_content:
                start = 0
            elif not response.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
                raise TemporaryError("The server sent another part than was asked for.")
            with self.part.open("ab" if start else "wb") as out:
                for chunk in response.iter_content(CHUNK):
                    out.write(chunk)
                    self._report(out.tell())
                    if out.tell() > self.file.size:
                        break

    def _report(self, size: int) -> None:
        if size > self.furthest:
            self.advance(size - self.furthest)
            self.furthest = size


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _is_whole(path: Path, file: _Published) -> bool:
    if not path.is_file() or _size(path) != file.size:
        return False
    digest = hashlib.md5(usedforsecurity=False)
    with path.open("rb") as stream, step("Checking the download", file.size) as advance:
        while chunk := stream.read(MEGABYTE):
            digest.update(chunk)
            advance(len(chunk))
    return digest.hexdigest() == file.md5
