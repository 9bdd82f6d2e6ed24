"""Stack Exchange as a platform."""

import re
from pathlib import Path

from trustprop.model.platform import Fetcher, Platform
from trustprop.sources.stackexchange import STACK_EXCHANGE
from trustprop.sources.stackexchange.reader import StackExchange

# The address of one of its sites, or a bare name such as "beer".
_ADDRESS = (
    r"(?i)https?://([\w.]+\.)?((stack(exchange|overflow|apps)|serverfault|superuser|askubuntu)\.com"
    r"|mathoverflow\.net)(/|$)|(?!.*://)"
)


def _download(
    site: str, out: Path | None, item: str | None = None, mirror: str | None = None
) -> list[Path]:
    from trustprop.sources.stackexchange.fetch import fetch_dump

    return fetch_dump(site, item, out, mirror)


def _site_in(prefix: str) -> str | None:
    site = re.match(r"\w+://([^/]+)\.stackexchange\.com/", prefix)
    return f"{site[1].replace('.', ' ').title()} Stack Exchange" if site else None


PLATFORM = Platform(
    STACK_EXCHANGE,
    StackExchange,
    fetcher=Fetcher(
        "a Stack Exchange dump", _ADDRESS, ("item", "mirror"), _download, needs_folder=False
    ),
    community_name=_site_in,
    exports_whole_sites=True,
)
