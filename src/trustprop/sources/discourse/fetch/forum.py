"""Fetching a forum: first which topics have changed, and then those topics."""

import os
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from trustprop.base.errors import InputError, TrustpropError
from trustprop.base.notes import note
from trustprop.sources.discourse.fetch.erasing import remove_people
from trustprop.sources.discourse.fetch.listing import Listing
from trustprop.sources.fetching.client import (
    AGENT,
    Client,
    RefusedError,
    checked_address,
    token_for,
)
from trustprop.sources.fetching.folder import Fields, Folder, only, opened
from trustprop.sources.fetching.waiting import duration

_KEY, _USERNAME = "DISCOURSE_API_KEY", "DISCOURSE_API_USERNAME"
# Discourse allows 50 requests in 10 seconds and 200 a minute, or 60 a minute with an admin's key.
_VISITOR_PACE, _KEY_PACE = {10: 30, 60: 180}, {10: 30, 60: 55}

_REREAD = 100  # a topic's last posts, which are read again whenever it changes
# Views, reads and the like are left out, or every fetch would change the file.
_OF_TOPICS = (
    *("id", "title", "slug", "category_id", "tags", "archetype", "visible", "closed", "archived"),
    *("created_at", "last_posted_at", "deleted_at", "accepted_answer"),
)
_OF_TOMBSTONES = ("id", "topic_id", "post_number", "post_type", "created_at", "updated_at")
_OF_POSTS = (
    *_OF_TOMBSTONES,
    *("user_id", "username", "name", "avatar_template", "cooked", "reply_to_post_number"),
    *("actions_summary", "accepted_answer", "hidden", "deleted_at", "user_deleted", "wiki"),
    *("admin", "moderator", "action_code"),
    *("yours", "can_edit", "can_delete", "can_recover", "can_wiki"),  # these reveal a login
)


def fetch_forum(url: str, path: Path, is_private: bool, is_recheck: bool) -> None:
    """Fetch what is new in the forum whose front page is at `url` into a folder."""
    address = checked_address(url)
    name, pace = address.partition("://")[2], _KEY_PACE if is_private else _VISITOR_PACE
    with (
        forum_client(address, "`private=`" if is_private else None) as client,
        opened(path, remove_people) as folder,
    ):
        if folder.state:  # refuse another community's folder before any request
            folder.claim(f"discourse {name}", name)
        if folder.state.get("private", is_private) != is_private:
            way = "without" if is_private else "with"
            raise InputError(f"{path} was fetched {way} `private=`. Keep to that, or start anew.")
        site = _site(client, is_private)
        folder.state["private"] = is_private
        folder.claim(f"discourse {name}", name)

        listing = Listing(client, folder)
        with folder.going_on_without("topics"):
            listing.read(site, folder.begin_recheck(is_recheck))
        if (waiting := len(listing.backlog.numbers)) > pace[60]:
            note(
                f"There are {waiting:,} topics to fetch. At the pace that forums allow, that takes"
                f" at least {duration(waiting / pace[60] * 60)}. After Ctrl-C, the next run goes"
                " on."
            )
        listing.backlog.work(_Topics(client, folder, listing).fetch)
        folder.finish("topics", client.requests)


def forum_client(address: str, key_is_for: str | None) -> Client:
    """A visitor's client, or one that sends the API key, given what needs it."""
    headers = {"Accept": "application/json"}
    if not key_is_for:
        return Client(address, headers, pace=_VISITOR_PACE)
    key, username = token_for(address, _KEY), token_for(address, _USERNAME)
    if not key or not username:
        raise InputError(f"{key_is_for} needs {_KEY} and {_USERNAME} in the environment.")
    return Client(address, headers | {"Api-Key": key, "Api-Username": username}, key, _KEY_PACE)


def api_username() -> str:
    return os.environ.get(_USERNAME, "").strip().lower()


def _site(client: Client, is_private: bool) -> Fields:
    try:
        site = client.get("/site.json").data
    except RefusedError as error:
        if error.status == 403 and not error.said:
            raise TrustpropError(
                f"{error} The forum seems to block crawlers. Ask its admin to allow the user agent"
                f" {AGENT}, or for a key to give as {_KEY}, with `private=`."
            ) from None
        if error.status in (401, 403) and not is_private:
            raise TrustpropError(
                f"{error} If the forum needs a login, set {_KEY} and {_USERNAME}, and give"
                " `private=`."
            ) from None
        if error.status != 404:
            raise
        site = None
    if not isinstance(site, dict) or not site.keys() & {"categories", "default_archetype"}:
        raise InputError(
            f"There is no Discourse forum at {client.address}. Give the address of its front page."
        )
    return site


