"""A stand-in for GitHub's API, which serves threads that are laid out as in a backup."""

import re
from urllib.parse import urlencode

from fetching.servers import Answer, Service

TOKEN = "an-invented-token"
_NOT_FOUND = {"message": "Not Found"}
_LISTS = ("comment_data", "comment_regular_data", "review_data", "files")
_OF_ISSUES = (
    *("number", "title", "body", "user", "labels", "state", "html_url"),
    *("created_at", "updated_at", "closed_at", "assignees", "author_association"),
)


class GitHub(Service):
    """hourly: the requests allowed in an hour, without a token and with one."""

    def __init__(self, name, threads, discussions=()):
        super().__init__()
        self.threads = {thread["number"]: thread for thread in threads}
        self.discussions = {discussion["number"]: discussion for discussion in discussions}
        self.repository = {"id": 77, "full_name": name, "private": False, "has_discussions": True}
        self.hourly, self.deepest_page, self.refused = (60, 5000), 300, 0
        self._used, self._reset, self.largest_batch = 0, 0, 100
        self.largest_page, self.smallest_pages, self.miscounted = 100, False, set()

    def answer(self, request):
        has_token = request.headers.get("Authorization") == f"Bearer {TOKEN}"
        if not has_token and ("Authorization" in request.headers or request.body):
            return Answer({"message": "Bad credentials"}, 401)
        if request.path == "/graphql":
            return Answer(self._graphql(request.body["query"], **request.body["variables"]))
        if request.time >= self._reset:
            self._used, self._reset = 0, int(request.time) + 3600
        self._used += 1
        left = self.hourly[has_token] - self._used
        if left < 0:
            self.refused += 1
            answer = Answer({"message": "API rate limit exceeded"}, 403)
        elif self.repository["private"] and not has_token:
            answer = Answer(_NOT_FOUND, 404)
        else:
            answer = self._rest(request)
        limits = {"limit": self.hourly[has_token], "remaining": max(left, 0), "reset": self._reset}
        answer.headers |= {f"x-ratelimit-{name}": value for name, value in limits.items()}
        return answer

    def _rest(self, request):
        name = self.repository["full_name"]
        found = re.fullmatch(f"/(?:repos/{name}|repositories/77)(/.*)?", request.path, re.I)
        if not found:
            return Answer(_NOT_FOUND, 404)
        path, threads = found[1] or "", self.threads.values()
        if path.startswith("/pulls") and not self.repository.get("has_pull_requests", True):
            return Answer(_NOT_FOUND, 404)
        match path.split("/")[1:]:
            case []:
                count = sum(thread["state"] == "open" for thread in threads)
                more = {"html_url": f"https://github.com/{name}", "open_issues_count": count}
                return Answer(self.repository | more)
            case ["issues"]:
                state = request.query.get("state", "open")
                items = [_as_issue(t) for t in threads if state in ("all", t["state"])]
                for item in items:
                    item["comments"] += item["number"] in self.miscounted
            case [kind, "comments"]:
                items = [comment for thread in threads for comment in _comments(thread, kind)]
            case [_, number, *_] if int(number) not in self.threads:
                return Answer({"message": "This issue was deleted"}, 410)
            case ["issues", number]:
                return Answer(_as_issue(self.threads[int(number)]))
            case ["pulls", number]:
                return Answer(_as_pull(self.threads[int(number)]))
            case [kind, number, "comments"]:
                items = _comments(self.threads[int(number)], kind)
            case ["pulls", number, "reviews"]:
                items = self.threads[int(number)].get("review_data", [])
        return self._page(items, path, request.query)

    def _page(self, items, path, query):
        if "since" in query:
            items = [item for item in items if item["updated_at"] >= query["since"]]
        if query.get("sort") == "updated":
            is_descending = query.get("direction") != "asc"
            items = sorted(items, key=lambda item: item["updated_at"], reverse=is_descending)
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 30)), 100)
        if size > self.largest_page:
            return Answer(b"", 502)
        size = 3 if self.smallest_pages else size
        if page > self.deepest_page:
            return Answer({"message": "Pagination is limited for this resource."}, 422)
        link = f"{self.url}/repositories/77{path}?{urlencode(query | {'page': page + 1})}"
        headers = {"Link": f'<{link}>; rel="next"'} if len(items) > page * size else {}
        return Answer(items[(page - 1) * size : page * size], 200, headers)

    def _graphql(self, query, after=None, number=None, **variables):
        def connection(name, nodes, after=None):
            start = int(after or 0)
            end = start + int(re.search(rf"{name}\(first: (\d+)", query)[1])
            page = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
            return {"nodes": nodes[start:end], "pageInfo": page, "totalCount": len(nodes)}

        if "pullRequest(" in query:
            return self._pulls(query, number, after, connection)
        everything = sorted(self.discussions.values(), key=lambda d: d["updatedAt"], reverse=True)
        if "id" in variables:
            comments = (c for d in everything for c in d["comments"]["nodes"])
            replies = next(c["replies"]["nodes"] for c in comments if c["id"] == variables["id"])
            return {"data": {"node": {"replies": connection("replies", replies, after)}}}
        if number is None:
            nodes = [
                {name: d[name] for name in ("number", "updatedAt", "upvoteCount", "answerChosenAt")}
                | {"comments": {"totalCount": len(d["comments"]["nodes"])}}
                for d in everything
            ]
            return {
                "data": {"repository": {"discussions": connection("discussions", nodes, after)}}
            }
        if number not in self.discussions:
            error = {"type": "NOT_FOUND", "path": ["repository", "discussion"], "message": "None."}
            return {"data": {"repository": {"discussion": None}}, "errors": [error]}
        comments = [
            comment | {"replies": connection("replies", comment["replies"]["nodes"])}
            for comment in self.discussions[number]["comments"]["nodes"]
        ]
        node = self.discussions[number] | {"comments": connection("comments", comments, after)}
        return {"data": {"repository": {"discussion": node}}}

    def _pulls(self, query, number, after, connection):
        wanted = re.findall(r"(\w+): pullRequest\(number: (\d+)", query) or [
            ("pullRequest", number)
        ]
        if len(wanted) > self.largest_batch:
            return {"data": None, "errors": [{"message": "Something went wrong. A timeout?"}]}
        found = dict.fromkeys(alias for alias, _ in wanted)
        for alias, number in wanted:
            if pull := self.threads.get(int(number)):
                node = _as_node(pull)
                lists = (name for name in ("files", "reviews") if f"{name}(" in query)
                found[alias] = node | {name: connection(name, node[name], after) for name in lists}
        missing = [alias for alias in found if not found[alias]]
        errors = [{"type": "NOT_FOUND", "path": ["repository", alias]} for alias in missing]
        return {"data": {"repository": found}, "errors": errors}


