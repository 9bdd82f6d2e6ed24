"""GitHub as a platform."""

import re
from pathlib import Path

from trustprop.model.platform import Export, Fetcher, Moves, Platform
from trustprop.sources.files.exports import JSON
from trustprop.sources.github import GITHUB
from trustprop.sources.github.fetch.erasing import remove_people
from trustprop.sources.github.moves import moved_posts, renamed_repositories
from trustprop.sources.github.reader import GitHub

_ADDRESS = r"(?i)github:|(https?://)?(www\.)?github\.com/"
_THREAD = rf"(issues|pulls|discussions)/\d+{JSON}"
_IN_ACCOUNT = rf"repositories/[^/]+/{_THREAD}"
_BACKUP = "GitHub backup"

_EXPORTS = (
    # A backup of a whole account, of its `repositories` folder, or of one repository.
    Export(_BACKUP, (_IN_ACCOUNT,), r"(repositories|starred|gists|account)/.*", _IN_ACCOUNT),
    Export(_BACKUP, (rf"[^/]+/{_THREAD}",), r"[^/]+/(repository|wiki)/.*", ""),
    Export(_BACKUP, (_THREAD,), r".*/.*", _THREAD),
    Export(
        "GitHub migration archive",
        signs=(rf"(issues|pull_requests|repositories)_\d{{6}}{JSON}",),
        written=rf".*/.*|.*{JSON}",
        read=r"(repositories|users|issues|issue_comments|issue_events|discussions|discussion_comments"
        rf"|pull_requests|pull_request_reviews|pull_request_review_comments)_\d+{JSON}",
    ),
)

_INSTEAD = "Use `fetch`, or give a backup, a migration archive or the output of gh."
_REFUSED = {
    rb'(?s)\[?\s*\{(?=.*"type"\s*:\s*"[A-Za-z]+Event")(?=.*"actor"\s*:)(?=.*"payload"\s*:)': (
        "a list of GitHub's events, as GH Archive keeps them. Those leave out edits and deletions."
        f" {_INSTEAD}"
    ),
    rb'(?s)\{(?=.*"magic"\s*:)(?=.*"repo"\s*:\s*")': (
        f"an archive.json, as the repositories of IETF drafts keep. {_INSTEAD}"
    ),
    rb'\{\s*"backend_name"\s*:\s*"(?!GitHub")': (
        "Perceval's output from a back end other than GitHub. Give the platform's own export."
    ),
}


def _download(
    site: str,
    out: Path,
    mirror: str | None = None,
    private: bool = False,
    recheck: bool = False,
    no_wait: bool = False,
) -> list[Path]:
    from trustprop.sources.github.fetch.repository import fetch_repository

    fetch_repository(
        re.sub(_ADDRESS, "", site, count=1), mirror, out, private, recheck, not no_wait
    )
    return [out]


def _repository_in(prefix: str) -> str | None:
    found = re.match(r"\w+://github\.com/([^/]+/[^/]+)", prefix)
    return found[1] if found else None


PLATFORM = Platform(
    GITHUB,
    GitHub,
    exports=_EXPORTS,
    refused=_REFUSED,
    fetcher=Fetcher(
        "a repository",
        _ADDRESS,
        ("mirror", "private", "recheck", "no_wait"),
        _download,
        remove_people=remove_people,
    ),
    moves=Moves(renamed_repositories, moved_posts),
    community_name=_repository_in,
    exports_whole_threads=True,
)
