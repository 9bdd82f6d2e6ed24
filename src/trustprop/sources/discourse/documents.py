"""Extracting posts, topics and categories from a forum's JSON documents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from trustprop.model.platform import PRIVATE, UNLISTED, UNPROVEN
from trustprop.model.records import BY_BOT, DELETED, ERASED, FAR_FUTURE, HIDDEN
from trustprop.sources.discourse import DIGEST_FOOTER
from trustprop.sources.files import limits
from trustprop.sources.tables.typed_formats import whole

Fields = dict[str, Any]

_LIKE = 2  # the id of a like in `actions_summary`
_ORDINARY = (1, 2)  # values of `post_type`; 2 is an ordinary post in the staff's colour
_CLOSINGS = ("closed.enabled", "autoclosed.enabled", "archived.enabled")
_STAFF = ("admin", "moderator")
_EVERYONE = "everyone"
_ADDRESS = r"https?://[a-z0-9.-]+(:\d+)?(/[\w.~%-]+)*"
_SIGNS_OF_LOGIN = ("can_edit", "can_delete", "can_recover", "can_wiki", "can_create_post")


@dataclass
class Contents:
    """posts, topics: a row for each copy. `why_private` is "" for a public topic.
    streams: a `topic` and the ids of its `posts`, including posts on other pages.
    hosts: the hosts in avatars' links. address: the forum's URL, which `fetch` adds to `site.json`.
    """

    posts: list[Fields] = field(default_factory=list)
    topics: list[Fields] = field(default_factory=list)
    categories: list[Fields] = field(default_factory=list)
    streams: list[Fields] = field(default_factory=list)
    hosts: set[str] = field(default_factory=set)
    address: str | None = None
    failures: int = 0

    def add(self, document: Fields) -> None:
        if "post_stream" in document:
            posts = document["post_stream"]["posts"]
            self._add_topic(document, posts, _by_visitor(posts, document.get("details") or {}))
            if stream := document["post_stream"].get("stream"):
                self._add_stream([str(_number(post)) for post in stream], posts)
        elif "cooked" in document or "latest_posts" in document:
            self._add_lone_posts(document.get("latest_posts", [document]))
        elif "error_type" in document:
            self.failures += 1
        else:
            self.categories += _categories(document.get("category_list", document))
            self._add_export(document)
            if re.fullmatch(_ADDRESS, document.get("fetched_from") or "", re.ASCII):
                self.address = document["fetched_from"]

    def _add_topic(self, topic: Fields, posts: list[Fields], is_public: bool) -> None:
        solution = (topic.get("accepted_answer") or {}).get("post_number")
        rows = [self._post(post, _number(topic["id"]), is_public) for post in posts]
        ids = {row["number"]: row["id"] for row in rows}
        seen = _latest(rows, *map(topic.get, ("created_at", "last_posted_at", "bumped_at")))
        for row, post in zip(rows, posts, strict=True):
            row["parent"] = ids.get(post.get("reply_to_post_number"))
            row["accepted"] |= row["number"] == solution
            self.posts.append(row | {"seen": seen})
        place = {"topic": _number(topic["id"]), "seen": seen}
        closed = _closed(topic, posts, seen)
        fate = {"closed": closed, "moved_to": _moved_to(posts, closed)}
        self.topics.append(_topic(topic, "") | place | fate)

    def _add_stream(self, ids: list[str], posts: list[Fields]) -> None:
        """Record the post ids of the topic just added. Only its first page lists them all."""
        is_whole = any(post["post_number"] == 1 for post in posts)
        topic = self.topics[-1]
        self.streams.append(
            {"topic": topic["topic"], "posts": ids, "seen": topic["seen"], "is_whole": is_whole}
        )

    def _add_lone_posts(self, posts: list[Fields]) -> None:
        # A lone post may be a private message, so a missing `can_edit` is no proof of a visitor.
        is_public = _by_visitor(posts, {}) and all("can_edit" in post for post in posts)
        rows = [self._post(post, _number(post["topic_id"]), is_public) for post in posts]
        seen = _latest(rows)
        for row, post in zip(rows, posts, strict=True):
            self.posts.append(row | {"seen": seen})
            self.topics.append(_topic(post, "topic_") | {"topic": row["topic"], "seen": seen})

    def _add_export(self, export: Fields) -> None:
        """Add Discourse's own export of topics, whose posts name their authors only by id."""
        users = {user["id"]: user for user in export.get("users") or ()}
        for topic in export.get("topics") or ():
            authors = [users.get(post.get("user_id"), {}) for post in topic["posts"]]
            posts = [
                {"username": author.get("username"), "name": author.get("name")} | post
                for post, author in zip(topic["posts"], authors, strict=True)
            ]
            self._add_topic(topic, posts, is_public=False)

    def _post(self, post: Fields, topic: int, is_public: bool) -> Fields:
        if host := re.search(r"/user_avatar/([a-z0-9.-]+)/", post.get("avatar_template") or ""):
            self.hosts.add(host[1])
        body = whole(post.get("cooked") or post.get("raw") or "")
        if len(body) > limits.FIELD:
            raise ValueError("a post is too long")
        actions = post.get("actions_summary") or ()
        likes = sum(action.get("count", 0) for action in actions if action["id"] == _LIKE)
        username, user = post.get("username"), post.get("user_id")
        is_person = username and (user is None or user > 0)
        return {
            "id": str(_number(post["id"])),
            "topic": topic,
            "number": _number(post["post_number"]),
            "user": whole(str(user or username)) if is_person else None,
            "handle": whole(str(username)) if is_person else None,
            "full_name": whole(str(post.get("name") or "")),
            "created": whole(post["created_at"]),
            "edited": whole(post.get("updated_at") or "") or None,
            "body": body,
            "role": next(filter(post.get, _STAFF), "none" if "moderator" in post else None),
            "score": float(likes or post.get("like_count") or 0),
            "accepted": bool(post.get("accepted_answer")),
            "removed": _removal(post) or (None if is_public else UNPROVEN),
        }


