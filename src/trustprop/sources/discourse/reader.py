"""A Discourse forum's JSON: a file for each topic, page or post, and `site.json`."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from trustprop.base.errors import InputError
from trustprop.base.progress import log
from trustprop.sources import limits
from trustprop.sources.collector import Collector
from trustprop.sources.tables import dates
from trustprop.sources.tables.table import LINE, Hints, Table
from trustprop.sources.tables.typed_formats import whole

_KEYS = (
    rb'"(post_stream|cooked|latest_posts|topic_list'
    rb'|category_list|categories|default_archetype|error_type)"\s*:'
)
_LIKE = 2
_BATCH = 20_000
_POSTS = {
    "topic": pl.Int64,
    "number": pl.Int64,
    "user": pl.String,
    "person": pl.String,
    "created": pl.String,
    "edited": pl.String,
    "body": pl.String,
    "score": pl.Float64,
    "accepted": pl.Boolean,
    "removed": pl.String,
}


def is_discourse(head: bytes) -> bool:
    return head.startswith((b"{", b"[")) and re.search(_KEYS, head) is not None


@dataclass
class _Topic:
    title: str | None = None
    category: int | None = None
    tags: list[str] = field(default_factory=list)
    removed: str | None = None
    solution: int | None = None
    listed: set[int] = field(default_factory=set)
    seen: set[int] = field(default_factory=set)


class Forum:
    """Gathers one forum's files, since a post's fate depends on its topic and category."""

    def __init__(self, name: str) -> None:
        self.categories: dict[int, dict[str, Any]] = {}
        self._name = name
        self._topics: dict[int, _Topic] = {}
        self._posts: list[tuple[Any, ...]] = []
        self._hosts: set[str] = set()
        self._failures = 0

    def __bool__(self) -> bool:
        return bool(self._posts)

    def add(self, name: str, documents: list[Any]) -> None:
        try:
            for item in documents:
                self._add(item)
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(
                f"{name} is not laid out as Discourse's JSON is ({error!r:.80})."
            ) from None

    def _add(self, item: dict[str, Any]) -> None:
        if "post_stream" in item:
            stream = item["post_stream"]
            number = _number(item["id"])
            topic = self._topics.setdefault(number, _Topic())
            _describe(topic, item, "")
            topic.listed.update(map(int, stream.get("stream") or ()))
            topic.solution = (item.get("accepted_answer") or {}).get("post_number", topic.solution)
            for post in stream["posts"]:
                self._add_post(post, number)
        elif "cooked" in item or "latest_posts" in item:
            for post in item.get("latest_posts", [item]):
                number = _number(post["topic_id"])
                _describe(self._topics.setdefault(number, _Topic()), post, "topic_")
                self._add_post(post, number)
        elif "error_type" in item:
            self._failures += 1
        else:
            for category in item.get("category_list", item).get("categories", ()):
                for number in category.get("subcategory_ids", ()):
                    unnamed = {
                        "name": str(number),
                        "is_restricted": False,
                        "parent": int(category["id"]),
                    }
                    self.categories.setdefault(int(number), unnamed)
                for each in (category, *category.get("subcategory_list", ())):
                    self.categories[int(each["id"])] = {"name": whole(each["name"])} | {
                        "is_restricted": bool(each.get("read_restricted")),
                        "parent": int(each.get("parent_category_id") or 0),
                    }

    def _add_post(self, post: dict[str, Any], topic: int) -> None:
        self._topics[topic].seen.add(int(post["id"]))
        if host := re.search(r"/user_avatar/([a-z0-9.-]+)/", post.get("avatar_template") or ""):
            self._hosts.add(host[1])
        removed = None
        if post.get("post_type", 1) != 1:
            removed = "whisper or notice"
        elif post.get("deleted_at") or post.get("user_deleted"):
            removed = "deleted post"
        elif post.get("hidden"):
            removed = "hidden post"
        body = whole(post.get("cooked") or post.get("raw") or "")
        if len(body) > limits.FIELD:
            raise ValueError("a post is too long")
        likes = sum(
            act.get("count", 0) for act in post.get("actions_summary") or () if act["id"] == _LIKE
        )
        username, user = post.get("username"), post.get("user_id")
        is_person = username and (user is None or user > 0)
        self._posts.append(
            (
                topic,
                _number(post["post_number"]),
                whole(str(user or username)) if is_person else None,
                whole(str(username)) if is_person else None,
                whole(post["created_at"]),
                whole(post.get("updated_at") or "") or None,
                body,
                float(likes or post.get("like_count") or 0),
                bool(post.get("accepted_answer"))
                or post["post_number"] == self._topics[topic].solution,
                removed,
            )
        )

    def read(self, into: Collector, categories: dict[int, dict[str, Any]]) -> None:
        """`categories` is from a `site.json` that was given apart from the forum's files."""
        if len(self._hosts) > 1:
            hosts = " and ".join(sorted(self._hosts))
            raise InputError(
                f"{self._name} holds the forums {hosts}. Give each as a source of its own."
            )
        host = min(self._hosts, default="forum")
        posts = pl.DataFrame(self._posts, _POSTS, orient="row").with_row_index(LINE, 1)
        table = Table(self._name, "posts", posts, {}, Hints(), into.dropped, "post")
        posts = posts.with_columns(dates.times(table, name) for name in ("created", "edited"))
        posts = posts.join(self._topic_table(self.categories or categories), "topic")
        is_first = pl.col("number") == 1
        posts = posts.with_columns(
            origin=pl.lit(host),
            id=pl.format("{}/{}", "topic", "number"),
            parent=pl.when(~is_first).then(pl.format("{}/1", "topic")),
            user=f"{host}:" + pl.col("user"),
            title=pl.when(is_first).then("title"),
            tags=pl.when(is_first & pl.col("closed").is_null()).then("tags"),
            removed=pl.coalesce("closed", "removed"),
        )
        for batch in posts.iter_slices(_BATCH):
            into.add_posts(batch)
        users = posts.filter(pl.col("removed").is_null()).select("user", "person", name="person")
        into.add("users", users.drop_nulls().unique())
        if self._hosts:
            into.add("links", pl.DataFrame({"origin": [host], "prefix": [f"https://{host}/t/"]}))
        self._report_missing(into)

    def _topic_table(self, categories: dict[int, dict[str, Any]]) -> pl.DataFrame:
        rows, namesakes = [], Counter(each["name"].lower() for each in categories.values())
        for number, topic in self._topics.items():
            closed, site = topic.removed, None if topic.category is None else str(topic.category)
            if categories and topic.category is not None:
                # A visitor's site.json leaves out the categories that a visitor may not read.
                category = categories.get(topic.category, {"is_restricted": True})
                if category["is_restricted"] or categories.get(category["parent"], {}).get(
                    "is_restricted"
                ):
                    closed = closed or "post in a restricted or unlisted category"
                else:
                    site = category["name"]
                    if namesakes[site.lower()] > 1 and category["parent"] in categories:
                        site = f"{categories[category['parent']]['name']}/{site}"
            rows.append((number, topic.title, site, topic.tags, closed))
        schema: dict[str, Any] = {
            "topic": pl.Int64,
            "title": pl.String,
            "site": pl.String,
            "tags": pl.List(pl.String),
            "closed": pl.String,
        }
        return pl.DataFrame(rows, schema, orient="row")

    def _report_missing(self, into: Collector) -> None:
        missing = {
            n: len(t.listed - t.seen) for n, t in sorted(self._topics.items()) if not t.removed
        }
        if partial := [str(number) for number, count in missing.items() if count]:
            log.warning(
                "%s topics have pages missing (%s). A forum sends 20 posts a page:"
                " save the other pages beside them.",
                f"{len(partial):,}",
                ", ".join(partial[:10]) + ", ..." * (len(partial) > 10),
            )
        into.dropped.add("post on a page that is missing", sum(missing.values()))
        into.dropped.add("file that holds the forum's error message", self._failures)


def _describe(topic: _Topic, fields: dict[str, Any], prefix: str) -> None:
    """Fill in a topic from its own JSON, or from a post's, where its fields have a `prefix`."""
    topic.title = whole(fields.get(f"{prefix}title") or "") or topic.title
    if fields.get("category_id") is not None:
        topic.category = int(fields["category_id"])
    names = [
        tag["name"] if isinstance(tag, dict) else tag for tag in fields.get(f"{prefix}tags") or ()
    ]
    topic.tags = sorted({whole(name).lower() for name in names})[: limits.TAGS] or topic.tags
    # Only a private message has no category.
    if (
        fields.get(f"{prefix}archetype") == "private_message"
        or fields.get("category_id", 0) is None
    ):
        topic.removed = "private message"
    elif fields.get(f"{prefix}visible") is False or fields.get(f"{prefix}deleted_at"):
        topic.removed = topic.removed or "post in a hidden topic"


def _number(value: Any) -> int:
    if not 0 < int(value) < 2**63:
        raise ValueError(f"the id {value}")
    return int(value)
