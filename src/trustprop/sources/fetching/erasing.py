"""Taking erased people out of the JSON that `fetch` saves."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from trustprop.model.clearing import without_names
from trustprop.model.marks import MENTIONED, Erased, typed_mark
from trustprop.sources.tables.typed_formats import whole

Fields = dict[str, Any]

Removal = Callable[[Fields, Erased, str], list[str]]
"""A platform's way to take erased people out of one object, in place, given the community's host.
It returns their names. A post of theirs keeps its ids and times, and is marked `erased`."""

_TEXTS = (
    *("title", "slug", "body", "cooked", "description", "name", "tags"),
    *("path", "filename", "diff_hunk", "label", "ref"),
)
# Readers ignore quotations, so it costs nothing to drop those that may be an erased person's.
_QUOTATION = re.compile(
    r'(?m)^[ \t]*>.*|<(aside class="quote|blockquote)(?s:.*?)</(?:aside|blockquote)>(\s*</aside>)?'
)


def erase_in(document: Fields, erased: Erased, host: str, remove: Removal) -> Erased:
    """Erase in place. Returns `erased`, with any new username of theirs that the document shows."""
    names = {name for each in _objects(document) for name in remove(each, erased, host)}
    unknown = {typed_mark(name) for name in names} - erased.names
    erased |= Erased(names=frozenset(mark + MENTIONED for mark in unknown))
    objects = list(_objects(document))
    took_part = any(each.get("erased") for each in objects)
    places = [place for each in objects for place in _texts(each)]
    texts = [holder[key] for holder, key in places]
    cleared = without_names(pl.Series(texts, dtype=pl.String), erased)
    for (holder, key), text in zip(places, cleared, strict=True):
        may_quote = key in ("body", "cooked") and (took_part or text != holder[key])
        holder[key] = _QUOTATION.sub("", text) if may_quote else text
    return erased


def _objects(value: Any) -> Iterator[Fields]:
    """Each object before those inside it, so that what the caller removes is not visited."""
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value:
        if isinstance(each, dict | list):
            yield from _objects(each)


def _texts(fields: Fields) -> Iterator[tuple[Any, Any]]:
    """The object or list that holds each text, and its key. Half a surrogate pair is mended."""
    for key in fields.keys() & _TEXTS:
        is_list = isinstance(fields[key], list)
        holder = fields[key] if is_list else fields
        places: Any = range(len(holder)) if is_list else [key]
        for place in places:
            if isinstance(holder[place], str):
                holder[place] = whole(holder[place])
                yield holder, place
