"""A repository's caches, which the Action shares with its other workflows."""

from functools import partial

from trustprop.base.errors import TrustpropError
from trustprop.base.notes import warn
from trustprop.sources.fetching.client import RefusedError
from trustprop.sources.fetching.waiting import SHORT_WAIT
from trustprop.sources.github.fetch.api import api_client


def delete_older_caches(repository: str, key: str) -> None:
    """Once the cache `key` is saved, delete those whose keys differ only after the last slash."""
    path, family = f"/repos/{repository}/actions/caches", key.rpartition("/")[0] + "/"
    with api_client(None) as client:
        client.pace.longest_wait = SHORT_WAIT
        try:
            ours = client.get(path, "actions_caches", key=family, per_page=100).data
            caches = ours["actions_caches"]
            # A run on another branch must not delete the cache of the scheduled runs.
            saved_on = {each["ref"] for each in caches if each["key"] == key}
            for each in caches:
                if (
                    each["key"].startswith(family)
                    and each["key"] != key
                    and each["ref"] in saved_on
                ):
                    client.retried(
                        partial(client.open, f"{path}/{int(each['id'])}", "DELETE")
                    ).close()
        except TrustpropError as error:
            hint = " Give the permission actions: write." if isinstance(error, RefusedError) else ""
            warn(f"Older caches stay for up to a week. {error}{hint}")
