"""A topic's file: all its pages as one, with a tombstone for each post that is gone."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

from trustprop.sources.discourse.fetch.categories import Categories
from trustprop.sources.discourse.fetch.changes import Changes
from trustprop.sources.fetching import clock
from trustprop.sources.fetching.backlog import Backlog
from trustprop.sources.fetching.client import Client, RefusedError
from trustprop.sources.fetching.folder import Fields, Folder, only

TOPICS = "topics"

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
    *("yours", "can_edit", "can_delete", "can_recover", "can_wiki"),  # the signs of a login
)


@dataclass
class Topics:
    client: Client
    folder: Folder
    backlog: Backlog
    categories: Categories
    changes: Changes

    def fetch(self, number: str) -> None:
        name = f"{TOPICS}/{number}.json"
        old = self.folder.read(name)
        held = {post["id"]: post for post in old["post_stream"]["posts"]} if old else {}
        topic = self._get(f"/t/{number}.json", "post_stream")
        if topic and str(topic["id"]) == number and _is_listed(topic):
            self.categories.require(topic.get("category_id"))
            new = self._whole(topic, held)
            # A visitor may get a copy that was cached a minute ago. The next run looks again.
            mark = self.changes.listed.get(number, {})
            if (topic.get("last_posted_at") or "~") < (mark.get("posted") or ""):
                mark["digest"] = None
        elif old:
            stream = {"posts": [_tombstone(post) for post in held.values()]}
            new = {"post_stream": stream, "visible": False} | only(old, ("id", "category_id"))
        else:
            self.changes.listed.pop(number, None)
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
        """The posts of every page, but for a long topic's early pages that are already held."""
        stream = topic["post_stream"].get("stream")  # which the very longest topics lack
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
        """If so, its new topic is fetched too. A tombstone here would hide it there."""
        found = self._get(f"/posts/{int(post['id'])}.json", "topic_id")
        if not found or found["topic_id"] == post.get("topic_id"):
            return False
        home = self._get(f"/t/{int(found['topic_id'])}.json", "post_stream")
        if is_shown := bool(home and _is_listed(home)):
            self.backlog.add([found["topic_id"]])
        return is_shown

    def _get(self, path: str, expected: str, **query: int) -> Fields | None:
        """None if the forum does not show it. A firewall's 403 is no JSON, and proves nothing."""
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
    """Hidden and not deleted, since staff can restore a post, and a store's deletions are final."""
    return only(post, _OF_TOMBSTONES) | {"hidden": True}


def _dated(new: Fields, old: Fields | None) -> Fields:
    """A store takes the copy with the latest time in it, but a deletion can turn a topic's times
    back. So a file that changes gets the time of that as `bumped_at`."""
    if old is None:
        return new
    if new | only(old, ("bumped_at",)) == old:
        return old
    now = datetime.fromtimestamp(clock.now(), UTC).isoformat(timespec="milliseconds")
    earlier = (old.get(name) or "" for name in ("bumped_at", "last_posted_at"))
    return new | {"bumped_at": max(now.replace("+00:00", "Z"), *earlier)}
