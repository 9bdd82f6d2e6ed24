"""The REST API's lists, page by page."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from trustprop.base.errors import TrustpropError
from trustprop.sources.fetching.client import Client, Reply
from trustprop.sources.fetching.folder import Fields
from trustprop.sources.fetching.waiting import server_time

_PAGE = 100
_LAG = 60  # seconds by which a change may be late in reaching a list


def everything(client: Client, path: str, **query: Any) -> list[Fields]:
    return [item for reply in _pages(client, path, query) for item in reply.data]


def changed(client: Client, path: str, marks: Fields, key: str, **query: Any) -> Iterator[Any]:
    """Pages of what was updated since `marks[key]`, which moves on when a page has been taken.

    A page is asked for by the last one's latest time where possible. GitHub refuses high page
    numbers, and an edit during the run would shift an item onto a page that was already read.
    """
    query |= {"sort": "updated", "direction": "asc"}
    since = latest = marks.get(key, "")
    pages = _pages(client, path, query | {"since": since or None})
    while reply := next(pages, None):
        yield reply.data
        times = [item["updated_at"] for item in reply.data]
        latest = max([latest, *times])
        settled = _written(server_time(reply.headers) - _LAG)
        if reply.next_page and latest > since and times == sorted(times):
            since, marks[key] = latest, min(latest, settled)
            pages = _pages(client, path, query | {"since": since})
        elif times and not reply.next_page:
            marks[key] = min(_written(datetime.fromisoformat(latest).timestamp() + 1), settled)


def _written(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _pages(client: Client, path: str, query: Fields) -> Iterator[Reply]:
    reply, followed = client.get(path, list, per_page=_PAGE, **query), set()
    yield reply
    while link := reply.next_page:
        if link in followed:
            raise TrustpropError(f"The pages of {client.host}{path} lead in a circle.")
        followed.add(link)
        yield (reply := client.get(link, list))