def _actor(user):
    if not user:
        return None
    login = user["login"].removesuffix("[bot]")
    return {"__typename": user.get("type", "User"), "login": login, "databaseId": user["id"]}


def _as_node(pull):
    reviews = [
        {
            "fullDatabaseId": str(review["id"]),
            "url": review["html_url"],
            "body": review.get("body") or "",
            "state": review["state"],
            "submittedAt": review["submitted_at"],
            "authorAssociation": review.get("author_association", "NONE"),
            "author": _actor(review.get("user")),
        }
        for review in pull.get("review_data", [])
    ]
    requests = [{"requestedReviewer": _actor(each)} for each in pull.get("requested_reviewers", [])]
    return {
        "id": f"PR_{pull['id']}",
        "fullDatabaseId": str(pull["id"]),
        "isDraft": pull.get("draft", False),
        "mergedAt": pull.get("merged_at"),
        "mergedBy": _actor(pull.get("merged_by")),
        "mergeCommit": {"oid": pull.get("merge_commit_sha")} if pull.get("merged_at") else None,
        "reviewRequests": {"nodes": requests},
        "closingIssuesReferences": {"nodes": pull.get("closingIssuesReferences", [])},
        "files": [{"path": each["filename"]} for each in pull.get("files", [])],
        "reviews": reviews,
    }


def _comments(thread, kind):
    if "comment_regular_data" in thread:
        return thread["comment_regular_data" if kind == "issues" else "comment_data"]
    return thread["comment_data"] if kind == "issues" else []


def _as_pull(thread):
    own = {name: value for name, value in thread.items() if name not in _LISTS}
    inline, others = _comments(thread, "pulls"), _comments(thread, "issues")
    return own | {"comments": len(others), "review_comments": len(inline)}


def _as_issue(thread):
    if "comment_regular_data" in thread:
        own = {name: thread[name] for name in _OF_ISSUES if name in thread}
        own |= {"id": thread["id"] + 10**10, "pull_request": {"merged_at": thread.get("merged_at")}}
    else:
        own = {name: value for name, value in thread.items() if name not in _LISTS}
    return own | {"comments": len(_comments(thread, "issues"))}
