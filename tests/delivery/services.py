"""Stand-ins for the services that take a digest. Each holds to its documented limits, and records
whom a message would notify and where it would link."""

import html
import re
from dataclasses import dataclass

from fetching.discourse_server import KEY, NOT_ALLOWED, Forum
from fetching.github_server import GitHub
from fetching.repositories import WEB, time
from fetching.servers import Answer, Service
from markdown_it import MarkdownIt

SECRET = "an-invented-secret"
_MARKDOWN = MarkdownIt("gfm-like")


@dataclass
class Shown:
    text: str
    mentions: set
    links: set


def as_markdown(text, mention):
    """Mentions count anywhere but in code. So do references such as #12, which become links."""
    mentions, links, is_in_link = set(), set(), False
    for block in _MARKDOWN.parse(text):
        assert block.type != "html_block" or block.content.strip() == "<!-- trustprop digest -->"
        prose = ""
        for each in block.children or ():
            assert each.type != "html_inline"
            links |= {each.attrs[name] for name in ("href", "src") if name in each.attrs}
            is_in_link = each.type == "link_open" or (is_in_link and each.type != "link_close")
            prose += (
                " " if is_in_link or each.type == "code_inline" else each.content or each.markup
            )
        mentions |= set(re.findall(mention, prose))
        links |= set(re.findall(r"#\d+", prose))
    return Shown(text, mentions, links)


def length(text):
    return len(text.encode("utf-16-le")) // 2


class Webhook(Service):
    def __init__(self):
        super().__init__()
        self.shown = []

    @property
    def address(self):
        return f"{self.url}/hooks/{SECRET}?api_key={SECRET}"

    def answer(self, request):
        if request.path != f"/hooks/{SECRET}" or request.query.get("api_key") != SECRET:
            return Answer({"message": f"No hook at {request.path}"}, 404)
        return self.take(request)


class Slack(Webhook):
    last = 0

    def take(self, request):
        if request.time - self.last < 1:
            return Answer(b"rate_limited", 429, {"Retry-After": 1})
        parts = [block["text"] for block in request.body["blocks"]]
        if len(parts) > 50 or not all(0 < length(part["text"]) <= 3000 for part in parts):
            return Answer(b"invalid_blocks", 400)
        text = "\n\n".join(part["text"] for part in parts)
        parsed = " ".join([request.body["text"], *(p["text"] for p in parts if not p["verbatim"])])
        targets = {html.unescape(each) for each in re.findall(r"<([^|>]*)", text + parsed)}
        mentions = {each.lstrip("@") for each in targets if each.startswith(("@", "!", "#"))}
        links = {each for each in targets if not each.startswith(("@", "!", "#"))}
        mentions |= set(re.findall(r"@(here|channel|everyone)", parsed))
        self.shown.append(Shown(text, mentions, links | set(re.findall(r"\w\.\w\w+", parsed))))
        self.last = request.time
        return Answer(b"ok")


class Discord(Webhook):
    def take(self, request):
        text, allowed = request.body["content"], request.body.get("allowed_mentions")
        if not 0 < length(text) <= 2000:  # without `wait`, the loss is silent
            return Answer({"code": 50035}, 400) if request.query.get("wait") else Answer(b"", 204)
        written = set(re.findall(r"<@[!&]?(\d+)>", text)) | set(
            re.findall("@(everyone|here)", text)
        )
        is_limited = allowed is not None and not allowed["parse"]
        shown = as_markdown(text, mention=r"$^")
        shown.mentions = written & set(allowed.get("users", ())) if is_limited else written
        self.shown.append(shown)
        return Answer({"id": "1"})


class Zulip(Webhook):
    def take(self, request):
        """Slack's format is rewritten blindly, also inside code."""
        text = re.sub(r"<(\w+://[^|]*)\|([^>]*)>", r"[\2](\1)", request.body["text"])
        text = re.sub(r"(?<!\w)\*([^*\n]+)\*(?!\w)", r"**\1**", text)
        text = re.sub("<!(everyone|channel|here)>", "@**all**", text)
        if length(text) > 10_000:
            return Answer({"result": "error"}, 400)
        shown = as_markdown(text, mention=r"$^")
        shown.mentions = set(re.findall(r"@_?\*+\|?([^*]+)\*", text))
        self.shown.append(shown)
        return Answer({"result": "success"})


class Repository(GitHub):
    """login: whose token it is; None for a workflow's."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.shown, self.caches, self.requested = [], [], []
        self.login, self.collaborators, self.events = None, set(), {}

    def _rest(self, request):
        own = {"login": self.login or "github-actions[bot]", "id": 99}
        own["type"] = "User" if self.login else "Bot"
        if request.path == "/user":
            return Answer(own) if self.login else Answer({"message": "Not accessible"}, 403)
        match request.method, *request.path.split("/")[4:]:
            case "POST", "issues", number, "comments":
                comments = self.threads[int(number)]["comment_data"]
                link = f"{WEB}/issues/{number}#issuecomment-{10**6 + len(self.shown)}"
                new = {"id": 10**6 + len(self.shown), "user": own, "html_url": link}
                return self._write(new | {"created_at": time(99)}, request, comments.append)
            case "PATCH", "issues", "comments", number:
                comments = (c for thread in self.threads.values() for c in thread["comment_data"])
                return self._write(next(c for c in comments if c["id"] == int(number)), request)
            case "GET", "issues", number, "events":
                return Answer(self.events.get(int(number), []))
            case "POST", "pulls", number, "requested_reviewers":
                wanted, author = request.body["reviewers"], self.threads[int(number)]["user"]
                if not set(wanted) <= self.collaborators - {author["login"]}:
                    return Answer({"message": "Only collaborators can be asked."}, 422)
                self.requested += [(int(number), each) for each in wanted]
                self.events[int(number)] = [{"event": "review_requested"}]
                return Answer({}, 201)
            case "GET", "actions", "caches":
                found = [c for c in self.caches if c["key"].startswith(request.query["key"])]
                return Answer({"actions_caches": [c | {"file": None} for c in found]})
            case "DELETE", "actions", "caches", number:
                self.caches[:] = [each for each in self.caches if each["id"] != int(number)]
                return Answer(b"", 204)
        return super()._rest(request)

    def _write(self, comment, request, add=lambda comment: None):
        if length(body := request.body["body"]) > 65_536:
            return Answer({"message": "Body is too long"}, 422)
        comment |= {"body": body, "updated_at": time(99 + len(self.shown))}
        add(comment)
        self.shown.append(as_markdown(body, r"(?<!\w)@([\w/-]+)"))
        return Answer(comment, 201)


class Discourse(Forum):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.shown, self.is_moderated = [], False

    def answer(self, request):
        if request.method != "POST":
            return super().answer(request)
        if request.headers.get("Api-Key") != KEY:
            return Answer(NOT_ALLOWED, 403)
        shown = as_markdown(raw := request.body["raw"], r"(?<!\w)@([\w.-]+)")
        if not 20 <= length(raw) <= 32_000 or len(shown.mentions) > 10:
            return Answer({"errors": ["Sorry, that is too much."]}, 422)
        self.shown.append(shown)
        if self.is_moderated:
            return Answer({"action": "enqueued", "success": True})
        posts = self.posts(request.body["topic_id"])
        own = {"id": 10**6 + len(self.shown), "post_number": len(posts) + 1, "user_id": 99}
        own |= {"username": request.headers["Api-Username"], "cooked": _MARKDOWN.render(raw)}
        posts.append(posts[-1] | own)
        return Answer(posts[-1])
