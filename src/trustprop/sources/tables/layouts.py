"""The kinds of table that users bring, and the headings under which they bring them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Layout:
    """A kind of table. `columns` maps each of our columns to its accepted headings, best first.

    A table with no header has the columns of `bare`, of which the last ones may be missing.
    If the `expected` column is missing, an unknown heading is an error, as it may be that column.
    Where `is_open`, other columns are kept under their own headings.
    """

    columns: Mapping[str, str]
    required: tuple[str, ...]
    bare: tuple[str, ...] = ()
    expected: str | None = None
    is_open: bool = False

    def match(self, headings: Sequence[str | None]) -> dict[str, int] | None:
        """The position of each of our columns, or None if this is not our header."""
        found = self.positions(headings)
        return found if all(column in found for column in self.required) else None

    def lacking(self, headings: Sequence[str | None]) -> list[str]:
        return [column for column in self.required if column not in self.positions(headings)]

    def positions(self, headings: Sequence[str | None]) -> dict[str, int]:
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
    "closed": "closeddate closedat isclosed topicclosed",
    "title": "subject",
    "body": "text content",
    "tags": "tag",
    "paths": "filepaths changedfiles",
    "score": "votes likes",
    "accepted": "isaccepted",
    "site": "category forum",
    "post_type_id": "",
    "accepted_answer": "acceptedanswerid",
    "deleted": "deletiondate deletedat isdeleted",
    # Marks of a post that is not public, most of them Discourse's.
    "user_deleted": "",
    "hidden": "ishidden hiddenat",
    "whisper": "iswhisper",
    "post_type": "",
    "private": "isprivate privatemessage isprivatemessage ispm",
    "archetype": "topicarchetype",
    "visible": "topicvisible",
    "topic_deleted": "topicdeletedat",
    "read_restricted": "categoryreadrestricted",
}
_IN_THREAD = {
    "thread": "topicid threadid discussionid",
    "post_number": "",
    **{column: spellings for column, spellings in _POST.items() if column != "parent"},
    "id": "postid",
    "name": f"username {_POST['name']}",
    "title": "topictitle subject",
    "body": "cooked raw text content",
    "score": "",  # Discourse's `score` measures reading, so `likes` takes precedence
    "likes": "likecount votes",
    "site": "forum",
    "category": "categoryname",
    "category_id": "",
}
_TOPIC_COLUMNS = ("title", "tags", "category", "category_id", "archetype", "visible", "closed")

LAYOUTS = {
    "posts": Layout(_POST, required=("id", "parent", "author")),
    "threads": Layout(_IN_THREAD, required=("thread", "post_number", "author")),
    "only questions": Layout(_POST, required=("id", "author")),
    "only answers": Layout(
        _POST | {"id": "answerid postid", "parent": "questionid"}, ("id", "parent", "author")
    ),
    "tags": Layout({"id": "questionid postid", "tags": "tag"}, required=("id", "tags")),
    "topics": Layout(
        {"id": "topicid", "topic_deleted": "deletedat"}
        | {column: _IN_THREAD[column] for column in _TOPIC_COLUMNS},
        required=("id",),
    ),
    "categories": Layout(
        {"id": "categoryid", "name": "", "parent": "parentcategoryid", "read_restricted": ""},
        required=("id", "read_restricted"),
    ),
    "ratings": Layout(
        {
            "rater": _RATER,
            "ratee": _RATEE,
            "rating": "value v weight sign trust score level",
            "time": f"{_TIME} created",
            "direction": "type",  # Gephi's Directed or Undirected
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
        {"rater": _RATER, "ratee": _RATEE, "time": _TIME},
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

FRAME_KINDS = ("posts", "ratings", "threads")
"""The kinds that a source with no file name can be. If two fit equally well, the first wins."""

# These kinds are told by file name. By columns they look like posts with an unknown `parent`.
_KINDS_BY_NAME = {
    "only questions": r"^(?!.*(answer|vote|comment|post|follow)).*question",
    "only answers": r"^(?!.*(question|vote|comment|post|follow)).*answer",
    "tags": r"tags?(?![a-z])",
    "topics": r"(?<![a-z])topics$",
}


def kinds_for(name: str) -> tuple[str, ...]:
    """The kinds of table that a file of this name can be."""
    stem = re.split(r"[\\/]", name)[-1].partition(".")[0].lower()
    named = (kind for kind, pattern in _KINDS_BY_NAME.items() if re.search(pattern, stem))
    return (*FRAME_KINDS, "users", "votes", "categories", *named)
