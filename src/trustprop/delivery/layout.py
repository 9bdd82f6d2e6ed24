"""A digest as one screen of text."""

from collections.abc import Mapping
from datetime import date

from trustprop.attention.digest import Digest, Person, Waiting
from trustprop.base.errors import TrustpropError
from trustprop.base.notes import counted, joined, spelt_date
from trustprop.delivery.markup import Markup

_MOST = 8  # threads in a list, and names in a line
_LABELS = {"question": "Question", "chat": "Message", "issue": "Issue", "change": "Change"}


class Message:
    """The `text` of a digest, with its lists cut until it fits the service.

    handles: by their numbers, the people to notify. Those who are named are `mentioned`.
    """

    def __init__(self, digest: Digest, markup: Markup, handles: Mapping[int, str]) -> None:
        self.digest, self._markup, self._handles = digest, markup, handles
        self.period = _period(digest)
        for most in range(_MOST, 0, -1):
            self.mentioned: set[str] = set()
            self.unnotified: set[str] = set()
            self.text = markup.frame.format("\n\n".join(self._paragraphs(most)))
            if markup.fits(self.text):
                return
        raise TrustpropError("Even the shortest digest is too long for this service.")

    def _paragraphs(self, most: int) -> list[str]:
        digest, bold = self.digest, self._markup.bold.format
        paragraphs = [f"{bold('Digest')} for {self._markup.quoted(digest.name)}, {self.period}"]
        paragraphs.append(digest.news + _rest(digest))
        for heading, is_new in (("Newly waiting", True), ("Still waiting", False)):
            if threads := [each for each in digest.waiting if each.is_new == is_new]:
                lines = [self._thread(each) for each in threads[:most]]
                lines += [f"and {len(threads) - most:,} more"] * (len(threads) > most)
                paragraphs.append(self._list(heading, lines))
        if digest.thanks:
            thanks = digest.thanks.items()
            lines = [f"for {what}: {self._names(people, most)}" for what, people in thanks]
            paragraphs.append(self._list("Thank you", lines))
        return paragraphs

    def _list(self, heading: str, lines: list[str]) -> str:
        markup = self._markup
        return "\n".join([markup.bold.format(heading), *(f"{markup.bullet} {x}" for x in lines)])

    def _thread(self, thread: Waiting) -> str:
        label = _LABELS[thread.kind]
        if thread.kind in ("issue", "change") and thread.id.isdecimal() and thread.link:
            label = f"#{thread.id}"
        parts = [self._markup.linked(label, thread.link)]
        parts += [self._markup.quoted(thread.title)] if thread.title else []
        parts.append(f"waiting for a {'review' if thread.kind == 'change' else 'reply'}")
        parts += [f"since {_day(thread.since, self.digest.end)}"] if thread.since else []
        if not thread.person:
            return " ".join(parts) + ". It needs a volunteer."
        how = "Already asked" if thread.is_requested else "Suggested"
        return f"{' '.join(parts)}. {how}: {self._name(thread.person)}"

    def _names(self, people: list[Person], most: int) -> str:
        """In alphabetical order, which ranks nobody."""
        named = sorted(people[:most], key=lambda each: (each.name.casefold(), each.number))
        others = [f"{len(people) - most:,} more"] * (len(people) > most)
        return joined([*map(self._name, named), *others])

    def _name(self, person: Person) -> str:
        handle = self._handles.get(person.number)
        if handle and len(self.mentioned | {handle}) <= self._markup.most_mentions:
            self.mentioned.add(handle)
            return self._markup.mention.format(handle)
        self.unnotified.add(person.name)
        return self._markup.quoted(person.name)


def _rest(digest: Digest) -> str:
    if digest.older:
        return (
            f" Not listed: {counted(digest.older, 'waiting thread')} with no post for a long time."
        )
    return " Nothing waits." if digest.older == 0 and not digest.waiting else ""


def _period(digest: Digest) -> str:
    start, end = digest.start.date(), digest.end.date()
    if digest.start >= digest.end:
        return f"as of {spelt_date(end)}"
    return spelt_date(end) if start == end else f"{_day(start, end)} to {spelt_date(end)}"


def _day(day: date, now: date) -> str:
    return spelt_date(day).removesuffix(f" {now.year}")
