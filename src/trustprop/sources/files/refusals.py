"""Files that are known by their first bytes, and cannot be read. Each message says what can."""

import re

from trustprop.base.errors import InputError
from trustprop.sources.files.opening import File

_FOR_GITHUB = "Use `fetch`, or give a backup, a migration archive or the output of gh."
_REFUSED = {
    rb"(?i)<!doctype html|<html": "a web page, perhaps from a download that failed.",
    rb'(?s)\[?\s*\{(?=.*"type"\s*:\s*"[A-Za-z]+Event")(?=.*"actor"\s*:)(?=.*"payload"\s*:)': (
        "a list of GitHub's events, as GH Archive keeps them. Those leave out edits and deletions."
        f" {_FOR_GITHUB}"
    ),
    rb'(?s)\{(?=.*"magic"\s*:)(?=.*"repo"\s*:\s*")': (
        f"an archive.json, as the repositories of IETF drafts keep. {_FOR_GITHUB}"
    ),
    rb'\{\s*"backend_name"\s*:\s*"(?!GitHub")': (
        "Perceval's output from a back end other than GitHub. Give the platform's own export."
    ),
    rb'(?s)\{\s*"channel_id"\s*:.*"messages"\s*:': (
        "from slackdump's dump, which does not show whether a channel is public. Make an export,"
        " with `slackdump export` or in Slack."
    ),
}


def check_readable(file: File) -> None:
    start = file.start
    for sign, what in _REFUSED.items():
        if re.match(sign, start):
            raise InputError(f"{file.name} is {what}")
