"""Fetching a repository: first its lists, then its discussions, then each thread's details."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from trustprop.base.errors import InputError, TrustpropError, quoted
from trustprop.base.notes import counted, note, warn
from trustprop.sources.fetching.client import Client, RefusedError, checked_address, token_for
from trustprop.sources.fetching.folder import Fields, opened
from trustprop.sources.fetching.waiting import LimitError
from trustprop.sources.github.fetch.discussions import Discussions
from trustprop.sources.github.fetch.issues import Issues
from trustprop.sources.github.fetch.pulls import Pulls

_TOKEN = "GITHUB_TOKEN"
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_PACE = {60: 600}  # GitHub allows 900 requests a minute, on top of its hourly limit
_SHORT_WAIT = 120  # seconds; the longest wait for details when there is no token


def fetch_repository(name: str, api: str, path: Path, is_private: bool, is_recheck: bool) -> None:
    """Fetch what is new in OWNER/REPO, from the API at the address `api`, into a folder."""
    name, address = name.removesuffix("/").removesuffix(".git"), checked_address(api)
    if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", name, re.ASCII):
        raise InputError("Name a repository as github:OWNER/REPO.")
    token = token_for(address, _TOKEN)
    if is_private and not token:
        raise InputError(f"`private=` needs {_TOKEN} in the environment.")
    headers = _HEADERS | ({"Authorization": f"Bearer {token}"} if token else {})
    with Client(address, headers, token, _PACE) as client, opened(path) as folder:
        repository = _repository(client, name, is_private)
        name, former = repository["full_name"], folder.state.get("name")
        folder.claim(f"github {urlsplit(repository['html_url']).netloc} {repository['id']}", name)
        if not token and not former:
            note(
                f"Without {_TOKEN}, GitHub allows 60 requests an hour. Each lists 100 threads or"
                " comments, and then each pull request takes two, and comes without its files."
            )
        issues = Issues(client, folder, repository, Pulls(client, repository) if token else None)
        discussions = Discussions(client, folder, name)
        if is_renamed := former not in (None, name):
            warn(f"{former} is now {name}, so all is read again.")
        if folder.begin_recheck(is_recheck or is_renamed) or is_renamed:
            issues.recheck()
            discussions.recheck()
        issues.read_lists()
        if repository.get("has_discussions", True):
            if token:
                discussions.fetch()
            else:
                note(f"Discussions are left out, since GitHub sends them only with {_TOKEN}.")
        _complete(client, issues, bool(token))
        folder.finish("threads", client.requests)


def _repository(client: Client, name: str, is_private: bool) -> Fields:
    try:
        reply = client.get(f"/repos/{name}", "full_name")
    except RefusedError as error:
        if error.status == 401:
            raise TrustpropError(f"{error} Check {_TOKEN}.") from None
        if error.status == 404:
            raise InputError(
                f"There is no repository {quoted(name)}. A private one needs `private=`, and a"
                f" {_TOKEN} that may read it."
            ) from None
        raise
    is_public = reply.data["private"] is False and reply.data.get("visibility") in (None, "public")
    if not is_public and not is_private:
        raise InputError(f"{name} is not public. To fetch it all the same, give `private=`.")
    return reply.data


def _complete(client: Client, issues: Issues, has_token: bool) -> None:
    """Add reviews and merges. The folder is usable without them, so wait only with a token."""
    if not has_token:
        client.pace.longest_wait = _SHORT_WAIT
    try:
        issues.backlog.work(issues.complete)
    except LimitError:
        if has_token:
            raise
        warn(
            "This hour's requests are used up. The folder has all threads and comments, and can be"
            f" built, but lacks the reviews and merges of"
            f" {counted(issues.pulls_waiting(), 'pull request')}. Each hourly run adds up to 28;"
            f" with {_TOKEN}, one run adds all."
        )
