"""Which files of a platform's export are read.

An export also holds attachments and clones of code. Those may look like posts or ratings, and may
be private, so they are recognised by their paths and never opened.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from trustprop.base.notes import counted, note
from trustprop.model.platform import Export

JSON = r"\.json(\.\w+)?"
"""For the patterns of an `Export`: the ending of a JSON file, which may be compressed."""


def passed_over(where: str, paths: Collection[str], known: Sequence[Export]) -> set[str]:
    """The `paths` to skip: those that belong to a known export but hold no posts or people."""
    exports: dict[str, list[Export]] = defaultdict(list)
    for export in known:
        for folder in set.intersection(*(_folders_with(sign, paths) for sign in export.signs)):
            exports[folder].append(export)
    if not exports:
        return set()
    skipped = {path: name for path in paths if (name := next(_skipping(path, exports), None))}
    for name, count in sorted(Counter(skipped.values()).items()):
        note(
            f"Skipped {counted(count, 'file')} of the {name} in {where}, such as attachments. To"
            " read one, give it as a source of its own."
        )
    return set(skipped)


def _folders_with(sign: str, paths: Collection[str]) -> set[str]:
    pattern = re.compile(rf"(|.*/){sign}", re.DOTALL)
    return {found[1] for found in map(pattern.fullmatch, paths) if found}


def _skipping(path: str, exports: dict[str, list[Export]]) -> Iterator[str]:
    """The names of the exports that contain this file and do not read it."""
    for start in (0, *(slash.end() for slash in re.finditer("/", path))):
        for export in exports.get(path[:start], ()):
            is_written = re.fullmatch(export.written, path[start:], re.DOTALL)
            if is_written and not re.fullmatch(export.read, path[start:]):
                yield export.name
