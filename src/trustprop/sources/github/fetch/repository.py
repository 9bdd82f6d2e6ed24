"""Fetching a repository: first its lists, then its discussions, then each thread's details."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from trustprop.base.errors import InputError, LimitError, TrustpropError, quoted
from trustprop.base.notes import counted, note, warn
from trustprop.sources.fetching.client import Client, RefusedError
from trustprop.sources.fetching.folder import Fields, opened
from trustprop.sources.fetching.waiting import SHORT_WAIT
from trustprop.sources.github.fetch.api import TOKEN, api_client, is_public
from trustprop.sources.github.fetch.discussions import Discussions
from trustprop.sources.github.fetch.erasing import remove_people
from trustprop.sources.github.fetch.issues import Issues
from trustprop.sources.github.fetch.pulls import Pulls

_WORKFLOWS_QUOTA = "1000"  # requests an hour, for all the workflows of a repository


def fetch_repository(
    name: str, api: str | None, path: Path, is_private: bool, is_recheck: bool, waits: bool
) -> None:
    """Fetch what is new in OWNER/REPO, from the API at the address `api`, into a folder."""
    name = name.removesuffix("/").removesuffix(".git")
    if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", name, re.ASCII):
        raise InputError("Name a repository as github:OWNER/REPO.")
    with api_client(api) as client, opened(path, remove_people) as folder:
        if is_private and not client.token:
            raise InputError(f"`private=` needs {TOKEN} in the environment.")
        if not waits:
            client.pace.longest_wait = SHORT_WAIT
        token = client.token
        repository = _repository(client, name, is_private)
        name, former = repository["full_name"], folder.state.get("name")
        folder.claim(f"github {urlsplit(repository['html_url']).netloc} {repository['id']}", name)
        if not token and not former:
            note(
                f"Without {TOKEN}, GitHub allows 60 requests an hour. Each lists 100 threads or"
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
                note(f"Discussions are left out, since GitHub sends them only with {TOKEN}.")
        _complete(client, issues, bool(token))
        folder.finish("threads", client.requests)


def _repository(client: Client, name: str, is_private: bool) -> Fields:
    try:
        reply = client.get(f"/repos/{name}", "full_name")
    except RefusedError as error:
        if error.status == 401:
            raise TrustpropError(f"{error} Check {TOKEN}.") from None
        if error.status == 404:
            raise InputError(
                f"There is no repository {quoted(name)}. A private one needs `private=`, and a"
                f" {TOKEN} that may read it."
            ) from None
        raise
    is_in_workflow = os.environ.get("GITHUB_ACTIONS") == "true"
    quota = reply.headers.get("X-RateLimit-Limit")
    client.pace.is_shared = is_in_workflow or quota == _WORKFLOWS_QUOTA
    if not is_public(reply.data) and not is_private:
        raise InputError(f"{name} is not public. To fetch it all the same, give `private=`.")
    return reply.data


def _complete(client: Client, issues: Issues, has_token: bool) -> None:
    """Add reviews and merges. The folder is usable without them, so wait only with a token."""
    if not has_token:
        client.pace.longest_wait = SHORT_WAIT
    try:
        issues.backlog.work(issues.complete)
    except LimitError:
        if has_token:
            raise
        warn(
            "This hour's requests are used up. The folder has all threads and comments, and can be"
            f" built, but lacks the reviews and merges of"
            f" {counted(issues.pulls_waiting(), 'pull request')}. Each hourly run adds up to 28;"
            f" with {TOKEN}, one run adds all."
        )
