"""Issues and pull requests, through the REST API.

Three lists give all threads and comments at 100 a request. No list has a pull request's reviews,
who merged it, or what was deleted, so each thread that has changed is then completed: with a token
in batches, by `pulls.py`, and otherwise on its own.
A deleted comment or thread leaves a tombstone in the file, which tells a store of the deletion.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from trustprop.base.progress import step
from trustprop.sources.fetching.client import Client, RefusedError, Reply, TemporaryError
from trustprop.sources.fetching.folder import Backlog, Fields, Folder, only
from trustprop.sources.fetching.waiting import server_time
from trustprop.sources.github.fetch.pulls import REPOSITORY_FIELDS, Pulls

_PAGE, _SMALLEST_PAGE = 100, 12
_TOO_SLOW = (502, 504)  # what GitHub answers if a page takes too long to make
_LAG = 60  # seconds by which a change may be late in reaching a list
_ISSUES, _PULLS = "issues", "pulls"
_INLINE, _REVIEWS = "comment_data", "review_data"
_COMMENTS = {_ISSUES: "comment_data", _PULLS: "comment_regular_data"}


class Issues:
    def __init__(
        self, client: Client, folder: Folder, repository: Fields, pulls: Pulls | None
    ) -> None:
        self._pulls, self._page_size = pulls, _PAGE
        self._client, self._folder, self._repository = client, folder, repository
        self._path = f"/repos/{repository['full_name']}"
        self.backlog = Backlog(folder, "threads")
        self._are_listed = dict.fromkeys(_COMMENTS, False)  # whether a list of comments was read
        self._since: Fields = folder.state.setdefault("since", {})
        # For each thread as it was last listed: its `kind`, `updated_at`, `comments` and `state`.
        self._listed: dict[str, Fields] = folder.state.setdefault("listed", {})

    def recheck(self) -> None:
        self._since.clear()
        self._doubt(set(self._listed))

    def read_lists(self) -> None:
        saved = self._folder.numbers(_ISSUES) | self._folder.numbers(_PULLS)
        self._doubt(self._listed.keys() - saved)
        if self._pulls and not self._folder.state.get("has files"):
            self.backlog.add(self._folder.numbers(_PULLS) & self._listed.keys())
        self._folder.state["has files"] = bool(self._pulls)
        with step("Listing issues and pull requests"):
            for page in self._changed("issues", "threads", state="all"):
                for issue in page:
                    self._save(issue)
        for kind in _COMMENTS:
            if kind == _ISSUES or _has(self._repository, kind):
                with step("Listing comments"), self._folder.going_on_without("comments"):
                    self._read_comments(kind)
                    self._are_listed[kind] = True
        self._find_deleted()

    def pulls_waiting(self) -> int:
        return len(self.backlog.numbers.keys() & self._folder.numbers(_PULLS))

    def complete(self, number: str) -> None:
        if "updated_at" not in self._listed.get(number, ()) and not self._look_up(number):
            return
        kind = self._listed[number]["kind"]
        if not _has(self._repository, kind):
            return
        thread = self._read(number)
        try:
            if kind == _PULLS:
                thread = self._with_details(thread)
            self._recount(thread, _COMMENTS[kind], "comments", _ISSUES)
        except RefusedError as error:
            if error.status not in (404, 410) or self._look_up(number):
                raise
            return
        self._write(number, thread)

    def _save(self, issue: Fields) -> None:
        number, kind = str(int(issue["number"])), _PULLS if "pull_request" in issue else _ISSUES
        mark = {"kind": kind} | only(issue, ("updated_at", "comments", "state"))
        if self._listed.get(number) == mark:
            return
        held = self._folder.read(f"{kind}/{number}.json") or {}
        held.pop("deleted", None)
        held.pop("repository", None)
        if kind == _PULLS:  # the list gives it an issue's ids, so keep the pull request's own
            issue = issue | only(issue["pull_request"], ("merged_at",))
            issue |= only(held, ("id", "node_id", "url"))
        if self._repository["private"]:  # otherwise only a pull request would tell
            issue = issue | {"repository": only(self._repository, REPOSITORY_FIELDS)}
        empty: Fields = {_INLINE: [], _COMMENTS[kind]: []}
        # Put the link first, since readers recognise a file by its first bytes.
        thread = only(issue, ("html_url",)) | issue | empty | held | issue
        self._folder.write(f"{kind}/{number}.json", thread)
        self.backlog.add([number])
        self._listed[number] = mark

    def _read_comments(self, kind: str) -> None:
        for page in self._changed(f"{kind}/comments", kind):
            by_thread = defaultdict(list)
            for comment in page:
                link = comment["html_url"].partition("#")[0]
                by_thread[str(int(link.rpartition("/")[2]))].append(comment)
            for number, comments in by_thread.items():
                if not (thread := self._read(number)) or thread.get("deleted"):
                    self._doubt({number})  # it may have been opened a moment ago
                    continue
                key = _INLINE if kind == _PULLS else _COMMENTS[self._listed[number]["kind"]]
                if (merged := _in_order(thread[key] + comments)) != thread[key]:
                    self._write(number, thread | {key: merged})
                    self.backlog.add([number])

    def _find_deleted(self) -> None:
        """Find deleted open threads, which no list names, from the repository's count of open ones.

        That count can include hidden threads, so only a change in its gap from our count matters.
        """
        held = {number for number, mark in self._listed.items() if mark.get("state") == "open"}
        count = self._repository.get("open_issues_count", len(held))
        if len(held) - count > self._folder.state.get("open gap", len(held)):
            listed = self._everything("issues", state="open")
            self._doubt(gone := held - {str(issue["number"]) for issue in listed})
            held -= gone
        self._folder.state["open gap"] = len(held) - count

    def _doubt(self, numbers: set[str]) -> None:
        """Queue these threads to be looked up one by one, unless a list shows them first."""
        self.backlog.add(numbers)
        for number in numbers & self._listed.keys():
            self._listed[number] = only(self._listed[number], ("kind",))

    def _look_up(self, number: str) -> bool:
        """Save the thread, or else its tombstone. Returns whether it is still there."""
        try:
            issue = self._client.get(f"{self._path}/issues/{number}", "number").data
        except RefusedError as error:
            if error.status not in (404, 410):
                raise
            # A store's deletions are final, so check that its kind was not just switched off.
            repository = self._client.get(self._path, "full_name").data
            if not _has(repository, self._listed.get(number, {}).get("kind", _ISSUES)):
                return False
        else:
            if issue["html_url"].startswith(f"{self._repository['html_url']}/"):  # not transferred
                self._listed.pop(number, None)
                self._save(issue)
                return True
        if thread := self._read(number):
            self._write(number, thread_tombstone(thread))
        self._listed.pop(number, None)
        return False

    def _with_details(self, thread: Fields) -> Fields:
        held_reviews, number = thread.get(_REVIEWS, []), thread["number"]
        waiting = (
            int(n) for n in self.backlog.numbers if self._listed.get(n, {}).get("kind") == _PULLS
        )
        if details := self._pulls and self._pulls.details(number, waiting):
            # GraphQL has no count of the comments on code. Only one that an earlier run saved can
            # have been deleted since.
            count = sum(not comment.get("deleted") for comment in thread[_INLINE])
            is_unsure = (count and "review_comments" in thread) or not self._are_listed[_PULLS]
            thread |= details | {"review_comments": None if is_unsure else count}
        else:
            thread |= self._client.get(f"{self._path}/pulls/{number}", "number").data
            for end in filter(None, (thread.get("base"), thread.get("head"))):
                if end.get("repo"):  # its count of stars would change the file at every fetch
                    end["repo"] = only(end["repo"], REPOSITORY_FIELDS)
            thread[_REVIEWS] = self._everything(f"pulls/{number}/reviews")
        self._recount(thread, _INLINE, "review_comments", _PULLS)
        reviews = thread[_REVIEWS]
        # A token shows its owner's drafts, which are not public.
        drafts = {review["id"] for review in reviews if review["state"] == "PENDING"}
        reviews = [review for review in reviews if review["id"] not in drafts]
        inline = [c for c in thread[_INLINE] if c.get("pull_request_review_id") not in drafts]
        reviews = _in_order(with_tombstones(reviews, held_reviews))
        count = sum(not comment.get("deleted") for comment in inline)
        return thread | {_INLINE: inline, _REVIEWS: reviews, "review_comments": count}

    def _recount(self, thread: Fields, key: str, count: str, kind: str) -> None:
        """List a thread's comments again if GitHub's count differs from the number saved."""
        if thread.get(count) != sum(not comment.get("deleted") for comment in thread[key]):
            current = self._everything(f"{kind}/{thread['number']}/comments")
            thread[key] = _in_order(with_tombstones(current, thread[key]))

    def _changed(self, path: str, key: str, **query: Any) -> Iterator[list[Fields]]:
        """Pages of what was updated since `_since[key]`, which moves on after each is processed.

        Where possible, the next page is asked for by time and not by number. GitHub refuses high
        page numbers, and an edit during the run would shift an item onto a page already read.
        """
        query |= {"sort": "updated", "direction": "asc"}
        since = latest = self._since.get(key, "")
        pages = self._pages(path, since=since or None, **query)
        while reply := next(pages, None):
            yield reply.data
            times = [item["updated_at"] for item in reply.data]
            latest = max([latest, *times])
            settled = _as_iso(server_time(reply.headers) - _LAG)
            if reply.next_page and latest > since and times == sorted(times):
                since, self._since[key] = latest, min(latest, settled)
                pages = self._pages(path, since=since, **query)
            elif times and not reply.next_page:
                after = _as_iso(datetime.fromisoformat(latest).timestamp() + 1)
                self._since[key] = min(after, settled)
            self._folder.checkpoint()

    def _everything(self, path: str, **query: Any) -> list[Fields]:
        return [item for reply in self._pages(path, **query) for item in reply.data]

    def _pages(self, path: str, **query: Any) -> Iterator[Reply]:
        """If a page is too slow, the list starts again with smaller ones, so items may repeat."""
        while True:
            try:
                yield from self._client.pages(
                    f"{self._path}/{path}", per_page=self._page_size, **query
                )
                return
            except TemporaryError as error:
                if error.status not in _TOO_SLOW or self._page_size <= _SMALLEST_PAGE:
                    raise
                self._page_size //= 2

    def _read(self, number: str) -> Fields:
        mark = self._listed.get(number)
        return (mark and self._folder.read(f"{mark['kind']}/{number}.json")) or {}

    def _write(self, number: str, thread: Fields) -> None:
        self._folder.write(f"{self._listed[number]['kind']}/{number}.json", thread)


def _has(repository: Fields, kind: str) -> bool:
    """Whether issues or pull requests are switched on."""
    return bool(repository.get("has_issues" if kind == _ISSUES else "has_pull_requests", True))


def _in_order(comments: list[Fields]) -> list[Fields]:
    """Sorted by id. Of two copies of a comment, the later in the list is kept."""
    by_id = {comment["id"]: comment for comment in comments}
    return [by_id[number] for number in sorted(by_id)]


def _as_iso(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def with_tombstones(current: list[Fields], held: list[Fields]) -> list[Fields]:
    """The `current` comments, and a tombstone for each that is `held` and no longer among them."""
    ids = {comment["id"] for comment in current}
    return current + [comment_tombstone(comment) for comment in held if comment["id"] not in ids]


def comment_tombstone(comment: Fields) -> Fields:
    tombstone = only(comment, ("id", "databaseId")) | {"deleted": True}
    if replies := comment.get("replies", {}).get("nodes"):
        tombstone["replies"] = {"nodes": with_tombstones([], replies)}
    return tombstone


def thread_tombstone(thread: Fields) -> Fields:
    """A thread's tombstone. It includes its comments' tombstones, or a store would keep them."""
    link = thread.get("html_url") or thread["url"]
    tombstone = {"number": thread["number"], "html_url": link, "deleted": True}
    for key in ("comment_data", "comment_regular_data", "review_data"):
        if thread.get(key):
            tombstone[key] = with_tombstones([], thread[key])
    if isinstance(thread.get("comments"), dict):  # in REST, it is a count
        tombstone["comments"] = {"nodes": with_tombstones([], thread["comments"]["nodes"])}
    return tombstone
