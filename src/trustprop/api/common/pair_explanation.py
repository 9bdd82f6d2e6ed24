"""A predicted rating, part by part, in words."""

from itertools import pairwise

import numpy as np
import polars as pl

from trustprop.api.common.community import Community
from trustprop.base.notes import note
from trustprop.prediction.model import Part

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
    rows = [words.row(part) for part in [*(part for part in parts if not part.people), *shown]]
    if rest:
        rows.append(
            ("other paths", sum(part.amount for part in rest), None, None, f"{len(rest):,} more")
        )
    if abs(clipping) > 1e-9 * community.ratings.scale.unit:
        rows.append(("clipping", clipping, None, None, "to the end of the scale"))
    note(f"The amounts add up to the expected rating, {trust:.4g}.")
    return pl.DataFrame(rows, SCHEMA, orient="row")


class _Words:
    def __init__(self, community: Community, rater: int, ratee: int) -> None:
        self._ratings, self._people = community.ratings, community.dataset.persons
        self._rater, self._ratee = rater, ratee

    def row(self, part: Part) -> tuple[str, float, str | None, str | None, str]:
        a, b = self._rater, self._ratee
        person = None
        if part.people:
            title, person, detail = "path", part.people[-2], self._path(part.people)
        elif part.kind == "rater":
            title, person, detail = "the rater's generosity", a, self._record(a)
        elif part.kind == "ratee":
            title, person, detail = "how the ratee is seen", b, self._record(b, received_first=True)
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

    def _path(self, people: tuple[int, ...]) -> str:
        links = [self._link(a, b) or self._link(b, a) for a, b in pairwise(people)]
        return "; ".join(links)

    def _link(self, a: int, b: int) -> str:
        (position,) = self._ratings.position(np.array([a]), np.array([b]))
        if position < 0:
            return ""
        rating = (
            f"{self._ratings.given[position]:g}" if self._ratings.known[position] else "unknown"
        )
        names = self._people["name"]
        return f"{names[a]} rated {names[b]} at {rating}"
