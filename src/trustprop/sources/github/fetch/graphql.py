"""GitHub's GraphQL API, which sends its errors with the status 200."""

from typing import Any

from trustprop.base.errors import quoted
from trustprop.sources.fetching.client import UNSTATED_WAIT, Client, RefusedError, TemporaryError
from trustprop.sources.fetching.folder import Fields
from trustprop.sources.fetching.waiting import asked_wait

_STATUSES = {"NOT_FOUND": 404, "FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403}
_ACTOR = "{ __typename login ... on User { databaseId } ... on Bot { databaseId } }"
_MORE = "pageInfo { hasNextPage endCursor }"
_COMMENT = (
    "id databaseId url body createdAt updatedAt deletedAt upvoteCount isAnswer isMinimized"
    f" minimizedReason author {_ACTOR}"
)

LIST = f"""query List($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    discussions(first: 100, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      totalCount {_MORE}
      nodes {{ number updatedAt upvoteCount answerChosenAt comments {{ totalCount }} }}
    }}
  }}
}}"""

DISCUSSION = f"""query Discussion($owner: String!, $name: String!, $number: Int!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    discussion(number: $number) {{
      __typename id databaseId number url title body createdAt updatedAt closed upvoteCount
      author {_ACTOR}
      category {{ name }}
      labels(first: 100) {{ nodes {{ name }} }}
      answer {{ id databaseId }}
      answerChosenAt
      answerChosenBy {_ACTOR}
      comments(first: 50, after: $after) {{
        {_MORE}
        nodes {{ {_COMMENT} replies(first: 50) {{ {_MORE} nodes {{ {_COMMENT} }} }} }}
      }}
    }}
  }}
}}"""

REPLIES = f"""query Replies($id: ID!, $after: String) {{
  node(id: $id) {{
    ... on DiscussionComment {{
      replies(first: 100, after: $after) {{ {_MORE} nodes {{ {_COMMENT} }} }}
    }}
  }}
}}"""


def ask(client: Client, query: str, **variables: Any) -> Fields:
    """The query's data. Only a discussion that is not found may be null in it."""
    url = f"{client.address.removesuffix('/v3')}/graphql"  # Enterprise has /api/v3 and /api/graphql

    def attempt() -> Fields:
        reply = client.reply(url, "POST", json={"query": query, "variables": variables})
        for error in reply.data.get("errors") or ():
            kind, said = error.get("type", ""), error.get("message", "")
            if kind == "NOT_FOUND" and error.get("path") == ["repository", "discussion"]:
                continue
            message = f"{client.host} sent an error: {quoted(said)}."
            if kind.startswith("RATE_LIMIT") or "rate limit" in said.lower():
                # The client waits as the headers say before its next request.
                raise TemporaryError(message, 0 if asked_wait(reply.headers) else UNSTATED_WAIT)
            if kind in _STATUSES:
                raise RefusedError(message, _STATUSES[kind], said)
            raise TemporaryError(message)
        return dict(reply.data["data"])

    return client.retried(attempt)


def next_cursor(connection: Fields) -> str | None:
    page = connection["pageInfo"]
    return page["endCursor"] if page["hasNextPage"] and connection["nodes"] else None
