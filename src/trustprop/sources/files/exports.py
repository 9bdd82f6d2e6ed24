"""Which files of a platform's export count.

An export also holds attachments and clones of code. Those may look like posts or ratings, and may
be private, so they are told by their place and never opened.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from trustprop.base.notes import counted, note

_JSON = r"\.json(\.\w+)?"  # perhaps compressed
_THREAD = rf"(issues|pulls|discussions)/\d+{_JSON}"
_DAY = rf"[^/]+/\d{{4}}-\d\d-\d\d{_JSON}"
_CONVERSATIONS = "channels|groups|dms|mpims"
_IN_SUBFOLDER = r".*/.*"


@dataclass(frozen=True)
class _Export:
    """Patterns of paths, from the export's own folder.

    signs: a folder is such an export if it has a file for each.
    written: what the platform writes there. Any other file was put there by the user.
    read: the part of that which holds its posts and people.
    """

    name: str
    signs: tuple[str, ...]
    written: str
    read: str


_EXPORTS = (
    _Export(
        "Slack export",
        (rf"({_CONVERSATIONS}){_JSON}", _DAY),
        rf"{_IN_SUBFOLDER}|.*{_JSON}",
        # On Enterprise Grid, each workspace has a folder of its own.
        rf"(?!.*/attachments/)(teams/)?((?!__)[^/]+/)?((users|org_users|{_CONVERSATIONS}){_JSON}|{_DAY})",
    ),
    _Export(
        "GitHub backup",
        (rf"repositories/[^/]+/{_THREAD}",),
        r"(repositories|starred|gists|account)/.*",
        rf"repositories/[^/]+/{_THREAD}",
    ),
    _Export("GitHub backup", (rf"[^/]+/{_THREAD}",), r"[^/]+/(repository|wiki)/.*", ""),
    _Export("GitHub backup", (_THREAD,), _IN_SUBFOLDER, _THREAD),
    _Export(
        "GitHub migration archive",
        (rf"(issues|pull_requests|repositories)_\d{{6}}{_JSON}",),
        rf"{_IN_SUBFOLDER}|.*{_JSON}",
        r"(repositories|users|issues|issue_comments|issue_events|discussions|discussion_comments"
        rf"|pull_requests|pull_request_reviews|pull_request_review_comments)_\d+{_JSON}",
    ),
    _Export("Discourse forum", (rf"site{_JSON}",), r"uploads/.*", ""),
)


def passed_over(where: str, paths: Collection[str]) -> set[str]:
    """Those of a folder's or archive's files that lie in an export and do not count."""
    exports: dict[str, list[_Export]] = defaultdict(list)
    for export in _EXPORTS:
        for folder in set.intersection(*(_folders_with(sign, paths) for sign in export.signs)):
            exports[folder].append(export)
    if not exports:
        return set()
    skipped = {path: name for path in paths if (name := next(_refusing(path, exports), None))}
    for name, count in sorted(Counter(skipped.values()).items()):
        note(
            f"Skipped {counted(count, 'file')} of the {name} in {where}, such as attachments. To"
            " read one, give it as a source of its own."
        )
    return set(skipped)


def _folders_with(sign: str, paths: Collection[str]) -> set[str]:
    pattern = re.compile(rf"(|.*/){sign}", re.DOTALL)
    return {found[1] for found in map(pattern.fullmatch, paths) if found}


def _refusing(path: str, exports: dict[str, list[_Export]]) -> Iterator[str]:
    """The names of the exports around this file that wrote it and have no use for it."""
    for start in (0, *(slash.end() for slash in re.finditer("/", path))):
        for export in exports.get(path[:start], ()):
            is_written = re.fullmatch(export.written, path[start:], re.DOTALL)
            if is_written and not re.fullmatch(export.read, path[start:]):
                yield export.name