@dataclass
class _Topics:
    """Saves all of a topic's pages as one file, with a tombstone for each post that is gone."""

    client: Client
    folder: Folder
    listing: Listing

    def fetch(self, number: str) -> None:
        name = f"topics/{number}.json"
        old = self.folder.read(name)
        held = {post["id"]: post for post in old["post_stream"]["posts"]} if old else {}
        topic = self._get(f"/t/{number}.json", "post_stream")
        if topic and str(topic["id"]) == number and _is_listed(topic):
            self.listing.require_category(topic.get("category_id"))
            new = self._whole(topic, held)
            # A visitor may get a copy that was cached a minute ago. The next run looks again.
            mark = self.listing.listed.get(number, {})
            if (topic.get("last_posted_at") or "~") < (mark.get("posted") or ""):
                mark["digest"] = None
        elif old:
            stream = {"posts": [_tombstone(post) for post in held.values()]}
            new = {"post_stream": stream, "visible": False} | only(old, ("id", "category_id"))
        else:
            self.listing.listed.pop(number, None)
            return
        self.folder.write(name, _dated(new, old))

    def _whole(self, topic: Fields, held: dict[int, Fields]) -> Fields:
        posts = self._posts(topic, held)
        stream = topic["post_stream"].get("stream") or list(posts)
        for number, post in held.items():
            if number in stream:
                posts.setdefault(number, post)
            elif number not in posts and ("cooked" not in post or not self._has_moved(post)):
                posts[number] = _tombstone(post)
        ordered = sorted(posts.values(), key=lambda post: (post["post_number"], post["id"]))
        details = only(topic.get("details") or {}, ("can_edit", "can_create_post"))
        whole = {"post_stream": {"posts": ordered, "stream": stream}, "details": details}
        return whole | only(topic, _OF_TOPICS)

    def _posts(self, topic: Fields, held: dict[int, Fields]) -> dict[int, Fields]:
        """The posts of every page, except a long topic's early pages that are already saved."""
        stream = topic["post_stream"].get("stream")  # missing in the very longest topics
        posts = _by_id(topic)
        size = topic.get("chunk_size") or len(posts) or 1
        early = [] if self.folder.state.get("rechecking") else (stream or [])[:-_REREAD]
        kept = {number for number in early if "cooked" in held.get(number, ())}
        for page in count(2):
            if stream is not None:
                if not (wanted := set(stream[(page - 1) * size : page * size])):
                    break
                if wanted <= kept | posts.keys():
                    continue
            more = _by_id(self._get(f"/t/{topic['id']}.json", "post_stream", page=page))
            if more.keys() <= posts.keys():
                break
            posts |= more
        return posts

    def _has_moved(self, post: Fields) -> bool:
        """Whether the post moved to another topic, which is queued. A tombstone would hide it."""
        found = self._get(f"/posts/{int(post['id'])}.json", "topic_id")
        if not found or found["topic_id"] == post.get("topic_id"):
            return False
        home = self._get(f"/t/{int(found['topic_id'])}.json", "post_stream")
        if is_shown := bool(home and _is_listed(home)):
            self.listing.backlog.add([found["topic_id"]])
        return is_shown

    def _get(self, path: str, expected: str, **query: int) -> Fields | None:
        """The reply, or None if hidden or gone. A 403 without JSON is a firewall's, and raises."""
        try:
            return dict(self.client.get(path, expected, **query).data)
        except RefusedError as error:
            if error.status in (301, 404, 410) or (error.status == 403 and error.said):
                return None
            raise


def _by_id(page: Fields | None) -> dict[int, Fields]:
    posts = page["post_stream"]["posts"] if page else ()
    return {post["id"]: only(post, _OF_POSTS) for post in posts}


def _is_listed(topic: Fields) -> bool:
    is_message = topic.get("archetype") == "private_message"
    return topic.get("visible", True) and not topic.get("deleted_at") and not is_message


def _tombstone(post: Fields) -> Fields:
    """A stub marked hidden, not deleted: staff can restore posts; a store's deletions are final."""
    return only(post, _OF_TOMBSTONES) | {"hidden": True}


def _dated(new: Fields, old: Fields | None) -> Fields:
    """Give a file that has changed the present time as `bumped_at`.

    A store keeps the copy with the latest time, and a deletion can move a topic's own times back.
    """
    if old is None:
        return new
    if new | only(old, ("bumped_at",)) == old:
        return old
    now = datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds")
    earlier = (old.get(name) or "" for name in ("bumped_at", "last_posted_at"))
    return new | {"bumped_at": max(now.replace("+00:00", "Z"), *earlier)}
