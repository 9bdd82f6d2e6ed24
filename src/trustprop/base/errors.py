"""The errors that users see."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class TrustpropError(Exception):
    """Something that the user can put right. The message says what."""


class InputError(TrustpropError, ValueError):
    """A file, table or option that cannot be used as given."""


class NotFoundError(InputError):
    """A person, topic or method that does not exist."""


class StoreError(TrustpropError):
    """A store that cannot be read or written."""


def quoted(text: object) -> str:
    """Users' text for a message: short, and with control characters spelt out."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def not_found(kind: str, text: str, known: Iterable[str]) -> NotFoundError:
    """The error for a misspelt name, with the nearest of the `known` ones."""
    spellings = {name.lower(): name for name in known}
    wanted = text.lower()[:100]
    near = get_close_matches(wanted, spellings, n=3)
    near += [name for name in spellings if wanted and wanted in name and name not in near][:3]
    message = f"There is no {kind} {quoted(text)}."
    if near:
        message += f" Did you mean {' or '.join(quoted(spellings[name]) for name in near)}?"
    return NotFoundError(message)


def check_choice(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{option} must be one of {', '.join(choices)}; not {quoted(value)}.")
