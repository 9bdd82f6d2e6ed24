"""The way to GitHub's API, for fetching and for posting."""

import os

from trustprop.sources.fetching.client import Client, checked_address, token_for
from trustprop.sources.fetching.folder import Fields

TOKEN = "GITHUB_TOKEN"

_API = "https://api.github.com"
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_PACE = {60: 600}  # GitHub allows 900 requests a minute, on top of its hourly limit


def api_client(api: str | None) -> Client:
    """A client for this address, or else for the one that a workflow's runner names."""
    address = checked_address(api or os.environ.get("GITHUB_API_URL") or _API)
    token = token_for(address, TOKEN)
    headers = _HEADERS | ({"Authorization": f"Bearer {token}"} if token else {})
    return Client(address, headers, token, _PACE)


def is_public(repository: Fields) -> bool:
    return repository["private"] is False and repository.get("visibility") in (None, "public")
