"""Fetching a forum: first which topics have changed, and then those topics."""

from pathlib import Path

from trustprop.base.errors import InputError, TrustpropError
from trustprop.base.notes import note
from trustprop.sources.discourse.fetch.categories import Categories
from trustprop.sources.discourse.fetch.changes import Changes
from trustprop.sources.discourse.fetch.topics import TOPICS, Topics
from trustprop.sources.fetching.addresses import checked_address, token_for
from trustprop.sources.fetching.backlog import Backlog
from trustprop.sources.fetching.client import Client, RefusedError
from trustprop.sources.fetching.folder import Fields, opened
from trustprop.sources.fetching.waiting import duration

_KEY, _USERNAME = "DISCOURSE_API_KEY", "DISCOURSE_API_USERNAME"
# Discourse allows 50 requests in 10 seconds and 200 a minute, or 60 a minute with an admin's key.
_VISITOR_PACE, _KEY_PACE = {10: 30, 60: 180}, {10: 30, 60: 55}


def fetch_forum(url: str, path: Path, is_private: bool, is_recheck: bool) -> None:
    address = checked_address(url)
    name, pace = address.partition("://")[2], _KEY_PACE if is_private else _VISITOR_PACE
    with _client(address, is_private, pace) as client, opened(path) as folder:
        if folder.state:
            folder.claim(f"discourse {name}", name)
        if folder.state.get("private", is_private) != is_private:
            way = "without" if is_private else "with"
            raise InputError(f"{path} was fetched {way} `private=`. Keep to that, or start anew.")
        site = _site(client, is_private)
        folder.state["private"] = is_private
        folder.claim(f"discourse {name}", name)

        backlog, categories = Backlog(folder, TOPICS), Categories(client, folder)
        changes = Changes(client, folder, backlog, categories)
        if is_recheck and not folder.state.get("rechecking"):
            backlog.add(folder.numbers(TOPICS))
            changes.list_everything()
            folder.state["rechecking"] = True
        changes.find(site)
        if (count := len(backlog.numbers)) > pace[60]:
            note(
                f"There are {count:,} topics to fetch. At the pace that forums allow, that takes"
                f" at least {duration(count / pace[60] * 60)}. After Ctrl-C, the next run goes on."
            )
        try:
            backlog.work(Topics(client, folder, backlog, categories, changes).fetch)
        finally:
            if all(backlog.numbers.values()):  # each has had its turn
                folder.state["rechecking"] = False
        changed = sum(name.startswith(TOPICS) for name in folder.changed)
        note(f"New or changed topics: {changed:,}. Requests: {client.requests:,}.")


def _client(address: str, is_private: bool, pace: dict[int, int]) -> Client:
    """Without a key, the forum itself decides what is public."""
    headers = {"Accept": "application/json"}
    if not is_private:
        return Client(address, headers, pace=pace)
    key, username = token_for(address, _KEY), token_for(address, _USERNAME)
    if not key or not username:
        raise InputError(f"`private=` needs {_KEY} and {_USERNAME} in the environment.")
    return Client(address, headers | {"Api-Key": key, "Api-Username": username}, key, pace)


def _site(client: Client, is_private: bool) -> Fields:
    try:
        site = client.get("/site.json").data
    except RefusedError as error:
        if error.status in (401, 403) and not is_private:
            raise TrustpropError(
                f"{error} If the forum needs a login, set {_KEY} and {_USERNAME}, and give"
                " `private=`."
            ) from None
        if error.status != 404:
            raise
        site = None
    if not isinstance(site, dict) or not site.keys() & {"categories", "default_archetype"}:
        raise InputError(
            f"There is no Discourse forum at {client.address}. Give the address of its front page."
        )
    return site
