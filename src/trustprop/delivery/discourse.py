"""A reply in a Discourse topic."""

import re
from itertools import count
from math import ceil
from urllib.parse import urlsplit

from trustprop.base.errors import InputError, quoted
from trustprop.delivery.layout import Message
from trustprop.delivery.markup import Markup
from trustprop.delivery.place import MayHaveArrivedError, Place, only_prefix
from trustprop.model.records import Records
from trustprop.sources.discourse import DIGEST_FOOTER, DISCOURSE
from trustprop.sources.discourse.fetch.forum import api_username, forum_client
from trustprop.sources.fetching.client import RefusedError, TemporaryError, checked_address

_TOPIC = re.compile(r"(https?://.+?)/t/(?:(?!\d+(?:/|$))[^/]+/)?(\d+)(?:[/?#].*)?", re.ASCII)


class TopicReply(Place):
    markup = Markup(longest=32_000, most_mentions=10, frame=f"{{}}\n\n*{DIGEST_FOOTER}*")

    def __init__(self, to: str, records: Records) -> None:
        if to.isdecimal():
            to = only_prefix(records, DISCOURSE, "forums with a known address") + to
        if not (found := _TOPIC.fullmatch(to)):
            raise InputError(f"`to=` must be a topic's number or link; not {quoted(to)}.")
        address, self._topic = checked_address(found[1]), int(found[2])
        self.prefix, self.accounts = f"{address}/t/", f"{urlsplit(address).hostname}:"
        self.name = self.key = f"{self.prefix}{self._topic}"
        self.link, self._path = f"{self.name}/1", f"/t/{self._topic}.json"
        self.client = forum_client(address, "Posting to a forum")

    def is_public(self) -> bool:
        """A refusal without JSON is a firewall's, and says nothing about other visitors."""
        with forum_client(self.client.address, None) as visitor:
            try:
                visitor.get(self._path, "post_stream")
            except RefusedError as error:
                return not error.said
        return True

    def send(self, message: Message) -> str:
        """A retry looks first, since the attempt that failed may still have made the post."""
        before, post = self.copies_of(message), {"raw": message.text, "topic_id": self._topic}
        attempts = count()

        def attempt() -> str:
            if not next(attempts) or self.copies_of(message) <= before:
                reply = self.client.reply("/posts.json", "POST", json=post)
                if reply.data.get("action") == "enqueued":
                    return f"Sent to {self.name}, where it waits for a moderator."
            return f"Posted in {self.name}."

        try:
            return self.client.retried(attempt)
        except TemporaryError as error:
            raise MayHaveArrivedError(str(error)) from None

    def copies_of(self, message: Message) -> int:
        """Our digests of this period, on the topic's last two pages."""
        topic = self.client.get(self._path, "post_stream").data
        posts = topic["post_stream"]["posts"]
        length = len(topic["post_stream"].get("stream") or ()) or topic.get("posts_count", 0)
        last = ceil(length / (topic.get("chunk_size") or len(posts) or 1))
        for page in range(max(last - 1, 2), last + 1):
            more = self.client.get(self._path, "post_stream", page=page).data
            posts += more["post_stream"]["posts"]
        ours = (each for each in posts if (each.get("username") or "").lower() == api_username())
        signs = (DIGEST_FOOTER, f", {message.period}")
        return sum(all(sign in each["cooked"] for sign in signs) for each in ours)
