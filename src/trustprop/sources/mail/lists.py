"""The name of the list that a message was sent to."""

import re

import polars as pl

from trustprop.model.addresses import without_addresses
from trustprop.sources.files.opening import File

_LIST_ID = re.compile(r"(?:<|^)([\w.-]+?)(?:\.lists?|\.mail)?(?:\.[\w-]+){1,2}>?$")
# As HyperKitty names a file, and Sympa and Google Takeout a folder.
_NAMED_BY_ADDRESS = re.compile(r"([\w.+-]+)@([\w.-]+?)(?:-\d{4}-.*)?(?:\.(?:mbox|txt|gz|zip))*")
_NAMES_NO_LIST = re.compile(r"\d{4}|(mbox|archive|topics)$")
_NAMES_NO_LIST_AS_FOLDER = re.compile(r"\d+(-\d+)?$|(cur|new|tmp|arctxt)$")
_TAGGED = 0.9  # of the subjects, for a [tag] to be the list's and not its writers'


def listed_name(list_id: str) -> str | None:
    found = _LIST_ID.search(list_id)
    return found[1] if found else None


def name_from_path(file: File, is_lone_message: bool) -> str:
    """The file's name; or its folder's, if it holds a month or one message."""
    *folders, name = re.split(r"[\\/]", file.name)
    if is_lone_message:
        telling = (each for each in reversed(folders) if not _NAMES_NO_LIST_AS_FOLDER.match(each))
        name = next(telling, file.container)
    elif not _NAMED_BY_ADDRESS.fullmatch(name):
        name = file.container if _NAMES_NO_LIST.match(file.stem) else file.stem
    if address := _NAMED_BY_ADDRESS.fullmatch(name):
        name = listed_name(f"{address[1]}.{address[2]}") or ""
    return " ".join(without_addresses(name).split()) or "list"


def usual_tag(tags: pl.Series) -> str | None:
    for tag, count in tags.drop_nulls().value_counts().rows():
        if count > _TAGGED * len(tags) and not re.match(r"(?i)patch|rfc", tag):
            return " ".join(without_addresses(tag).split()) or None
    return None
