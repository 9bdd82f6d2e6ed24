"""The forum's categories, kept in `site.json` with its address."""

from collections.abc import Iterable

from trustprop.sources.fetching.client import Client, RefusedError
from trustprop.sources.fetching.folder import Fields, Folder, only

_FILE = "site.json"
_KEPT = ("id", "name", "slug", "parent_category_id", "read_restricted")


class Categories:
    def __init__(self, client: Client, folder: Folder) -> None:
        self._client, self._folder = client, folder
        saved = folder.read(_FILE) or {"categories": []}
        self._known = {category["id"]: category for category in saved["categories"]}
        self._asked: set[int] = set()

    def add(self, categories: Iterable[Fields]) -> None:
        self._known |= {category["id"]: only(category, _KEPT) for category in categories}
        known = [self._known[number] for number in sorted(self._known)]
        self._folder.write(_FILE, {"fetched_from": self._client.address, "categories": known})

    def require(self, number: int | None) -> None:
        """With its parents. A forum that loads its categories lazily lists only a few at first."""
        while number is not None and number not in self._asked:
            self._asked.add(number)
            if number not in self._known:
                try:
                    self.add([self._client.get(f"/c/{int(number)}/show.json").data["category"]])
                except RefusedError:
                    return
            number = self._known[number].get("parent_category_id")
