"""Issues and pull requests.

Three lists give all threads and comments at 100 a request. No list has a pull request's reviews,
who merged it, or what was deleted, so a thread that has changed is then completed on its own.
"""

from collections import defaultdict

from trustprop.base.progress import step
from trustprop.sources.fetching.backlog import Backlog
from trustprop.sources.fetching.client import Client, RefusedError
from trustprop.sources.fetching.folder import Fields, Folder, only
from trustprop.sources.github.fetch.lists import changed, everything
from trustprop.sources.github.fetch.tombstones import thread_tombstone, with_tombstones

_ISSUES, _PULLS = "issues", "pulls"
_INLINE, _REVIEWS = "comment_data", "review_data"
_COMMENTS = {_ISSUES: "comment_data", _PULLS: "comment_regular_data"}


class Issues:
    def __init__(self, client: Client, folder: Folder, repository: Fields) -> None:
        self._client, self._folder, self._repository = client, folder, repository
        self._path = f"/repos/{repository['full_name']}"
        self.backlog = Backlog(folder, "threads")
        self._since: Fields = folder.state.setdefault("since", {})
        # For each thread as it was last listed: its `kind`, `updated_at`, `comments` and `state`.
        self._listed: dict[str, Fields] = folder.state.setdefault("listed", {})

    def recheck(self) -> None:
        self._since.clear()
        self._doubt(set(self._listed))

    def read_lists(self) -> None:
        self._doubt(self._listed.keys() - self._folder.numbers(_ISSUES) - self._pulls())
        with step("Listing issues and pull requests"):
            path = f"{self._path}/issues"
            for page in changed(self._client, path, self._since, "threads", state="all"):
                for issue in page:
                    self._save(issue)
                self._folder.checkpoint()
        with step("Listing comments"):
            self._read_comments(_ISSUES)
            self._read_comments(_PULLS)
        self._find_deleted()

    def pulls_waiting(self) -> int:
        return len(self.backlog.numbers.keys() & self._pulls())

    def complete(self, number: str) -> None:
        if "updated_at" not in self._listed.get(number, ()) and not self._look_up(number):
            return
        kind = self._listed[number]["kind"]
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
        if kind == _PULLS:  # listed as an issue, with that issue's ids
            issue = issue | only(issue["pull_request"], ("merged_at",))
            issue |= only(held, ("id", "node_id", "url"))
        empty: Fields = {_INLINE: [], _COMMENTS[kind]: []}
        # The link comes first, since a reader knows a file by its start.
        thread = only(issue, ("html_url",)) | issue | empty | held | issue
        self._folder.write(f"{kind}/{number}.json", thread)
        self.backlog.add([number])
        self._listed[number] = mark

    def _read_comments(self, kind: str) -> None:
        for page in changed(self._client, f"{self._path}/{kind}/comments", self._since, kind):
            by_thread = defaultdict(list)
            for comment in page:
                link = comment["html_url"].partition("#")[0]
                by_thread[str(int(link.rpartition("/")[2]))].append(comment)
            for number, comments in by_thread.items():
                if not (thread := self._read(number)) or thread.get("deleted"):
                    self._doubt({number})  # as when it was opened a moment ago
                    continue
                key = _INLINE if kind == _PULLS else _COMMENTS[self._listed[number]["kind"]]
                if (merged := _in_order(thread[key] + comments)) != thread[key]:
                    self._write(number, thread | {key: merged})
                    self.backlog.add([number])
            self._folder.checkpoint()

    def _find_deleted(self) -> None:
        """No list tells of a deleted thread, but the count of open ones does if it was open.

        That count can include threads that nobody is shown, so only a change in the gap matters.
        """
        held = {number for number, mark in self._listed.items() if mark.get("state") == "open"}
        count = self._repository.get("open_issues_count", len(held))
        if len(held) - count > self._folder.state.get("open gap", len(held)):
            listed = everything(self._client, f"{self._path}/issues", state="open")
            self._doubt(gone := held - {str(issue["number"]) for issue in listed})
            held -= gone
        self._folder.state["open gap"] = len(held) - count

    def _doubt(self, numbers: set[str]) -> None:
        """Have these looked up one by one, unless a list shows them first."""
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
            # A store's deletions are final, so make sure that not all issues have been closed off.
            repository = self._client.get(self._path, "full_name").data
            if not repository.get("has_issues", True):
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
        path = f"{self._path}/pulls/{thread['number']}"
        thread |= self._client.get(path, "number").data
        for end in filter(None, (thread.get("base"), thread.get("head"))):
            if end.get("repo"):  # whose counts of stars would change the file at every fetch
                end["repo"] = only(end["repo"], ("id", "name", "full_name", "private", "html_url"))
        reviews = everything(self._client, f"{path}/reviews")
        self._recount(thread, _INLINE, "review_comments", _PULLS)
        # A token shows its owner's drafts, which are not public.
        drafts = {review["id"] for review in reviews if review["state"] == "PENDING"}
        reviews = [review for review in reviews if review["id"] not in drafts]
        inline = [c for c in thread[_INLINE] if c.get("pull_request_review_id") not in drafts]
        reviews = _in_order(with_tombstones(reviews, thread.get(_REVIEWS, [])))
        return thread | {_INLINE: inline, _REVIEWS: reviews}

    def _recount(self, thread: Fields, key: str, count: str, kind: str) -> None:
        """List a thread's comments again if GitHub counts another number than are held."""
        if thread.get(count) != sum(not comment.get("deleted") for comment in thread[key]):
            current = everything(self._client, f"{self._path}/{kind}/{thread['number']}/comments")
            thread[key] = _in_order(with_tombstones(current, thread[key]))

    def _pulls(self) -> set[str]:
        return self._folder.numbers(_PULLS)

    def _read(self, number: str) -> Fields:
        mark = self._listed.get(number)
        return (mark and self._folder.read(f"{mark['kind']}/{number}.json")) or {}

    def _write(self, number: str, thread: Fields) -> None:
        self._folder.write(f"{self._listed[number]['kind']}/{number}.json", thread)


def _in_order(comments: list[Fields]) -> list[Fields]:
    """By id. Of two copies, the later in the list stands."""
    by_id = {comment["id"]: comment for comment in comments}
    return [by_id[number] for number in sorted(by_id)]
