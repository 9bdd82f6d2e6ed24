"""The errors that users see.

A message names a parameter as Python does, in backticks: `as_of=`, or `date_order=dmy` with a
value. A front end calls `worded` to substitute its own name, such as a flag or a form's label.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_PARAMETER = re.compile(r"`([a-z_]+)=([^`]*)`")
_LONGEST_QUOTE = 60  # characters; enough to recognise a value, and still one line
_SUGGESTIONS = 3


class TrustpropError(Exception):
    """Something that the user can put right. The message says what.

    It is a `fact`, and perhaps `advice` that only the user of a command or a function can take.
    """

    def __init__(self, fact: str, *, advice: str = "") -> None:
        super().__init__(f"{fact} {advice}".rstrip())
        self.fact = fact


class InputError(TrustpropError, ValueError):
    """A file, table or option that cannot be used as given."""


class NotFoundError(InputError):
    """A person, topic or method that does not exist."""


class StoreError(TrustpropError):
    """A store that cannot be read or written."""


class LimitError(TrustpropError):
    """A server asks for a longer wait than we make. The next run goes on."""


class PartlyFetchedError(TrustpropError):
    """Some threads or lists could not be fetched. All the rest is current."""


def worded(message: object, name_of: Callable[[str], str]) -> str:
    """An error or a note, with each parameter that it names replaced by `name_of(parameter)`."""
    return _PARAMETER.sub(lambda found: f"{name_of(found[1])} {found[2]}".rstrip(), str(message))


def quoted(text: object) -> str:
    """Users' text for a message: short, and with control characters spelt out."""
    shown = str(text)
    return repr(shown if len(shown) <= _LONGEST_QUOTE else shown[: _LONGEST_QUOTE - 3] + "...")


def not_found(kind: str, text: str, known: Iterable[str]) -> NotFoundError:
    """The error for a misspelt name, with the nearest of the `known` ones."""
    spellings = {name.lower(): name for name in known}
    wanted = text.lower()[:_LONGEST_QUOTE]
    near = get_close_matches(wanted, spellings, n=_SUGGESTIONS)
    longer = [name for name in spellings if wanted and wanted in name and name not in near]
    near += longer[:_SUGGESTIONS]
    message = f"There is no {kind} {quoted(text)}."
    if near:
        message += f" Did you mean {' or '.join(quoted(spellings[name]) for name in near)}?"
    return NotFoundError(message)


def check_choice(parameter: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(
            f"`{parameter}=` must be one of {', '.join(choices)}; not {quoted(value)}."
        )


@contextmanager
def needing(extra: str, packages: str) -> Iterator[None]:
    """Turn an ImportError in the block into an error that says which extra to install."""
    try:
        yield
    except ImportError:
        raise InputError(f"This needs the `{extra}` extra. Run: pip install {packages}") from None
