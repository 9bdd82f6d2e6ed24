"""E-mail addresses, which are never kept or shown, and the masks under which archives hide them."""

import re
from dataclasses import dataclass

from trustprop.model.marks import mark

_LOCAL = r"(?<![\w.+'=-])[\w.+'=-]{1,80}"
_DOT = r"(?:\.| dot | ?[\[(]dot[\])] ?)"
_LABELS = rf"(?:[\w-]+{_DOT})+"
_LONG_ENDINGS = "berlin|cloud|digital|email|example|invalid|local|museum|online|systems"
# After the word "at" only a likely domain will do, or "look at numpy.linalg" would be an address.
_SPELT = rf"\s+at\s+(?={_LABELS}(?:[a-z]{{2,4}}|{_LONG_ENDINGS})\b)"
_AT = rf"(?:[@＠]| [@＠] |_at_|{_SPELT}|\s*[\[({{<]at[\])}}>]\s*|\(a\)|%40)"
_DOMAIN = rf"{_LABELS}[^\W\d][\w-]*|(?<=@)[^\W\d][\w-]*"
_ADDRESS = re.compile(rf"({_LOCAL}){_AT}({_DOMAIN})", re.IGNORECASE)
# Mailman translates "at", in one or two words.
_TRANSLATED = re.compile(rf"({_LOCAL}) ([^\W\d]+(?: [^\W\d]+)?) ((?:[\w-]+\.)+[^\W\d]{{2,}})")
_BRACKETED = re.compile(rf"<(?:mailto:)?{_TRANSLATED.pattern}>|mailto:")

# The R lists write one of four phrases for the @. Their masks turn some of a, s, n and the dot
# into @, and some of i, l and f into | or i.
_SCRAMBLED_AT = r"(?:@end\|ng\s\|rom|@ending\sfrom|m@iii@g\soii|m@ili@g\soff)"
_SCRAMBLED = re.compile(rf"(?<![^\s<(])([^\s<(]+)\s{_SCRAMBLED_AT}\s([^\s>)]+)")
_WHAT_MASKS_KEEP = str.maketrans("asn.ilf", "@@@@|||")
# In a body they write "using", as in "a fit using read.csv", so only the usual endings will do.
_USING = rf"\s+using\s+{_LABELS}(?:[a-z]{{2}}|com|edu|gov|info|net|org|{_LONG_ENDINGS})\b"

PLAIN_ADDRESS = r"[\w.%+-]+@(?:[\w-]+\.)+[a-zA-Z]{2,}"
"""A stricter pattern, for text in which "lodash@latest" and "fails at init.lua" must not match."""

_CUT = re.compile(r"(?:\.{3}|…)(?=@)")


@dataclass(frozen=True)
class Address:
    """text: in lower case, and with an @ unless it is scrambled.
    at: the word that its archive writes for an @, if any.
    """

    text: str
    at: str | None = None
    is_scrambled: bool = False

    @property
    def is_shortened(self) -> bool:
        """As Google Groups writes it: joh...@example.org."""
        return bool(_CUT.search(self.text))

    @property
    def local(self) -> str:
        return _CUT.sub("", self.text).rpartition("@")[0]

    @property
    def domain(self) -> str:
        return self.text.rpartition("@")[2]

    @property
    def link(self) -> str:
        """A hash that is the same in full and under every scrambling mask."""
        return mark("masked " + _SCRAMBLED.sub(r"\1@\2", self.text).translate(_WHAT_MASKS_KEEP))


def as_address(text: str) -> Address | None:
    """Parse text that should be an address, such as a `From` header, where any word may mean @."""
    text = text.strip().lower()
    if found := _SCRAMBLED.search(text):
        return Address(found[0], "using", is_scrambled=True)
    if found := _TRANSLATED.fullmatch(text):
        return Address(first_address(text) or f"{found[1]}@{found[3]}", found[2])
    address = first_address(text.replace("…", "..."))
    return Address(address) if address else None


def first_address(text: str) -> str | None:
    """The first address in the text, in lower case and with an @ even if it used " at "."""
    found = _ADDRESS.search(text)
    return f"{found[1].strip(chr(39))}@{re.sub(_DOT, '.', found[2])}".lower() if found else None


def without_addresses(text: str, at: str | None = None) -> str:
    """Replace each address with a space. `at` is the word that the archive writes for an @."""
    text = _BRACKETED.sub(" ", _SCRAMBLED.sub(" ", text.replace("…@", "...@")))
    if at not in (None, "at"):
        text = _spelt_with(at).sub(" ", text)
    return _ADDRESS.sub(" ", text)


def _spelt_with(at: str) -> re.Pattern[str]:
    rest = _USING if at == "using" else rf"\s+{re.escape(at)}\s+{_LABELS}[^\W\d]{{2,}}"
    return re.compile(_LOCAL + rest, re.IGNORECASE)


def address_keys(text: str) -> list[str]:
    """The accounts and links under which an address that a user types may be recorded.

    A full address gives no key of its shortened form, since a few letters fit many people.
    """
    address = as_address(text)
    return [mark(address.text), address.link] if address else []
