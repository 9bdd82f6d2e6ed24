"""A stand-in for a Discourse forum, which serves whole topics as a forum pages them."""

import re

from fetching.servers import Answer, Service

KEY = "an-invented-key"
NOT_FOUND = {"errors": ["The requested URL could not be found."], "error_type": "not_found"}
NOT_ALLOWED = {"errors": ["You are not permitted."], "error_type": "invalid_access"}
SLOW_DOWN = b"Slow down, too many requests from this IP address.\nError code: ip_10_secs_limit."


class Forum(Service):
    def __init__(self, topics, categories):
        super().__init__()
        self.topics = {topic["id"]: topic for topic in topics}
        self.categories = {category["id"]: dict(category) for category in categories}
        self.has_key, self.takes_per_page, self.deepest_page = False, False, 2000
        self.muted, self.is_lazy, self.needs_login, self.refused = set(), False, False, 0

    def posts(self, topic):
        return self.topics[topic]["post_stream"]["posts"]

    def answer(self, request):
        for window, most in ((10, 50), (60, 200)):
            if len(self.asked) > most and request.time - self.asked[-most - 1].time < window:
                self.refused += 1
                return Answer(SLOW_DOWN, 429, {"Retry-After": window})
        self.has_key = request.headers.get("Api-Key") == KEY
        if self.needs_login and not self.has_key:
            return Answer(NOT_ALLOWED, 403)
        kind, number = re.match(r"/(\w+)/?(\d*)", request.path).groups()
        query = {name: int(value) for name, value in request.query.items()}
        if kind == "latest" and query["page"] > self.deepest_page:
            return Answer({"errors": ["You supplied invalid parameters: page"]}, 400)
        route = getattr(self, f"_{kind}{'_by_id' if number else ''}", None)
        found = route and (route(int(number), **query) if number else route(**query))
        return Answer(found) if found else Answer(NOT_FOUND, 404)

    def _is_open(self, category):
        return self.has_key or not self.categories[category].get("read_restricted")

    def _shown(self):
        topics = self.topics.values()
        return [t for t in topics if self._is_open(t["category_id"]) and t.get("visible", True)]

    def _site(self):
        homes = [topic["category_id"] for topic in self._shown()]
        shown = [] if self.is_lazy else filter(self._is_open, self.categories)
        categories = [self.categories[n] | {"topic_count": homes.count(n)} for n in shown]
        return {"default_archetype": "regular", "categories": categories}

    def _c_by_id(self, number):
        return self._is_open(number) and {"category": self.categories[number]}

    def _latest(self, page=0, per_page=30, category=None):
        size = per_page if self.takes_per_page else 30
        wanted = {category} if category else self.categories.keys() - self.muted
        topics = [topic for topic in self._shown() if topic["category_id"] in wanted]
        topics = [topic for topic in topics if not self.muted & {*topic.get("tags", ())}]
        topics.sort(key=lambda topic: (topic.get("pinned", False), _bumped(topic)), reverse=True)
        listing = {"topics": [_summary(topic) for topic in topics[size * page :][:size]]}
        if len(listing["topics"]) == size:
            listing["more_topics_url"] = f"/latest?page={page + 1}"
        return {"topic_list": listing}

    def _posts(self, before=10**9):
        posts = [p for t in self._shown() for p in self.posts(t["id"]) if p["id"] < before]
        return {"latest_posts": sorted(posts, key=lambda post: -post["id"])[:50]}

    def _posts_by_id(self, number):
        topics = [n for n, topic in self.topics.items() if self._is_open(topic["category_id"])]
        return next((p for n in topics for p in self.posts(n) if p["id"] == number), None)

    def _t_by_id(self, number, page=1):
        if number not in self.topics or not self._is_open(self.topics[number]["category_id"]):
            return None
        posts = self.posts(number)
        shown = [
            post | {"reads": len(self.asked)} | ({"can_edit": True} if self.has_key else {})
            for post in posts[20 * page - 20 : 20 * page]
        ]
        stream = {"posts": shown, "stream": [post["id"] for post in posts]}
        more = {"post_stream": stream, "chunk_size": 20, "views": len(self.asked)}
        return shown and {"last_posted_at": posts[-1]["created_at"]} | self.topics[number] | more


def _bumped(topic):
    return topic["post_stream"]["posts"][-1]["created_at"]


def _summary(topic):
    posts = topic["post_stream"]["posts"]
    actions = [action for post in posts for action in post.get("actions_summary", ())]
    return {name: topic.get(name) for name in ("id", "title", "category_id", "pinned")} | {
        "bumped_at": _bumped(topic),
        "last_posted_at": topic.get("last_posted_at", _bumped(topic)),
        "posts_count": len(posts),
        "like_count": sum(action.get("count", 0) for action in actions),
    }
