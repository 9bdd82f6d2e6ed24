"""Queries to GitHub's GraphQL API, whose errors come with the status 200."""

from typing import Any

from trustprop.base.errors import quoted
from trustprop.sources.fetching.client import UNSTATED_WAIT, Client, RefusedError, TemporaryError
from trustprop.sources.fetching.folder import Fields
from trustprop.sources.fetching.waiting import asked_wait

ACTOR = "{ __typename login ... on User { databaseId } ... on Bot { databaseId } }"
MORE = "pageInfo { hasNextPage endCursor }"

_STATUSES = {"NOT_FOUND": 404, "FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403}


def query(client: Client, text: str, **variables: Any) -> Fields:
    return client.retried(lambda: attempt(client, text, **variables))


def attempt(client: Client, text: str, **variables: Any) -> Fields:
    """The query's data. A missing thread is null there, and so are files that GitHub cannot list,
    and a team that the token may not see."""
    url = f"{client.address.removesuffix('/v3')}/graphql"  # Enterprise has /api/v3 and /api/graphql
    reply = client.reply(url, "POST", json={"query": text, "variables": variables})
    for error in reply.data.get("errors") or ():
        kind, said, path = error.get("type", ""), error.get("message", ""), error.get("path") or []
        if (kind == "NOT_FOUND" and len(path) == 2) or {"files", "requestedReviewer"} & {*path[2:]}:
            continue
        message = f"{client.host} sent an error: {quoted(said)}."
        if kind.startswith("RATE_LIMIT") or "rate limit" in said.lower():
            # The client waits as the headers say before its next request.
            raise TemporaryError(message, 0 if asked_wait(reply.headers) else UNSTATED_WAIT)
        if kind in _STATUSES:
            raise RefusedError(message, _STATUSES[kind], said)
        raise TemporaryError(message)
    return dict(reply.data["data"])


def next_cursor(connection: Fields) -> str | None:
    page = connection["pageInfo"]
    return page["endCursor"] if page["hasNextPage"] and connection["nodes"] else None
