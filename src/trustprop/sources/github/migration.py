"""GitHub's migration archive, whose objects name each other by URL, converted to REST's layout."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from trustprop.sources.github.ids import Fields

FILE_NAME = re.compile(r"(repositories|users|(issue|pull_request|discussion)[a-z_]*)_\d{6}")

_THREADS = ("issue", "pull_request", "discussion")
_VERDICTS = {0: "pending", 1: "commented", 30: "changes_requested", 40: "approved", 50: "dismissed"}
_LISTS = {
    "issue_comment": "comment_regular_data",
    "discussion_comment": "comment_data",
    "pull_request_review_comment": "comment_data",
    "pull_request_review": "review_data",
    "issue_event": "event_data",
}


class Migration:
    """Gathers an archive's objects, since a thread's replies lie in other files."""

    def __init__(self) -> None:
        self._objects: dict[str, list[Fields]] = defaultdict(list)

    def add(self, objects: list[Fields]) -> None:
        for fields in objects:
            self._objects[fields["type"]].append(fields)

    def threads(self) -> Iterator[Fields]:
        """Each thread with its replies, and then the replies whose thread is not there."""
        names = {user["url"]: user.get("name") for user in self._objects["user"]}
        private = {each["url"] for each in self._objects["repository"] if each.get("private")}

        def converted(fields: Fields) -> Fields:
            repository = "/".join(fields["url"].split("/")[:5])
            return _as_rest(fields, names) | {"repository": {"private": repository in private}}

        threads: dict[str | None, Fields] = {
            fields["url"]: converted(fields) | {key: [] for key in _LISTS.values()}
            for kind in _THREADS
            for fields in self._objects[kind]
        }
        for kind, key in _LISTS.items():
            for fields in self._objects[kind]:
                if thread := threads.get(next(filter(None, map(fields.get, _THREADS)), None)):
                    thread[key].append(_as_rest(fields, names))
                elif kind != "issue_event":
                    yield converted(fields)
        yield from threads.values()


def _as_rest(fields: Fields, names: dict[str, str | None]) -> Fields:
    def user(url: str | None) -> Fields | None:
        return {"login": _last_part(url), "name": names.get(url)} if url else None

    state: Any = fields.get("state")
    rest = {
        "html_url": re.sub(r"#r(?=\d+$)", "#discussion_r", fields.get("url") or ""),
        "id": _number(fields.get("url")),
        "user": user(fields.get("user")),
        "actor": user(fields.get("actor")),
        "draft": fields.get("work_in_progress"),
        "state": _VERDICTS.get(state, state),
        "labels": [{"name": _last_part(label)} for label in fields.get("labels") or ()],
        "reactions": Counter(each["content"] for each in fields.get("reactions") or ()),
        "in_reply_to_id": _number(fields.get("in_reply_to")),
    }
    if review := _number(fields.get("pull_request_review")):
        rest["pull_request_review_id"] = review
    if "assignees" in fields:
        rest["assignees"] = [user(url) for url in fields["assignees"] or ()]
    if "review_requests" in fields:
        asked = (each for each in fields["review_requests"] if each["reviewer_type"] == "User")
        rest["requested_reviewers"] = [user(each["reviewer"]) for each in asked]
    plain = ("title", "body", "event", "path")
    return rest | {key: fields[key] for key in fields if key in plain or key.endswith("_at")}


def _last_part(url: str) -> str:
    return unquote(re.split(r"/labels/|^https?://[^/]+/(?:apps/)?", url)[-1])


def _number(url: str | None) -> int | None:
    """A reply's id, taken from the end of its URL."""
    found = re.search(r"#\D+(\d+)$", url or "")
    return int(found[1]) if found else None
