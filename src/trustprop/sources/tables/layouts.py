"""The kinds of table that users bring, and the headings under which they bring them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Layout:
    """`columns` gives, for each of ours, the headings that mean it, the surest first.

    A table with no header has the columns of `bare`, of which the last ones may be missing.
    If the `expected` column is missing, any unknown heading is an error, since it might be that.
    Where `is_open`, other columns are kept under their own headings.
    """

    columns: Mapping[str, str]
    required: tuple[str, ...]
    bare: tuple[str, ...] = ()
    expected: str | None = None
    is_open: bool = False

    def match(self, headings: Sequence[str | None]) -> dict[str, int] | None:
        """The position of each of our columns, or None if this is not our header."""
        found = self._positions(headings)
        return found if all(column in found for column in self.required) else None

    def lacking(self, headings: Sequence[str | None]) -> list[str]:
        return [column for column in self.required if column not in self._positions(headings)]

    def _positions(self, headings: Sequence[str | None]) -> dict[str, int]:
        plain = [simplified(heading or "") for heading in headings]
        found: dict[str, int] = {}
        for column, spellings in self.columns.items():
            for spelling in (simplified(column), *spellings.split()):
                if spelling in plain and plain.index(spelling) not in found.values():
                    found[column] = plain.index(spelling)
                    break
        return found


@lru_cache(maxsize=4096)
def simplified(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.lower())


_PERSON = "personid user userid member accountid peer i id name"
_TIME = "createdat creationdate timestamp datetime date"
_RATER = "raterid from fromid fromnodeid fromuser source sourceid src i"
_RATER += " truster trustor follower giver voter"
_RATEE = "rateeid to toid tonodeid touser target targetid dst j trustee followee receiver"
_POST = {
    "id": "postid questionid",
    "parent": "parentid",
    "author": "owneruserid authorid userid user username",
    "name": "authorname ownerdisplayname displayname",
    "created": f"{_TIME} time",
    "edited": "lastactivitydate lasteditdate updatedat updated",
    "title": "subject",
    "body": "text content",
    "tags": "tag",
    "score": "votes likes",
    "accepted": "isaccepted",
    "site": "category forum",
    "post_type_id": "",
    "accepted_answer": "acceptedanswerid",
    "deleted": "deletiondate deletedat",
}

LAYOUTS = {
    "posts": Layout(_POST, required=("id", "parent", "author")),
    "ratings": Layout(
        {
            "rater": _RATER,
            "ratee": _RATEE,
            "rating": "value v weight sign trust score level",
            "time": f"{_TIME} created",
        },
        required=("rater", "ratee"),
        bare=("rater", "ratee", "rating", "time"),
        expected="rating",
    ),
    "users": Layout({"id": "", "display_name": "", "account_id": ""}, ("id", "display_name")),
    "votes": Layout(
        {"id": "", "post_id": "", "vote_type_id": "", "created": _TIME},
        required=("id", "post_id", "vote_type_id"),
    ),
    "shares": Layout(
        {"person": _PERSON, "topic": "tag", "share": "weight value"},
        required=("person", "topic", "share"),
        bare=("person", "topic", "share"),
    ),
    "seeds": Layout(
        {"person": _PERSON, "weight": "v value trust score", "topic": "tag", "name": ""},
        required=("person",),
        bare=("person", "weight", "topic"),
        expected="weight",
    ),
    "people": Layout({"person": _PERSON}, required=("person",), is_open=True),
    "pairs": Layout(
        {"rater": _RATER, "ratee": _RATEE},
        required=("rater", "ratee"),
        bare=("rater", "ratee", "rating", "time"),
    ),
    "opinions": Layout(
        {"person": f"rater {_PERSON}", "item": "itemid product", "value": "rating opinion score"},
        required=("person", "item", "value"),
        bare=("person", "item", "value"),
    ),
    "same_person": Layout(
        {"person": _PERSON, "alias": "sameas other duplicate account"},
        required=("person", "alias"),
        bare=("person", "alias"),
    ),
    "topic_names": Layout(
        {
            "topic": "topicid categoryid id category number tag",
            "name": "topicname categoryname title",
        },
        required=("topic", "name"),
        bare=("topic", "name"),
    ),
    "questions": Layout(_POST, required=("id",)),
    "names": Layout({"person": _PERSON}, required=("person",), bare=("person",)),
}
