"""Where a forum's objects hold people. See `Removal`."""

from trustprop.model.marks import Erased, mark
from trustprop.sources.discourse.documents import Fields

_OF_AUTHOR = ("user_id", "username", "name", "avatar_template", "admin", "moderator", "yours")


def remove_people(fields: Fields, erased: Erased, host: str) -> list[str]:
    if "post_stream" not in fields:
        return []
    found, solution = [], fields.get("accepted_answer") or {}
    for post in fields["post_stream"]["posts"]:
        if post.get("erased") or mark(f"{host}:{post.get('user_id')}") in erased.ids:
            found.append(post.get("username"))
            for key in _OF_AUTHOR:
                post.pop(key, None)
            post |= {"cooked": "", "erased": True}
            if post["post_number"] == 1:
                fields |= {"title": "", "slug": ""}
    if solution:  # the rest is its author, its opening words, and who accepted it
        fields["accepted_answer"] = {"post_number": solution.get("post_number")}
    return list(filter(None, found))
