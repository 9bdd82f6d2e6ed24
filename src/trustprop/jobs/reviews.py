"""Asking the suggested reviewers for their reviews, on GitHub."""

from datetime import timedelta

from trustprop.delivery.github import request_reviews
from trustprop.delivery.handles import usernames
from trustprop.jobs.attention._digesting import Digester
from trustprop.jobs.community import Community
from trustprop.sources.github.fetch.api import api_client
from trustprop.sources.github.ids import Page

_MOST = 20  # requests in one run, well under GitHub's limit on making content


def request_reviewers(community: Community, days: int) -> None:
    """For the changes of the last `days` that have had no review, in a store of one repository."""
    digester = Digester(community, None, mention=False)
    waiting = digester.gathered(digester.back(timedelta(days=days))).waiting
    chosen = [
        (page, each.person.number)
        for each in waiting
        if each.kind == "change" and each.is_new and each.is_first_turn
        if each.person and not each.is_requested and (page := Page.of({"url": each.link}))
    ]
    if chosen:
        first, _ = chosen[0]
        logins = usernames(community.network, f"{first.host}:")
        reviewers = {page.number: logins[n] for page, n in chosen[-_MOST:] if n in logins}
        with api_client(None) as client:
            request_reviews(client, first.repository, reviewers)
