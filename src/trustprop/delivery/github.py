"""A comment on a GitHub issue, kept current; and requests for reviews."""

from collections.abc import Mapping
from functools import partial
from urllib.parse import urlsplit

from trustprop.base.errors import InputError, quoted
from trustprop.base.notes import NamelessNote, counted, tell
from trustprop.delivery.layout import Message
from trustprop.delivery.markup import Markup
from trustprop.delivery.place import Place, only_prefix
from trustprop.model.records import Records
from trustprop.sources.fetching.client import Client, RefusedError
from trustprop.sources.github import DIGEST_MARKER, GITHUB
from trustprop.sources.github.fetch.api import TOKEN, api_client, is_public
from trustprop.sources.github.ids import Fields, Page


class IssueComment(Place):
    markup = Markup(frame=DIGEST_MARKER + "\n{}")

    def __init__(self, to: str, records: Records, api: str | None) -> None:
        if to.isdecimal():
            to = f"{only_prefix(records, GITHUB, 'GitHub repositories')}issues/{to}"
        page = Page.of({"url": to.rstrip("/")})
        if not page or page.section == "discussions":
            raise InputError(f"`to=` must be an issue's number or link; not {quoted(to)}.")
        self.name, self.link, self.prefix = page.link, page.link, page.prefix
        self.accounts, self._page = f"{page.host}:", page
        self.client, self._path = api_client(api), f"/repos/{page.repository}"
        if not self.client.token:
            raise InputError(f"Posting to GitHub needs {TOKEN} in the environment.")
        self._repository = self.client.get(self._path, "full_name").data
        if urlsplit(self._repository["html_url"]).netloc.lower() != page.host:
            raise InputError(f"Give `mirror=` the address of the API of {page.host}.")

    def is_public(self) -> bool:
        return is_public(self._repository)

    def send(self, message: Message) -> str:
        """Each attempt looks first, since one that failed may still have made the comment."""
        comments, login = f"{self._path}/issues/{self._page.number}/comments", self._login()
        body = {"body": message.text}

        def attempt() -> str:
            if not (own := self._own_comment(comments, login)):
                self.client.reply(comments, "POST", json=body)
                return f"Posted in {self.name}."
            if own["body"] == message.text:
                return f"The digest in {self.name} is current."
            self.client.reply(f"{self._path}/issues/comments/{int(own['id'])}", "PATCH", json=body)
            return f"Updated the digest in {self.name}."

        return self.client.retried(attempt)

    def _login(self) -> str | None:
        """Whose token it is. A workflow's or an app's is refused, and writes as a bot."""
        try:
            return str(self.client.get("/user", "login").data["login"])
        except RefusedError as error:
            if error.status != 403:
                raise
            return None

    def _own_comment(self, path: str, login: str | None) -> Fields | None:
        """Anyone can write the marker, so the author must match too."""
        for page in self.client.pages(path, per_page=100):
            for comment in page.data:
                user = comment["user"] or {}
                is_ours = user.get("login") == login if login else user.get("type") == "Bot"
                if is_ours and (comment["body"] or "").startswith(DIGEST_MARKER):
                    return dict(comment)
        return None


def request_reviews(client: Client, repository: str, reviewers: Mapping[str, str]) -> None:
    """Ask each pull request's reviewer, unless anyone was ever asked. So a request that a
    maintainer has withdrawn does not come back."""
    asked = refused = 0
    for number, login in reviewers.items():
        events = client.pages(f"/repos/{repository}/issues/{number}/events", per_page=100)
        if any(each["event"] == "review_requested" for page in events for each in page.data):
            continue
        path = f"/repos/{repository}/pulls/{number}/requested_reviewers"
        try:
            client.retried(partial(client.reply, path, "POST", json={"reviewers": [login]}))
            asked += 1
        except RefusedError as error:
            if error.status != 422:
                raise
            refused += 1
    others = f" {refused:,} more would have gone to people who are no collaborators." * bool(
        refused
    )
    tell(NamelessNote(f"Requested {counted(asked, 'review')}.{others}"))
