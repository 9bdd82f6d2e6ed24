"""Reading a thread's or reply's fields, under their REST or GraphQL names (`gh` uses GraphQL's)."""

import re
from datetime import UTC, datetime
from typing import Any

from trustprop.model.records import DELETED, ERASED, FAR_FUTURE, HIDDEN, ROLES
from trustprop.sources.files import limits
from trustprop.sources.github.ids import Fields, Page
from trustprop.sources.tables.typed_formats import whole

_VOTES = {"+1": 1, "heart": 1, "hooray": 1, "rocket": 1, "-1": -1}
_VOTES |= {"thumbs_up": 1, "thumbs_down": -1}
_MERELY_FOLDED = ("outdated", "resolved", "duplicate")
_PAGE = 100
# GitHub's keywords, as in "fixes #12". They are ignored in HTML comments, code and quotations.
_LINKS = re.compile(
    r"(?im)<!--(?s:.*?)(?:-->|\Z)|```(?s:.*?)(?:```|\Z)|`[^`\n]*`|^[ \t]*>.*"
    r"|(?:\b(?P<fixes>close[sd]?|fix(?:e[sd])?|resolve[sd]?)|^(?P<duplicates>duplicate of)):?[ \t]+"
    r"(?:(?:https?://[^/\s]+/)?(?P<repository>[\w.-]+/[\w.-]+))?"
    r"(?:#|/(?:issues|pull|discussions)/)(?P<number>[0-9]+)\b"
)
_GITHUB_FOUNDED = datetime(2007, 1, 1)  # `gh` writes a missing time as the year 1


def items(fields: Fields, *keys: str) -> list[Fields]:
    """The items of the lists or GraphQL connections under `keys`. REST's `comments` is a count."""
    found: list[Fields] = []
    for value in map(fields.get, keys):
        listed = value.get("nodes") if isinstance(value, dict) else value
        if isinstance(listed, list):
            found += filter(None, listed)
    return found


def first(fields: Fields, *keys: str) -> Any:
    return next(filter(None, map(fields.get, keys)), None)


def time(fields: Fields, *events: str) -> datetime | None:
    """The time of the first of `events` that has one. "closed" reads `closed_at` or `closedAt`."""
    for event in events:
        if text := first(fields, f"{event}_at", f"{event}At"):
            moment = datetime.fromisoformat(text)
            if moment.tzinfo:
                moment = moment.astimezone(UTC).replace(tzinfo=None)
            if _GITHUB_FOUNDED < moment < FAR_FUTURE:
                return moment
    return None


def state(fields: Fields) -> str:
    return (fields.get("state") or "").lower()


def closing_time(thread: Fields) -> datetime | None:
    """When the thread was closed, or None. If it is closed but undated, its last change is used."""
    if state(thread) == "open" or thread.get("closed") is False:
        return None
    if state(thread) or thread.get("closed"):
        return time(thread, "closed", "merged", "updated", "created")
    return time(thread, "closed", "merged")


def merging_time(pull: Fields) -> datetime | None:
    """When a pull request was merged, or None. The issues list nests this under `pull_request`."""
    if merged := time(pull, "merged") or time(pull.get("pull_request") or {}, "merged"):
        return merged
    return closing_time(pull) if state(pull) == "merged" else None


def body(fields: Fields) -> str:
    text = whole(fields.get("body") or "")
    if len(text) > limits.FIELD:
        raise ValueError("a post is too long")
    return text


def tags(thread: Fields) -> list[str] | None:
    """The thread's labels, an issue's type and a discussion's category. None if the file has
    neither labels nor a category."""
    if "labels" not in thread and "category" not in thread:
        return None
    others = (thread.get(key) for key in ("category", "type", "issueType"))
    named = [*items(thread, "labels"), *(each for each in others if isinstance(each, dict))]
    return sorted({whole(each["name"]).lower() for each in named})[: limits.TAGS]


def role(fields: Fields) -> str | None:
    """The author's role in this repository, or None if the file does not give it."""
    given = (first(fields, "author_association", "authorAssociation") or "").lower()
    return given if given in ROLES else "none" if given else None


def paths(fields: Fields) -> list[str] | None:
    """The file of a comment on code, or a pull request's files. None if they were not saved."""
    if isinstance(fields.get("files"), list | dict):
        return [whole(first(each, "path", "filename")) for each in items(fields, "files")]
    return [whole(fields["path"])] if fields.get("path") else None


def linked(fields: Fields, kind: str, page: Page) -> list[str]:
    """The other threads of this repository that a post says it `fixes` or `duplicates`."""
    numbers = numbers_linked(body(fields), kind, page.repository)
    closed = filter(None, map(Page.of, items(fields, "closingIssuesReferences")))
    numbers |= {each.number for each in closed if kind == "fixes" and each.origin == page.origin}
    return sorted(numbers - {page.number})


def numbers_linked(text: str, kind: str, repository: str) -> set[str]:
    if kind == "duplicates" and "duplicate of" not in text.lower():  # far quicker than the pattern
        return set()
    return {
        found["number"]
        for found in _LINKS.finditer(text)
        if found[kind] and (found["repository"] or repository).lower() == repository
    }


def merge_commits(pull: Fields) -> list[str] | None:
    """The commit that a merged pull request became, or None if the file does not say."""
    commit = pull.get("merge_commit_sha") or (pull.get("mergeCommit") or {}).get("oid")
    return [whole(commit)] if commit else None


def score(fields: Fields) -> float | None:
    """Upvotes and approving reactions, less thumbs down. None if the file has neither."""
    if not fields.keys() & {"reactions", "reactionGroups", "upvoteCount"}:
        return None
    counts = dict(fields.get("reactions") or {})
    for group in items(fields, "reactionGroups"):
        counts[group["content"].lower()] = first(group, "users", "reactors")["totalCount"]
    reactions = sum(sign * counts.get(name, 0) for name, sign in _VOTES.items())
    return float(reactions + (fields.get("upvoteCount") or 0))


def removal(fields: Fields) -> str | None:
    if fields.get("deleted") or fields.get("deletedAt"):
        return DELETED
    if fields.get("erased"):  # from a folder that `fetch` wrote
        return ERASED
    in_rest = fields.get("minimized")
    reason = (fields.get("minimizedReason") or (in_rest or {}).get("reason") or "").lower()
    is_minimized = fields.get("isMinimized") or in_rest
    return HIDDEN if is_minimized and reason not in _MERELY_FOLDED else None


def is_private(thread: Fields) -> bool | None:
    """Whether the repository is private, or None if the thread does not say. Pull requests do."""
    places = [(thread.get("base") or {}).get("repo"), thread.get("repository")]
    if not (described := [each for each in places if isinstance(each, dict)]):
        return None
    return any(
        first(each, "private", "isPrivate")
        or (each.get("visibility") or "").lower() in ("private", "internal")
        for each in described
    )


def is_cut_short(listed: Any) -> bool:
    """Whether a GraphQL connection has more pages. `gh` silently stops after one full page."""
    if isinstance(listed, list):
        return len(listed) == _PAGE
    has_more = (listed.get("pageInfo") or {}).get("hasNextPage")
    return bool(has_more) or listed.get("totalCount", 0) > len(listed.get("nodes") or ())
