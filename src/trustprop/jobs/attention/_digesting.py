"""Gathering a digest, and sending it once."""

from dataclasses import replace
from datetime import datetime, timedelta

from trustprop.attention.digest import Digest, news, thanks, waiting_threads
from trustprop.attention.period import OVERALL, Period, Times, latest_posts
from trustprop.attention.waiting.turns import Turns
from trustprop.base.errors import TrustpropError
from trustprop.base.notes import NamelessNote, listed, note, quiet, spelt_date, tell
from trustprop.delivery.handles import handles_in
from trustprop.delivery.journal import LEEWAY, Entry, Journal, journal_of, now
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
        self._ends = latest_posts(community.dataset)

    def back(self, period: timedelta) -> Times:
        """The start of a period that ends with the data."""
        return {OVERALL: self._ends[OVERALL] - period}

    def gathered(self, starts: Times) -> Digest:
        community, network = self._community, self._community.network
        dataset, period = community.dataset, Period(community.dataset, starts, self._ends)
        turns, _ = Turns(network), network.roster  # whose warnings are not to be silenced
        if self._place and self._place.link:  # its own thread is no news, and does not wait
            is_own = dataset.links(turns.threads["record"]).eq_missing(self._place.link)
            turns.threads = turns.threads.filter(~is_own)
        waiting, routed = turns.waiting(), None
        with quiet():
            items = live_items(network, waiting, None)
            if items.height and dataset.answer_count:
                routed = route_waiting(Routing(community, {}), waiting, None, None, None, top=1)
        return Digest(
            community.name,
            period.start,
            period.end,
            news(network, turns, period),
            waiting_threads(network, items, routed, period),
            thanks(network, turns, period),
            waiting.height - items.height if turns.threads.height else None,
        )

    def message(self, starts: Times) -> Message:
        handles = handles_in(self._community.network, self._place) if self._mention else {}
        markup = self._place.markup if self._place else Markup()
        message = Message(self.gathered(starts), markup, handles)
        if self._mention and message.unnotified:
            note(f"Named without a mention: {listed(sorted(message.unnotified))}.")
        return message

    def send(self, place: Place, period: timedelta, again: bool) -> str:
        """Send what came since the last digest, at most once in a period. Returns what was sent."""
        if place.key is None:
            tell(NamelessNote(place.send(message := self.message(self.back(period)))))
            return message.text
        opened = self._community.opened
        with journal_of(
            place.key, self._community.name, opened.path if opened else None
        ) as journal:
            if not (last := journal.last()):
                return self._send(place, journal, self.back(period), now(), looks_first=not again)
            if last.is_over(period, self._ends[OVERALL]):
                due = max(now(), min(last.due + period, now() + period * LEEWAY))
                return self._send(place, journal, last.ends if last.is_sure else last.starts, due)
            if again:
                return self._send(place, journal, last.starts, last.due)
        told = (
            f"A digest {'went' if last.is_sure else 'may have gone'} to {place.name} on"
            f" {spelt_date(last.sent)}, and the next is due on {spelt_date(last.due + period)}. To"
            " send one now, give `again=`."
        )
        tell(NamelessNote(told))
        return ""

    def _send(
        self,
        place: Place,
        journal: Journal,
        starts: Times,
        due: datetime,
        looks_first: bool = False,
    ) -> str:
        """It `looks_first` for the digest if the journal may have been lost."""
        message, last = self.message(starts), journal.last()
        entry = Entry(now(), due, starts, self._ends, is_sure=True)
        if message.digest.is_empty:
            tell(NamelessNote("Nothing is new and nothing waits, so nothing is sent."))
            return ""
        if looks_first and place.copies_of(message):
            journal.record(entry)
            tell(NamelessNote(f"This digest is in {place.name} already."))
            return ""
        journal.record(replace(entry, is_sure=False))  # in case the process dies
        try:
            tell(NamelessNote(place.send(message)))
        except MayHaveArrivedError as error:
            raise TrustpropError(
                f"{error} The digest may have arrived, so it is not sent twice. If it is not there,"
                " give `again=`, or else the next one covers its days too."
            ) from None
        except TrustpropError:
            journal.record(last)
            raise
        journal.record(entry)
        return message.text
