"""E-mail addresses, which are never kept or shown."""

import hashlib
import re

_DOT = r"(?:\.| dot )"
# After the word "at" only a likely domain will do, or "look at numpy.linalg" would be an address.
_SPELT = rf"\s+at\s+(?=(?:[\w-]+{_DOT})+(?:[a-z]{{2,4}}|cloud|email|example|local|museum|online)\b)"
_AT = rf"(?:@| @ |_at_|{_SPELT}|\s*[\[({{<]at[\])}}>]\s*|%40)"
_DOMAIN = rf"(?:[\w-]+{_DOT})+[^\W\d][\w-]*|(?<=@)[^\W\d][\w-]*"
_ADDRESS = re.compile(rf"(?<![\w.+'=-])([\w.+'=-]{{1,80}}){_AT}({_DOMAIN})", re.IGNORECASE)


def first_address(text: str) -> str | None:
    """In lower case and with an @, even if it was written with " at "."""
    found = _ADDRESS.search(text)
    return f"{found[1].strip(chr(39))}@{found[2].replace(' dot ', '.')}".lower() if found else None


def without_addresses(text: str) -> str:
    return _ADDRESS.sub(" ", text)


def stand_in(text: str) -> str:
    """An id that is the same for the same address or message id, wherever it is met."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def address_keys(text: str) -> list[str]:
    """The accounts and links under which an address that a user types may be recorded."""
    address = first_address(text)
    return [stand_in(address)] if address else []
