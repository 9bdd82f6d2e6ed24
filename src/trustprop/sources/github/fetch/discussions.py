"""Discussions: a list of what has changed, and then a query for each."""

from typing import Any

from trustprop.base.notes import warn
from trustprop.base.progress import step
from trustprop.sources.fetching.backlog import Backlog
from trustprop.sources.fetching.client import Client, RefusedError
from trustprop.sources.fetching.folder import Fields, Folder, only
from trustprop.sources.github.fetch import graphql
from trustprop.sources.github.fetch.tombstones import (
    comment_tombstone,
    thread_tombstone,
    with_tombstones,
)

_KIND = "discussions"


class Discussions:
    def __init__(self, client: Client, folder: Folder, name: str) -> None:
        self._client, self._folder = client, folder
        self._repository = dict(zip(("owner", "name"), name.split("/"), strict=True))
        self.backlog = Backlog(folder, _KIND)
        self._listed: dict[str, Fields] = folder.state.setdefault("listed discussions", {})

    def recheck(self) -> None:
        self.backlog.add(self._listed)
        self._folder.state.pop("newest discussion", None)

    def fetch(self) -> None:
        try:
            with step("Listing discussions"):
                self._read_list()
        except RefusedError as error:
            if error.status != 403:
                raise
            warn(f"Discussions are left out, since the token may not read them. {error}")
            return
        self.backlog.add(self._listed.keys() - self._folder.numbers(_KIND))
        self.backlog.work(self._fetch_one)

    def _read_list(self) -> None:
        """Down to the last run's newest; or to the end, if the count shows that some are gone."""
        state, seen, after = self._folder.state, set(), None
        newest = state.get("newest discussion", "")
        while True:
            page = self._ask(graphql.LIST, after=after)[_KIND]
            nodes = list(filter(None, page["nodes"]))
            for node in nodes:
                seen.add(number := str(int(node["number"])))
                if self._listed.get(number) != node:
                    self.backlog.add([number])
                    self._listed[number] = node
            if not (after := graphql.next_cursor(page)):
                self.backlog.add(gone := self._listed.keys() - seen)
                for number in gone:
                    del self._listed[number]
                state["discussion gap"] = len(self._listed) - page["totalCount"]
                break
            is_counted = len(self._listed) - page["totalCount"] == state.get("discussion gap")
            if is_counted and any(node["updatedAt"] <= newest for node in nodes):
                break
        times = (self._listed[number]["updatedAt"] for number in seen)
        state["newest discussion"] = max(times, default="")

    def _fetch_one(self, number: str) -> None:
        name = f"{_KIND}/{number}.json"
        held = self._folder.read(name) or {}
        comments: list[Fields] = []
        after = None
        while node := self._ask(graphql.DISCUSSION, number=int(number), after=after)["discussion"]:
            comments += map(self._with_replies, filter(None, node["comments"]["nodes"]))
            if not (after := graphql.next_cursor(node["comments"])):
                node["comments"] = _merged(comments, held, "comments")
                self._folder.write(name, only(node, ("__typename",)) | node)
                return
        if held:
            self._folder.write(name, thread_tombstone(held))
        self._listed.pop(number, None)

    def _with_replies(self, comment: Fields) -> Fields:
        page = comment["replies"]
        replies = page["nodes"]
        while after := graphql.next_cursor(page):
            data = graphql.ask(self._client, graphql.REPLIES, id=comment["id"], after=after)
            page = data["node"]["replies"]
            replies += page["nodes"]
        return comment | {"replies": {"nodes": list(filter(None, replies))}}

    def _ask(self, query: str, **variables: Any) -> Fields:
        return dict(graphql.ask(self._client, query, **self._repository, **variables)["repository"])


def _merged(current: list[Fields], held: Fields, key: str) -> Fields:
    """Comments or replies as a connection, with tombstones for those of `held` that are gone."""
    earlier = {node["id"]: node for node in held.get(key, {}).get("nodes", ())}
    nodes = []
    for node in current:
        # GitHub keeps an empty shell of a deleted comment that has replies.
        kept = comment_tombstone(node) if node.get("deletedAt") else node
        if "replies" in node:
            replies = _merged(node["replies"]["nodes"], earlier.get(node["id"], {}), "replies")
            kept = kept | {"replies": replies}
        nodes.append(kept)
    return {"nodes": with_tombstones(nodes, list(earlier.values()))}
