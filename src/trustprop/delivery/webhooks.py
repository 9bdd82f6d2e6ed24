"""Slack, Discord and Zulip, whose webhooks cannot be read back. The address is the secret."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import MaxRetryError

from trustprop.base.errors import InputError, TrustpropError
from trustprop.delivery.layout import Message
from trustprop.delivery.markup import Markup
from trustprop.delivery.place import MayHaveArrivedError, Place
from trustprop.sources.fetching.client import Client, RefusedError, TemporaryError, secret_address
from trustprop.sources.slack import ARCHIVES, SLACK

WEBHOOK = "TRUSTPROP_WEBHOOK"

_NOT_HANDLED = (429, 503)  # so the message may be sent again
_NO_PREVIEWS = 4  # Discord's flag SUPPRESS_EMBEDS
_MRKDWN = Markup(bold="*{}*", link="<{url}|{label}>")


class Webhook(Place):
    """chat_id: a pattern for the ids by which the service knows people."""

    chat_id = r"\d+"

    def __init__(self) -> None:
        self._url = self.key = secret_address(WEBHOOK)
        if not self._url:
            raise InputError(f"Posting to {self.name} needs its webhook's address in {WEBHOOK}.")
        self.client = Client("{}://{}".format(*urlsplit(self._url)), headers={})

    def request(self, message: Message) -> dict[str, Any]:
        raise NotImplementedError

    def send(self, message: Message) -> str:
        self.client.retried(lambda: self._attempt(message))
        return f"Posted to {self.name}."

    def _attempt(self, message: Message) -> None:
        """The client's own errors quote the path, so each is replaced."""
        try:
            self.client.open(str(self._url), "POST", **self.request(message)).close()
        except RefusedError as error:
            raise TrustpropError(
                f"{self.name} refused the digest ({error.status}). Check {WEBHOOK}."
            ) from None
        except TemporaryError as error:
            answered = f"{self.name} answered {error.status}."
            if error.status in _NOT_HANDLED:
                raise TemporaryError(answered, error.wait) from None
            raise MayHaveArrivedError(answered) from None
        except requests.RequestException as error:
            failed = f"The connection to {self.name} failed ({type(error).__name__})."
            was_never_made = isinstance(next(iter(error.args), None), MaxRetryError)
            raise (TemporaryError if was_never_made else MayHaveArrivedError)(failed) from None

    def is_id(self, text: str) -> bool:
        return re.fullmatch(self.chat_id, text, re.ASCII) is not None


class Slack(Webhook):
    name, accounts, prefix, chat_id = "Slack", f"{SLACK}:", ARCHIVES, r"[UW][A-Z0-9]+"
    markup = replace(
        _MRKDWN,
        longest=3_000,
        bullet="•",
        mention="<@{}>",
        replaced={"&": "&amp;", "<": "&lt;", ">": "&gt;"},
    )

    def request(self, message: Message) -> dict[str, Any]:
        """Without `verbatim`, Slack would look for mentions and links. It does in `text`."""
        parts = message.text.split("\n\n")
        texts = ({"type": "mrkdwn", "text": part, "verbatim": True} for part in parts)
        blocks = [{"type": "section", "text": text} for text in texts]
        previews = {"unfurl_links": False, "unfurl_media": False}
        return {"json": {"text": f"Digest, {message.period}", "blocks": blocks} | previews}


class Discord(Webhook):
    name, markup = "Discord", Markup(longest=2_000, mention="<@{}>")

    def request(self, message: Message) -> dict[str, Any]:
        allowed = {"parse": [], "users": sorted(message.mentioned)}
        return {
            "params": {"wait": "true"},  # or a message that is lost gives no error
            "json": {"content": message.text, "allowed_mentions": allowed, "flags": _NO_PREVIEWS},
        }


class Zulip(Webhook):
    """Its Slack-compatible webhook rewrites <, > and * even in code, so those get look-alikes. It
    also doubles the stars of our mentions, which makes them Zulip's."""

    name = "Zulip"
    markup = replace(
        _MRKDWN, longest=9_000, mention="@*|{}*", replaced={"<": "‹", ">": "›", "*": "∗"}
    )

    def request(self, message: Message) -> dict[str, Any]:
        return {"json": {"text": message.text}}
