"""Finding changed topics. A forum lists no edits or deletions, so three other lists are used.

- The top of `/latest.json` shows new topics and replies.
- `/posts.json` shows the latest 50 posts, and so what was edited or deleted among them.
- A sweep reads two more pages of `/latest.json` in each run. Counts there show deleted posts and
  new likes, and gaps show topics that are gone.

`/latest.json` leaves out muted categories and tags, and a large forum's oldest topics. Those are
found once, in each category's own list, or else by going through all of `/posts.json`.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from math import inf

from trustprop.base.errors import TrustpropError
from trustprop.base.progress import step
from trustprop.sources.fetching.client import Client, RefusedError, TemporaryError
from trustprop.sources.fetching.folder import Backlog, Fields, Folder, only

_SWEPT_PAGES = 2  # plus three other requests, so a run that finds nothing new makes five
_PER_PAGE, _POSTS_PER_PAGE = 100, 50  # an older forum sends 30 topics, whatever is asked
_START, _END = "", "~"  # before and after every time; Discourse's times sort as text
_OF_TOPICS = ("posts_count", "like_count", "has_accepted_answer", "title", "tags", "visible")
_OF_POSTS = ("updated_at", "username", "hidden", "accepted_answer", "actions_summary")
_OF_CATEGORIES = ("id", "name", "slug", "parent_category_id", "read_restricted")


class Listing:
    """Reads a forum's lists. Changed topics go into `backlog`, and categories into `site.json`."""

    def __init__(self, client: Client, folder: Folder) -> None:
        self._client, self._folder, self._state = client, folder, folder.state
        self.backlog = Backlog(folder, "topics")
        saved = folder.read("site.json") or {"categories": []}
        self._categories = {category["id"]: category for category in saved["categories"]}
        self._asked_categories: set[int] = set()
        # For each topic as it was last listed: `bumped`, `posted`, `category` and a `digest`.
        self.listed: dict[str, Fields] = self._state.setdefault("listed", {})
        self._seen: set[str] = set()
        self._last_page: list[int] = []
        self._is_capped = False

    def read(self, site: Fields, is_recheck: bool) -> None:
        """Queue the changed topics, or all on a first run or recheck. `site` is `/site.json`."""
        if is_recheck:
            self.backlog.add(self._folder.numbers("topics"))
        if is_recheck or self._state.get("per page") != _PER_PAGE:
            self._state |= {"sweep": [0, _END], "sweep to the end": True, "per page": _PER_PAGE}
        categories = site.get("categories") or []
        with step("Listing topics"):
            self._add_categories(categories)
            self._note_closed({category["id"] for category in categories})
            self.backlog.add(self.listed.keys() - self._folder.numbers("topics"))
            self._read_latest_posts()
            self._sweep(*self._read_top())
            if self._state["sweep to the end"]:
                is_short = not self._read_categories(categories)
                newest = max(map(int, self._state.get("latest posts", ())), default=0)
                self._state |= {"sweep to the end": False, "posts before": newest * is_short}
            self._read_older_posts()

    def require_category(self, number: int | None) -> None:
        """Save a category and its parents. Some forums list only a few in `/site.json`."""
        while number is not None and number not in self._asked_categories:
            self._asked_categories.add(number)
            if number not in self._categories:
                try:
                    reply = self._client.get(f"/c/{int(number)}/show.json")
                except RefusedError:
                    return
                self._add_categories([reply.data["category"]])
            number = self._categories[number].get("parent_category_id")

    def _add_categories(self, categories: Iterable[Fields]) -> None:
        self._categories |= {each["id"]: only(each, _OF_CATEGORIES) for each in categories}
        known = [self._categories[number] for number in sorted(self._categories)]
        self._folder.write("site.json", {"fetched_from": self._client.address, "categories": known})

    def _note_closed(self, categories: set[int]) -> None:
        """Queue the topics of categories that are no longer listed, and so may be private."""
        if closed := set(self._state.get("categories", ())) - categories:
            for number in self._folder.numbers("topics"):
                if (self._folder.read(f"topics/{number}.json") or {}).get("category_id") in closed:
                    self.backlog.add([number])
        self._state["categories"] = sorted(categories)

    def _read_latest_posts(self) -> None:
        known = {int(post): mark for post, mark in self._state.get("latest posts", {}).items()}
        found: dict[int, list[int]] = {}
        while not found or (known and min(found) > max(known)):
            try:
                reply = self._client.get(
                    "/posts.json", "latest_posts", before=min(found, default=None)
                )
            except RefusedError:
                return
            posts = reply.data["latest_posts"]
            page = {int(p["id"]): [int(p["topic_id"]), _digest(p, _OF_POSTS)] for p in posts}
            if page.keys() <= found.keys():
                break
            found |= page
        oldest = max(min(found, default=0), min(known, default=0))
        for post in found.keys() | known.keys():
            if post >= oldest and found.get(post) != known.get(post):
                self.backlog.add(marks[post][0] for marks in (found, known) if post in marks)
        self._state["latest posts"] = {str(post): found[post] for post in sorted(found)[-50:]}

    def _read_top(self) -> tuple[int, str]:
        """Read back to the last run's newest topic. Returns the next page and the time reached."""
        newest, page, reached = self._state.get("newest", _END), 0, _END
        while not page or reached > newest:
            page, reached = page + 1, self._read_page(page, reached)
        self._state["newest"] = max((self.listed[n]["bumped"] for n in self._seen), default=_START)
        return page, reached

    def _sweep(self, first: int, top: str) -> None:
        """Resume the sweep at the last run's page, or at `first` if that run reached the end."""
        page, reached = self._state["sweep"]
        if page <= first or reached == _START or top == _START:
            page, reached = first, top
        for done in count():
            if reached == _START or (done == _SWEPT_PAGES and not self._state["sweep to the end"]):
                return
            page, reached = page + 1, self._read_page(page, reached)
            self._state["sweep"] = [page, reached]
            self._folder.checkpoint()

    def _read_page(self, page: int, above: str) -> str:
        """Queue a page's changes and return its earliest time. `above` is the previous page's."""
        topics, has_more = self._page(page)
        if not topics and self._is_capped:  # which says nothing of the older topics
            return _START
        for topic in topics:
            number = str(int(topic["id"]))
            mark = {
                "bumped": topic["bumped_at"],
                "posted": topic.get("last_posted_at"),
                "category": topic.get("category_id"),
                "digest": _digest(topic, _OF_TOPICS),
            }
            if self.listed.get(number) != mark:
                self.backlog.add([number])
                self.listed[number] = mark
            self._seen.add(number)
        times = (topic["bumped_at"] for topic in topics if not topic.get("pinned"))
        reached = min(times, default=above) if has_more else _START
        for number in self.listed.keys() - self._seen:
            if reached < self.listed[number]["bumped"] < above:
                self.backlog.add([number])
                del self.listed[number]
        return reached

    def _read_categories(self, categories: list[Fields]) -> bool:
        """Queue the topics that a category counts and the sweep did not show. Returns whether all
        are known to be found."""
        found = defaultdict(set)
        for number, mark in self.listed.items():
            found[mark["category"]].add(number)
        counts = {each["id"]: each.get("topic_count") or 0 for each in categories}
        for category, total in counts.items():
            has_more, page = total > len(found[category]) and not self._is_capped, 0
            while has_more:
                topics, has_more = self._page(page, category=category)
                found[category] |= {str(each["id"]) for each in topics}
                page += 1
        self.backlog.add(set().union(*found.values()) - self._folder.numbers("topics"))
        is_short = any(counts.get(each, inf) > len(found[each]) for each in found)
        return not (is_short or self._is_capped)

    def _read_older_posts(self) -> None:
        """Queue every topic that is not held yet. An older forum's page covers 50 ids, not 50
        posts, so an empty one is not the end."""
        held = self._folder.numbers("topics")
        while (before := self._state.get("posts before", 0)) > 0:
            posts = self._client.get("/posts.json", "latest_posts", before=before + 1)
            ids = {int(each["id"]): str(each["topic_id"]) for each in posts.data["latest_posts"]}
            self.backlog.add(set(ids.values()) - held)
            if max(ids, default=0) > before + 1:
                raise TemporaryError(f"{self._client.host} sends the same posts for every page.")
            self._state["posts before"] = min([*ids, before + 2 - _POSTS_PER_PAGE]) - 1
            self._folder.checkpoint()

    def _page(self, page: int, **query: int) -> tuple[list[Fields], bool]:
        query |= {"page": page, "per_page": _PER_PAGE}
        try:
            reply = self._client.get("/latest.json", "topic_list", **query)
        except RefusedError as error:
            if error.status != 400 or not page:
                raise
            self._is_capped = True
            return [], False
        listing = reply.data["topic_list"]
        self._add_categories(listing.get("categories") or ())
        numbers = [topic["id"] for topic in listing["topics"]]
        if page and numbers and numbers == self._last_page:
            raise TrustpropError(f"{self._client.host} sends the same topics for every page.")
        self._last_page = numbers
        return listing["topics"], bool(listing["topics"] and listing.get("more_topics_url"))


def _digest(fields: Fields, names: tuple[str, ...]) -> int:
    return zlib.crc32(json.dumps([fields.get(name) for name in names], sort_keys=True).encode())
