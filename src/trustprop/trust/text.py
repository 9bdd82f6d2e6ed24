"""A subject that the user types in their own words."""

from typing import Self

import polars as pl

from trustprop.base.arrays import Floats
from trustprop.base.errors import InputError, quoted
from trustprop.base.notes import listed, warn
from trustprop.ranking.network import Network
from trustprop.ranking.subject import Expansion, Match, Subject
from trustprop.trust.standing import own_credit, thread_index

_UNMATCHED = 0.3  # the weight of a related thread without the typed words; it is seldom about them
_TYPED_PART = 0.5  # half of an answer's own fit is whether it has the typed words


class Text(Subject):
    def checked(self, network: Network) -> Self:
        if network.dataset.answers.is_empty():
            raise InputError("`about=` needs posts with answers, and this data has none.")
        text = str(self.name).encode(errors="replace").decode().strip()
        if not text:
            raise InputError("`about=` is empty.")
        index = thread_index(network)
        words = index.look_up(text)
        if words.is_empty():
            warn(
                f"{quoted(text)} has no word to look for, so nobody is listed. Single letters,"
                " signs and very common words are passed over; a tag can be given as `topic=`."
            )
        elif not words["number"].count():
            warn(f"No answered thread is about {quoted(text)}, so nobody is listed.")
        elif unknown := words.filter(pl.col("number").is_null())["word"].to_list():
            warn(f"No answered thread has these words, so they are left out: {listed(unknown)}.")
        elif not index.has_together(words["number"].to_numpy()):
            warn(f"No answered thread has all the words of {quoted(text)}, so each counts alone.")
        return type(self)(text)

    def is_known(self, network: Network) -> bool:
        return thread_index(network).look_up(self.name)["number"].count() > 0

    def match(self, network: Network, credit: Floats | None = None) -> Match:
        credit = own_credit(network) if credit is None else credit
        weights, direct = thread_index(network).search(self.name, credit)
        return Match(weights, Expansion(_UNMATCHED, direct, _TYPED_PART, is_strict=True))
