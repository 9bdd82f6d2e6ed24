"""Gathering a digest, and sending it once."""

from datetime import datetime, timedelta

import polars as pl

from trustprop.attention.digest import Digest, news, thanks, waiting_threads
from trustprop.attention.waiting.turns import Turns
from trustprop.base.errors import InputError, TrustpropError
from trustprop.base.notes import listed, note, quiet, spelt_date
from trustprop.delivery.handles import handles_in
from trustprop.delivery.journal import Entry, Journal, journal_of, now
from trustprop.delivery.layout import Message
from trustprop.delivery.markup import Markup
from trustprop.delivery.place import MayHaveArrivedError, Place
from trustprop.jobs.attention._routing import Routing
from trustprop.jobs.attention._waiting import live_items, route_waiting
from trustprop.jobs.community import Community


class Digester:
    """Writes a community's digests for a `place`, or with None as plain Markdown."""

    def __init__(self, community: Community, place: Place | None, mention: bool) -> None:
        self._community, self._place, self._mention = community, place, mention
        self.end: datetime = community.dataset.posts.select(pl.max("created")).item()
        if not self.end:
            raise InputError("A digest needs posts with dates, and the data has none.")

    def gathered(self, start: datetime) -> Digest:
        community, network = self._community, self._community.network
        turns, _ = Turns(network), network.roster  # whose warnings are not to be silenced
        with quiet():
            items, routed = live_items(network, turns.waiting(), None), None
            if items.height and community.dataset.answers.height:
                routed = route_waiting(Routing(community, {}), None, None, None, top=1)
        own = self._place and self._place.link
        waiting = waiting_threads(network, items, routed, start)
        waiting = [each for each in waiting if not own or each.link != own]
        return Digest(
            community.name,
            start,
            self.end,
            news(network, turns, start, bool(waiting)),
            waiting,
            thanks(network, turns, start),
        )

    def message(self, start: datetime) -> Message:
        handles = handles_in(self._community.network, self._place) if self._mention else {}
        markup = self._place.markup if self._place else Markup()
        message = Message(self.gathered(start), markup, handles)
        if self._mention and message.unnotified:
            note(f"Named without a mention: {listed(sorted(message.unnotified))}.")
        return message

    def send(self, place: Place, period: timedelta, again: bool) -> str:
        """Send what came since the last digest, at most once in a period. Returns what was sent."""
        if place.key is None:
            note(place.send(message := self.message(self.end - period)))
            return message.text
        opened = self._community.opened
        with journal_of(
            place.key, self._community.name, opened.path if opened else None
        ) as journal:
            if not (last := journal.last()):
                return self._send(place, journal, self.end - period)
            if last.is_over(period, self.end):
                return self._send(place, journal, last.end if last.is_sure else last.start)
            if again:
                return self._send(place, journal, last.start)
        note(
            f"A digest {'went' if last.is_sure else 'may have gone'} to {place.name} on"
            f" {spelt_date(last.sent)}, so none is sent before"
            f" {spelt_date(last.next_due(period))}. `again=` sends one now."
        )
        return ""

    def _send(self, place: Place, journal: Journal, start: datetime) -> str:
        message, last = self.message(start), journal.last()
        if message.digest.is_empty:
            note("Nothing is new and nothing waits, so nothing is sent.")
            return ""
        journal.record(Entry(now(), start, self.end, is_sure=False))  # in case the process dies
        try:
            note(place.send(message))
        except MayHaveArrivedError as error:
            raise TrustpropError(
                f"{error} The digest may have arrived, so it is not sent twice. If it is not there,"
                " give `again=`, or else the next one covers its days too."
            ) from None
        except TrustpropError:
            journal.record(last)
            raise
        journal.record(Entry(now(), start, self.end, is_sure=True))
        return message.text
