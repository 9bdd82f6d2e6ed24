"""Pull requests' files, reviews and merges, through the GraphQL API, many to a query."""

from collections.abc import Iterable
from functools import partial
from heapq import nlargest

import requests

from trustprop.base.notes import warn
from trustprop.sources.fetching.client import Client, RefusedError, TemporaryError
from trustprop.sources.fetching.folder import UNEXPECTED, Fields, described, only
from trustprop.sources.github.fetch.graphql import ACTOR, MORE, attempt, next_cursor, query

BATCH = 25
"""Pull requests in one query, which must end within ten seconds."""

REPOSITORY_FIELDS = ("id", "name", "full_name", "private", "html_url")

_FAILURES_IN_A_ROW = 3  # of lone pull requests; then the server is at fault, and not their size
_NODES = {
    "files": "path",
    "reviews": f"fullDatabaseId url body state submittedAt authorAssociation author {ACTOR}",
}
_DETAILS = f"""fragment Details on PullRequest {{
  id fullDatabaseId isDraft mergedAt mergedBy {ACTOR} mergeCommit {{ oid }}
  reviewRequests(first: 100) {{
    nodes {{ requestedReviewer {{ ... on User {{ login databaseId }} }} }}
  }}
  closingIssuesReferences(first: 100) {{ nodes {{ url }} }}
  files(first: 100) {{ {MORE} nodes {{ {_NODES["files"]} }} }}
  reviews(first: 100) {{ {MORE} nodes {{ {_NODES["reviews"]} }} }}
}}"""


class Pulls:
    def __init__(self, client: Client, repository: Fields) -> None:
        self._client, self._batch, self._failures = client, BATCH, 0
        self._names = dict(zip(("owner", "name"), repository["full_name"].split("/"), strict=True))
        self._base = {"repo": only(repository, REPOSITORY_FIELDS)}
        self._ahead: dict[int, Fields | None] = {}

    def details(self, number: int, waiting: Iterable[int]) -> Fields | None:
        """A pull request's details under REST's names, or None if GraphQL does not give them. The
        next of those that are `waiting` come with it."""
        if number not in self._ahead and self._failures < _FAILURES_IN_A_ROW:
            self._ask([number, *nlargest(self._batch - 1, (n for n in waiting if n < number))])
        if not (node := self._ahead.pop(number, None)):
            return None
        requested = (each["requestedReviewer"] for each in _nodes(node["reviewRequests"]))
        files, reviews = (self._all(number, name, node[name]) for name in _NODES)
        return {
            "id": int(node["fullDatabaseId"]),
            "node_id": node["id"],
            "base": self._base,
            "draft": node["isDraft"],
            "merged_at": node["mergedAt"],
            "merged_by": _user(node["mergedBy"]),
            "merge_commit_sha": (node["mergeCommit"] or {}).get("oid"),
            "requested_reviewers": [_user(each) for each in requested if each],
            "closingIssuesReferences": _nodes(node["closingIssuesReferences"]),
            "files": [{"filename": each["path"]} for each in files] if node["files"] else None,
            "review_data": list(map(_review, reviews)),
        }

    def _ask(self, numbers: list[int]) -> None:
        """A query that fails may have been too slow, so it is tried again with half as many."""
        while isinstance(found := self._client.retried(partial(self._once, numbers)), Exception):
            if len(numbers) == 1:
                self._failures += 1
                if self._failures == _FAILURES_IN_A_ROW:
                    warn(f"GraphQL fails, so pull requests come without files. {described(found)}")
                return
            numbers = numbers[: len(numbers) // 2]
            self._batch = len(numbers)
        self._ahead |= found
        self._batch, self._failures = min(self._batch + 1, BATCH), 0

    def _once(self, numbers: list[int]) -> dict[int, Fields | None] | Exception:
        """The pull requests or the failure. Only a rate limit is raised, to be waited for."""
        pulls = " ".join(f"p{n}: pullRequest(number: {n}) {{ ...Details }}" for n in numbers)
        text = "query Pulls($owner: String!, $name: String!) {"
        text += f" repository(owner: $owner, name: $name) {{ {pulls} }} }}\n{_DETAILS}"
        try:
            found = attempt(self._client, text, **self._names)["repository"]
            return {number: found[f"p{number}"] for number in numbers}
        except (TemporaryError, RefusedError, requests.RequestException, *UNEXPECTED) as error:
            if isinstance(error, TemporaryError) and error.wait is not None:
                raise
            return error

    def _all(self, number: int, name: str, page: Fields | None) -> list[Fields]:
        """Every node of a pull request's files or reviews, given their first page."""
        text = f"""query More($owner: String!, $name: String!, $number: Int!, $after: String) {{
          repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{
            {name}(first: 100, after: $after) {{ {MORE} nodes {{ {_NODES[name]} }} }}
          }} }}
        }}"""
        nodes = _nodes(page)
        while page and (after := next_cursor(page)):
            data = query(self._client, text, **self._names, number=number, after=after)
            nodes += _nodes(page := data["repository"]["pullRequest"][name])
        return nodes


def _nodes(connection: Fields | None) -> list[Fields]:
    return list(filter(None, (connection or {}).get("nodes") or ()))


def _user(actor: Fields | None) -> Fields | None:
    if not actor:
        return None
    kind = actor.get("__typename", "User")
    login = actor["login"] + "[bot]" * (kind == "Bot")
    return {"login": login, "id": actor.get("databaseId"), "type": kind}


def _review(node: Fields) -> Fields:
    return {
        "id": int(node["fullDatabaseId"]),
        "html_url": node["url"],
        "user": _user(node["author"]),
        "body": node["body"],
        "state": node["state"],
        "submitted_at": node["submittedAt"],
        "author_association": node["authorAssociation"],
    }