def _by_visitor(posts: list[Fields], details: Fields) -> bool:
    """Whether the posts were fetched without a login: they allow no edit or other action."""
    actions = [action for post in posts for action in post.get("actions_summary") or ()]
    return not (
        any(action.get("can_act") or action.get("acted") for action in actions)
        or any(each.get(sign) for each in (*posts, details) for sign in _SIGNS_OF_LOGIN)
        # To a visitor, who is nobody, the posts of deleted accounts are `yours`.
        or any(post.get("yours") and post.get("username") for post in posts)
    )


def _removal(post: Fields) -> str | None:
    if post.get("post_type", 1) not in _ORDINARY:
        return "whisper or notice"
    if post.get("deleted_at") or post.get("user_deleted"):
        return DELETED
    if post.get("erased"):  # from a folder that `fetch` wrote
        return ERASED
    if (post.get("cooked") or "").rstrip().endswith(f"<p><em>{DIGEST_FOOTER}</em></p>"):
        return BY_BOT
    return HIDDEN if post.get("hidden") else None


def _closed(topic: Fields, posts: list[Fields], seen: str | None) -> str | None:
    """When the topic was closed or archived (`seen` without a notice), or "" if it is open."""
    if not (topic.get("closed") or topic.get("archived")):
        return "" if "closed" in topic else None
    notices = (post["created_at"] for post in posts if post.get("action_code") in _CLOSINGS)
    return max(map(whole, notices), default=seen)


def _moved_to(posts: list[Fields], closed: str | None) -> list[str]:
    """The id of the topic that this one was merged into, if any. In a merge, Discourse moves the
    posts, leaves a notice with a link, and closes the topic at once."""
    for post in posts if closed else ():
        if post.get("action_code") == "split_topic" and post["created_at"][:16] == str(closed)[:16]:
            return re.findall(r'href="[^"]*/t/[^"/]+/(\d+)', post.get("cooked") or "")[:1]
    return []


def _latest(posts: list[Fields], *others: str | None) -> str | None:
    """The latest plausible time. Discourse's times share one UTC format, so they sort as text."""
    times = [post[name] for post in posts for name in ("created", "edited")]
    limit = FAR_FUTURE.isoformat()
    return max((time for time in (*times, *others) if time and time < limit), default=None)


def _topic(fields: Fields, prefix: str) -> Fields:
    """A topic's columns, from its own JSON or from a post's, where the keys have a `prefix`."""
    tags, category = fields.get(f"{prefix}tags"), fields.get("category_id")
    if tags is not None:
        names = {whole(tag["name"] if isinstance(tag, dict) else tag).lower() for tag in tags}
        tags = sorted(names)[: limits.TAGS]
    is_visible = fields.get(f"{prefix}visible")
    why_private = "" if is_visible or not prefix else None  # a lone post may not tell
    # Only a private message has no category.
    if (
        fields.get(f"{prefix}archetype") == "private_message"
        or fields.get("category_id", 0) is None
    ):
        why_private = PRIVATE
    elif is_visible is False or fields.get(f"{prefix}deleted_at"):
        why_private = UNLISTED
    return {
        "title": whole(fields.get(f"{prefix}title") or "") or None,
        "site": None if category is None else str(int(category)),
        "tags": tags,
        "why_private": why_private,
    }


def _categories(listing: Fields, key: str = "categories") -> Iterator[Fields]:
    for category in listing.get(key) or ():
        site, parent = str(int(category["id"])), category.get("parent_category_id")
        groups = category.get("permissions_params")  # in an export; empty where nobody is kept out
        yield {
            "site": site,
            "name": whole(category["name"]),
            "parent": str(int(parent)) if parent else None,
            "is_restricted": bool(
                category.get("read_restricted") or (groups and _EVERYONE not in groups)
            ),
        }
        # Only its own entry tells whether a subcategory is restricted.
        yield from (
            {"site": str(int(n)), "parent": site} for n in category.get("subcategory_ids") or ()
        )
        for below in _categories(category, "subcategory_list"):
            yield below | {"parent": below["parent"] or site}


def _number(value: Any) -> int:
    if not 0 < int(value) < 2**63:
        raise ValueError(f"the id {value}")
    return int(value)
