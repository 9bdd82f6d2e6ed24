"""Where GitHub's objects hold people. See `Removal`."""

from typing import Any

from trustprop.model.marks import Erased, mark
from trustprop.sources.github.ids import Fields
from trustprop.sources.github.users import User

_OF_AUTHOR = ("head", "files", "path", "diff_hunk", "author_association", "authorAssociation")


def remove_people(fields: Fields, erased: Erased, host: str) -> list[str]:
    found = []

    def is_theirs(value: Any) -> bool:
        user = User.of(value, host) if isinstance(value, dict) and "login" in value else None
        if user and {mark(user.account), mark(user.by_login)} & erased.ids:
            found.append(user.login)
            return True
        return False

    if is_theirs(fields.get("user") or fields.get("author")) or fields.get("erased"):
        fields |= {key: "" for key in ("title", "body") if key in fields} | {"erased": True}
        for key in _OF_AUTHOR:
            fields.pop(key, None)
    for key, value in fields.items():
        if isinstance(value, list):
            fields[key] = [each for each in value if not is_theirs(each)]
        elif is_theirs(value):
            fields[key] = None
    return found
