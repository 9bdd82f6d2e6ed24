"""The point of view of a page, and the links that carry it along."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self
from urllib.parse import urlencode

from trustprop import Community
from trustprop.base.notes import spelt_date
from trustprop.web.wording import METHODS


def address(page: str, query: Mapping[str, object] | None = None, /, **more: object) -> str:
    """A link without the blank parameters. It is relative, so it works under a proxy's path."""
    given = {name: value for name, value in {**(query or {}), **more}.items() if value}
    return (page or "./") + (f"?{urlencode(given)}" if given else "")


@dataclass(frozen=True)
class View:
    """A subject (a `topic`, typed words or a `path`), and its ranking's options. Blank is unset."""

    topic: str = ""
    about: str = ""
    active: bool = False
    method: str = ""
    viewer: str = ""
    as_of: str = ""
    path: str = ""

    @property
    def subject(self) -> str:
        return self.topic or self.about or self.path

    @property
    def query(self) -> dict[str, str]:
        """The view as the parameters of an address."""
        active = "yes" if self.active else ""
        return {**vars(self), "active": active, "viewer": "", "from": self.viewer}

    @property
    def on_subject(self) -> dict[str, Any]:
        """The subject as a job's arguments."""
        given = {"topic": self.topic, "about": self.about, "path": self.path}
        return {name: value for name, value in given.items() if value}

    @property
    def options(self) -> dict[str, Any]:
        """A ranking job's arguments. The date is left out: the job gets that date's community."""
        options = {"active": self.active, "method": self.method, "from_": self.viewer}
        return self.on_subject | {name: value for name, value in options.items() if value}

    def on(self, topic: str = "") -> Self:
        """The same view of another topic, or of none. A method for topics cannot rank without one,
        so it is dropped when a topic comes or goes."""
        keeps_method = bool(topic) == bool(self.topic)
        method = self.method if keeps_method else ""
        return replace(self, topic=topic, about="", path="", method=method)

    def person_address(self, person: str) -> str:
        return address("person", {"id": person, **self.query})

    def ranking_address(self) -> str:
        query = {"name": self.topic, **self.query, "topic": ""}
        return address("topic" if self.subject else "rank", query)

    def stated(self, community: Community) -> str:
        """How this view differs from the default, in words for a heading."""
        facts = []
        if self.as_of:
            facts.append(f"as of {spelt_date(date.fromisoformat(self.as_of))}")
        if self.viewer:
            facts.append(f"in the view of {community.person(self.viewer)[1]}")
        if self.method:
            facts.append(f"by {METHODS[self.method][0]}")
        return ", ".join(facts)
