"""The ids of GitHub's objects, which each of its APIs writes in its own way."""

import base64
import re
from dataclasses import dataclass
from typing import Any, Self

Fields = dict[str, Any]

HOST = "github.com"

_PAGE = re.compile(
    r"https?://(?:www\.)?([\w.:-]+)/([\w.-]+/[\w.-]+)/(issues|pull|discussions)/(\d+)"
    r"(?:/files)?(?:#([a-z_-]+\d+))?",
    re.ASCII,
)
_WIDTHS = {0xCC: 1, 0xCD: 2, 0xCE: 4, 0xCF: 8}  # of MessagePack's unsigned integers, in bytes


@dataclass(frozen=True)
class Page:
    """The parts of a thread's URL. `anchor` is set if the URL points to a reply."""

    host: str
    repository: str
    section: str
    number: str
    anchor: str | None

    @classmethod
    def of(cls, fields: Fields) -> Self | None:
        """The object's page, or None if it is not a thread or reply, as with a label."""
        found = _PAGE.fullmatch(fields.get("html_url") or fields.get("url") or "")
        return cls(found[1].lower(), found[2].lower(), *found.groups()[2:]) if found else None

    @property
    def origin(self) -> str:
        return f"{self.host}/{self.repository}".removeprefix(f"{HOST}/")

    @property
    def prefix(self) -> str:
        return f"https://{self.host}/{self.repository}/"

    @property
    def address(self) -> str:
        return f"{self.section}/{self.number}"

    @property
    def link(self) -> str:
        return self.prefix + self.address


def database_id(fields: Fields) -> int | None:
    """The number that REST calls `id`. `gh` gives only a node id, which ends with that number."""
    given = fields.get("databaseId") or fields.get("id")
    if not given:
        return None
    return int(given) if str(given).isdigit() else _in_node_id(given)


def _in_node_id(node: str) -> int | None:
    """The number in a Base64 node id: old ids are text like 04:User12, new ones MessagePack."""
    _, is_new, code = node.partition("_")
    try:
        packed = base64.urlsafe_b64decode((code or node) + "==")
    except ValueError:
        return None
    if not is_new:
        found = re.fullmatch(rb"\d+:[A-Za-z]+(\d+)", packed)
        return int(found[1]) if found else None
    number, rest = None, packed[1:]
    while rest:
        width = _WIDTHS.get(rest[0], 0)
        if (not width and rest[0] > 0x7F) or len(rest) <= width:
            return None
        number, rest = int.from_bytes(rest[1 : 1 + width] or rest[:1]), rest[1 + width :]
    return number
