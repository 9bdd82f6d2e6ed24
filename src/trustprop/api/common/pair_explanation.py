"""A predicted rating, part by part, in words."""

from itertools import pairwise

import numpy as np
import polars as pl

from trustprop.api.common.community import Community
from trustprop.api.common.level_names import level_names, with_name
from trustprop.base.notes import note
from trustprop.prediction.model import Part
from trustprop.prediction.models import DEFAULT_MODEL

_LEAST_STREAK = 3  # ratings; fewer in a row are no pattern
_LATEST = 10  # ratings, which stand for "lately" where there is no streak

SCHEMA = {
    "part": pl.String,
    "amount": pl.Float64,
    "person": pl.String,
    "name": pl.String,
    "detail": pl.String,
}


def explain_pair(
    community: Community, rater: int, ratee: int, model: str, top: int
) -> pl.DataFrame:
    fitted = community.model(model)
    parts = fitted.explain(rater, ratee)
    trust = float(fitted.score(np.array([rater]), np.array([ratee])).trust[0])
    clipping = trust - sum(part.amount for part in parts)
    paths = sorted((part for part in parts if part.people), key=lambda part: -abs(part.amount))
    shown, rest = paths[: top or None], paths[top:] if top else []
    words = _Words(community, rater, ratee)
    whole = [part for part in parts if not part.people]
    if model == DEFAULT_MODEL:  # what matters most comes first; the others follow their formulas
        whole.sort(key=lambda part: (part.kind == "mean", -abs(part.amount)))
    rows = [words.row(part) for part in [*whole, *shown]]
    if rest:
        rows.append(
            ("other paths", sum(part.amount for part in rest), None, None, f"{len(rest):,} more")
        )
    if abs(clipping) > 1e-9 * community.ratings.scale.unit:
        rows.append(("clipping", clipping, None, None, "to the end of the scale"))
    name = level_names(community, pl.Series([trust])).item()
    nearest = f", which is nearest to {name}" if name else ""
    note(f"The amounts add up to the expected rating, {trust:.4g}{nearest}.")
    return pl.DataFrame(rows, SCHEMA, orient="row")


class _Words:
    def __init__(self, community: Community, rater: int, ratee: int) -> None:
        self._ratings, self._people = community.ratings, community.dataset.persons
        self._community, self._rater, self._ratee = community, rater, ratee

    def row(self, part: Part) -> tuple[str, float, str | None, str | None, str]:
        a, b = self._rater, self._ratee
        person = None
        if part.people:
            title, person, detail = "path", part.people[-2], self._path(part.people)
        elif part.kind == "rater":
            title, person, detail = "the rater's generosity", a, self._record(a)
        elif part.kind == "ratee":
            title, person, detail = "how the ratee is seen", b, self._record(b, received_first=True)
            detail = self._lately(b) + detail
        elif part.kind == "returned":
            title, detail = "the rating in return", self._link(b, a) or "there is none"
        else:
            title, detail = {
                "mean": ("starting point", "the rating expected of any pair"),
                "match": (
                    "like for like",
                    "how the rater rates, and the ratee is rated by, people like the other",
                ),
                "times": ("timing", "when the two were active"),
                "attributes": ("attributes", "what `people=` says of the two"),
                "no paths": ("paths", "they know nobody in common"),
            }[part.kind]
        who = (None, None) if person is None else self._people.row(person)
        return title, float(part.amount), who[0], who[1], detail

    def _record(self, person: int, received_first: bool = False) -> str:
        ratings, facts = self._ratings, []
        for verb, side in (("gave", ratings.rater), ("received", ratings.ratee)):
            theirs = ratings.given[(side == person) & ratings.known]
            facts.append(
                f"{verb} {len(theirs):,}, mean {theirs.mean():.3g}"
                if len(theirs)
                else f"{verb} none"
            )
        return "; ".join(reversed(facts) if received_first else facts)

    def _lately(self, person: int) -> str:
        """What the person's latest ratings say, as the start of a longer sentence."""
        ratings = self._ratings
        rows = np.flatnonzero((ratings.ratee == person) & ratings.known & ~np.isnan(ratings.day))
        if not ratings.is_dated or len(rows) < _LEAST_STREAK:
            return ""
        rows = rows[np.argsort(-ratings.day[rows], kind="stable")]
        given = ratings.given[rows]
        streak, count = int(np.cumprod(given < 0).sum()), min(len(rows), _LATEST)
        if streak >= _LEAST_STREAK:
            count, verdict = streak, "were all negative"
        else:
            verdict = f"had a mean of {given[:count].mean():.3g}"
            if negative := np.count_nonzero(given[:count] < 0):
                verdict += f", with {negative} negative"
        since = self._community.dataset.ratings["time"][int(rows[count - 1])]
        return f"their last {count:,} ratings, since {since:%B %Y}, {verdict}; "

    def _path(self, people: tuple[int, ...]) -> str:
        links = [self._link(a, b) or self._link(b, a) for a, b in pairwise(people)]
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
