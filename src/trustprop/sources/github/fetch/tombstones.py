"""What stands in the place of a deleted comment or thread, so that a store learns of it."""

from trustprop.sources.fetching.folder import Fields, only


def with_tombstones(current: list[Fields], held: list[Fields]) -> list[Fields]:
    """The `current` comments, and a tombstone for each that is `held` and no longer among them."""
    ids = {comment["id"] for comment in current}
    return current + [comment_tombstone(comment) for comment in held if comment["id"] not in ids]


def comment_tombstone(comment: Fields) -> Fields:
    tombstone = only(comment, ("id", "databaseId")) | {"deleted": True}
    if replies := comment.get("replies", {}).get("nodes"):
        tombstone["replies"] = {"nodes": with_tombstones([], replies)}
    return tombstone


def thread_tombstone(thread: Fields) -> Fields:
    """With those of its comments, whose words a store would otherwise keep."""
    link = thread.get("html_url") or thread["url"]
    tombstone = {"number": thread["number"], "html_url": link, "deleted": True}
    for key in ("comment_data", "comment_regular_data", "review_data"):
        if thread.get(key):
            tombstone[key] = with_tombstones([], thread[key])
    if isinstance(thread.get("comments"), dict):  # in REST, it is a count
        tombstone["comments"] = {"nodes": with_tombstones([], thread["comments"]["nodes"])}
    return tombstone
