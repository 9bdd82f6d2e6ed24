"""How each service writes bold text, links and mentions, and how users' text stays text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

_LONGEST = 80  # characters of a title or a name
_JOINERS = "\u200c\u200d"  # invisible, but part of some scripts' spelling


@dataclass(frozen=True)
class Markup:
    """The defaults are Markdown's. `longest` is the most characters in a message.

    replaced: the characters that have a meaning even in code, with what to write for each.
    """

    longest: int = 65_536
    bold: str = "**{}**"
    bullet: str = "-"
    link: str = "[{label}]({url})"
    mention: str = "@{}"
    most_mentions: int = 50
    frame: str = "{}"
    replaced: Mapping[str, str] = field(default_factory=dict)

    def quoted(self, text: str) -> str:
        """Users' text as code, the one form in which no service looks for mentions or links."""
        shown = (each for each in text if each.isprintable() or each.isspace() or each in _JOINERS)
        line = " ".join("".join(shown).replace("`", "'").split()) or "?"
        line = line if len(line) <= _LONGEST else line[: _LONGEST - 1].rstrip() + "…"
        return f"`{self._escaped(line)}`"

    def linked(self, label: str, url: str | None) -> str:
        if not url:
            return label
        return self.link.format(label=label, url=self._escaped(quote(url, ":/?=&#%")))

    def fits(self, message: str) -> bool:
        """Some services count a character outside UTF-16's first plane as two."""
        return len(message.encode("utf-16-le")) // 2 <= self.longest

    def _escaped(self, text: str) -> str:
        return text.translate(str.maketrans(dict(self.replaced)))
