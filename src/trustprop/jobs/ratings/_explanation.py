"""A predicted rating, part by part, in words."""

from itertools import pairwise

import numpy as np
import polars as pl

from trustprop.base.arrays import Flags
from trustprop.base.notes import note
from trustprop.jobs.community import Community
from trustprop.jobs.ratings._words import latest_ratings, left_out, level_names, with_name
from trustprop.jobs.ratings.predict import fitted_model
from trustprop.prediction.model import Term
from trustprop.prediction.own import Adapted
from trustprop.ratings.learned.model import Learned
from trustprop.ratings.models import ModelChoice

_IGNORED = "new accounts, or from members whom established ones had mostly rated negatively"

SCHEMA = {
    "part": pl.String,
    "amount": pl.Float64,
    "person": pl.String,
    "name": pl.String,
    "detail": pl.String,
}


def explain_pair(
    community: Community, rater: int, ratee: int, model: ModelChoice, top: int
) -> pl.DataFrame:
    fitted = fitted_model(community, model)
    parts = fitted.explain(rater, ratee)
    trust = float(fitted.score(np.array([rater]), np.array([ratee])).trust[0])
    clipping = trust - sum(part.amount for part in parts)
    paths = sorted((part for part in parts if part.people), key=lambda part: -abs(part.amount))
    shown, rest = paths[: top or None], paths[top:] if top else []
    whole, counts = [p for p in parts if not p.people], np.ones(len(community.ratings), bool)
    if isinstance(fitted, Learned):  # the largest come first; other models follow their formulas
        whole.sort(key=lambda part: (part.kind == "mean", -abs(part.amount)))
        counts = fitted.counted()
    words = _Words(community, rater, ratee, counts)
    rows = [
        (part.kind, part.amount, None, None, "") if isinstance(fitted, Adapted) else words.row(part)
        for part in [*whole, *shown]
    ]
    if rest:
        amount = sum(part.amount for part in rest)
        rows.append(("other paths", amount, None, None, f"{len(rest):,} more"))
    if abs(clipping) > 1e-9 * community.ratings.scale.unit:
        rows.append(("clipping", clipping, None, None, "to the end of the scale"))
    if sentence := left_out(words.received, community, _IGNORED):
        note(sentence)
    name = level_names(community, pl.Series([trust])).item()
    nearest = f", which is nearest to {name}" if name else ""
    note(f"The amounts add up to the expected rating, {trust:.4g}{nearest}.")
    return pl.DataFrame(rows, SCHEMA, orient="row")


class _Words:
    def __init__(self, community: Community, rater: int, ratee: int, counts: Flags) -> None:
        """`counts` says of each rating whether the model takes it into its ratee's record."""
        self._ratings, self._people = community.ratings, community.dataset.persons
        self._community, self._rater, self._ratee = community, rater, ratee
        self._counts = counts
        self.received = community.dataset.ratings.with_columns(counts=counts).filter(ratee=ratee)

    def row(self, part: Term) -> tuple[str, float, str | None, str | None, str]:
        a, b = self._rater, self._ratee
        person = None
        if part.people:
            title, person, detail = "path", part.people[-2], self._path(part.people)
        elif part.kind == "rater":
            title, person, detail = "the rater's generosity", a, self._record(a)
        elif part.kind == "ratee":
            title, person, detail = "how the ratee is seen", b, self._record(b, received_first=True)
            detail = self._lately() + detail
        elif part.kind == "returned":
            title, detail = "the rating in return", self._link(b, a) or "there is none"
        else:
            title, detail = {
                "mean": ("starting point", "the rating expected of any pair"),
                "match": (
                    "like for like",
                    "how the rater rated similar people, and how similar raters rated the ratee",
                ),
                "times": ("timing", "when the two were active"),
                "attributes": ("attributes", "what `people=` says of the two"),
                "no paths": ("paths", "they know nobody in common"),
            }[part.kind]
        who = (None, None) if person is None else self._people.row(person)
        return title, float(part.amount), who[0], who[1], detail

    def _record(self, person: int, received_first: bool = False) -> str:
        ratings, facts = self._ratings, []
        gave, got = ((side == person) & ratings.known for side in (ratings.rater, ratings.ratee))
        for verb, every, used in (("gave", gave, gave), ("received", got, got & self._counts)):
            theirs = ratings.given[used]
            fact = f"{verb} {len(theirs):,}" if len(theirs) else f"{verb} none"
            if len(theirs) < every.sum():
                fact += " from established members"
            facts.append(f"{fact}, mean {theirs.mean():.3g}" if len(theirs) else fact)
        return "; ".join(reversed(facts) if received_first else facts)

    def _lately(self) -> str:
        """How the ratee's latest ratings went, as the start of a longer sentence."""
        sentence = latest_ratings(self.received.filter("counts"), self._community)
        return f"{sentence[0].lower()}{sentence[1:-1]}; " if sentence else ""

    def _path(self, people: tuple[int, ...]) -> str:
        links = []
        for a, b in pairwise(people):
            is_ignored = b == self._ratee and self.received.filter(rater=a, counts=False).height
            links.append(("" if is_ignored else self._link(a, b)) or self._link(b, a))
        return "; ".join(links)

    def _link(self, a: int, b: int) -> str:
        (position,) = self._ratings.position(np.array([a]), np.array([b]))
        if position < 0:
            return ""
        rating = "unknown"
        if self._ratings.known[position]:
            rating = with_name(self._community, self._ratings.given[position])
        names = self._people["name"]
        return f"{names[a]} rated {names[b]} at {rating}"
