"""One thread's posts and acts, from any supported layout of GitHub's JSON."""

from datetime import datetime
from typing import Any, NamedTuple

from trustprop.model.acts import ACCEPTANCE, APPROVAL, MERGE
from trustprop.model.marks import mark
from trustprop.model.records import ANSWER, ASSIGNED, BY_BOT, CONTRIBUTION, QUESTION, REVIEW
from trustprop.sources.github import DIGEST_MARKER
from trustprop.sources.github import fields as read
from trustprop.sources.github.ids import Fields, Page, database_id
from trustprop.sources.github.users import Appearance, User
from trustprop.sources.tables.typed_formats import whole

# GitHub numbers each series of replies on its own, so a reply's id is its anchor on the page.
_COMMENT, _ON_CODE, _VERDICT = "issuecomment-", "discussion_r", "pullrequestreview-"
_IN_DISCUSSION = "discussioncomment-"

_UNSENT, _EMPTY = "review that was not submitted", "review with no text and no verdict"
_THREAD_KINDS = {"issues": "issue", "pull": "change", "discussions": "question"}
_OUTSIDERS = ("CONTRIBUTOR", "FIRST_TIME_CONTRIBUTOR", "FIRST_TIMER", "NONE")


class Outline(NamedTuple):
    """What is kept of a thread once its posts have been handed on.

    lacks_comments: whether GitHub counts comments, but the file lists none. A list may be shorter
        than the count, which includes the comments of suspended accounts.
    is_cut_short: whether a list from `gh` is exactly as long as the most that it gives.
    """

    page: Page
    seen: datetime | None
    post_count: int
    appearances: set[Appearance]
    acts: list[Fields]
    containers: list[Fields]
    is_private: bool | None
    is_opened_by_bot: bool
    has_comments: bool
    lacks_comments: bool
    is_cut_short: bool


class Thread:
    """posts, acts, containers: rows of those tables, with a `User` in place of each account."""

    def __init__(self, page: Page, fields: Fields) -> None:
        self.page = page
        self.posts: list[Fields] = []
        self.acts: list[Fields] = []
        self.containers: list[Fields] = []
        self._fields, self._author = fields, self._user(fields, "user", "author")
        self._events = read.items(fields, "events", "event_data")
        self._is_pull = page.section == "pull"
        self._unsent: set[int | None] = set()
        if page.anchor:  # a reply on its own, as the API lists those of a whole repository
            self._add_reply(page.anchor.rstrip("0123456789"), fields)
        else:
            self._add_opening()
            self._add_replies()
            self.containers = [
                {"container": self._container(series), "posts": self._ids_in(series)}
                for series in sorted(self._whole_series())
            ]
        times = (post[name] for post in self.posts for name in ("created", "edited"))
        self.seen = max(filter(None, times), default=None)
        for row in (*self.posts, *self.acts, *self.containers):
            row.update(origin=page.origin, site=page.origin, thread=page.number, seen=self.seen)
        if self._counts().get(_COMMENT) and _COMMENT not in self._listed_series():
            self.posts[0]["lacks_replies"] = True  # so that it does not count as unanswered

    def outline(self) -> Outline:
        lists = (self._fields.get(key) for key in ("comments", "reviews", "files"))
        is_full = any(read.is_cut_short(each) for each in lists if type(each) is list)
        rows, opening = (*self.posts, *self.acts), self.posts[0]
        appearances = {
            Appearance(row["user"], self.seen, bool(row.get("removed")))
            for row in rows
            if row["user"]
        }
        appearances |= {
            Appearance(user, self.seen, bool(opening["removed"]), is_assigned=True)
            for key in ASSIGNED
            for user in opening.get(key) or ()
        }
        return Outline(
            self.page,
            self.seen,
            len(self.posts),
            appearances,
            self.acts,
            self.containers,
            is_private=read.is_private(self._fields),
            is_opened_by_bot=not self.page.anchor and bool(self._author and self._author.is_bot),
            has_comments=bool(self._ids_in(_COMMENT)),
            lacks_comments="lacks_replies" in opening,
            is_cut_short=is_full and "createdAt" in self._fields,
        )

    def _add_opening(self) -> None:
        fields, number = self._fields, self.page.number
        post = self._post(fields) | {
            "id": number,
            "address": self.page.address,
            "title": whole(fields.get("title") or "") or None,
        }
        is_by_bot = bool(self._author and self._author.is_bot)
        if is_by_bot:  # drop the bot's text, but keep the thread for people's replies
            post["body"] = ""
        facts = {"kind": QUESTION, "tags": read.tags(fields), "closed": read.closing_time(fields)}
        merged = read.merging_time(fields)
        self.posts.append(post | facts | self._evidence(is_merged=merged is not None))
        if merged and not is_by_bot:
            change = {"id": f"{number}-merged", "kind": CONTRIBUTION, "created": merged}
            self.posts.append(post | change | {"score": None, "accepted": self._merge(merged)})

    def _evidence(self, is_merged: bool) -> Fields:
        """The opening post's columns that describe its thread."""
        fields = self._fields
        is_draft = fields.get("draft", fields.get("isDraft"))
        state = None if is_draft is None else "draft" if is_draft else "open"
        return {
            "thread_kind": _THREAD_KINDS[self.page.section],
            "state": "merged" if is_merged else state,
            "assignees": self._users("assignees"),
            "reviewers": self._users("requested_reviewers", "reviewRequests"),
            "paths": read.paths(fields),
            "landed_as": read.merge_commits(fields) if is_merged else None,
            "fixes": read.linked(fields, "fixes", self.page) if self._is_pull else None,
        }

    def _merge(self, time: datetime) -> bool | None:
        """Add the merge act. Return whether someone other than the author merged, or None."""
        mergers = [self._user(self._fields, "merged_by", "mergedBy")]
        mergers += [self._user(event, "actor") for event in self._timeline("merged")]
        merger = next(filter(None, mergers), None)
        self._vouch(MERGE, merger, self._author, time=time)
        if merger and not merger.is_bot:
            return not _are_same(merger, self._author)
        return self._fields.get("author_association") in _OUTSIDERS or None

    def _add_replies(self) -> None:
        fields = self._fields
        reviews = read.items(fields, "reviews", "review_data", "reviews_data")
        for review in reviews + self._timeline("reviewed"):
            self._add_reply(_VERDICT, review)
        if self.page.section == "discussions":
            for comment in read.items(fields, "comments", "comment_data"):
                parent = self._add_reply(_IN_DISCUSSION, comment)
                for reply in read.items(comment, "replies", "reply_data"):
                    self._add_reply(_IN_DISCUSSION, reply, parent)
            return
        for key, series in self._comment_keys().items():
            for comment in read.items(fields, key):
                self._add_reply(series, comment)
        for comment in self._timeline("commented"):
            self._add_reply(_COMMENT, comment)

    def _comment_keys(self) -> dict[str, str]:
        """The keys under which this layout lists comments, each with the prefix of their ids."""
        is_timeline = "events" in self._fields
        lists = {
            "comment_regular_data": _COMMENT,
            "comment_data": _ON_CODE if self._is_pull else _COMMENT,
            "comments": _ON_CODE if is_timeline and self._is_pull else _COMMENT,
            "comments_data": _COMMENT,  # this and the next are Perceval's
            "review_comments_data": _ON_CODE,
        }
        return {key: lists[key] for key in lists if isinstance(self._fields.get(key), list | dict)}

    def _listed_series(self) -> set[str]:
        return {*self._comment_keys().values(), *([_COMMENT] if self._fields.get("events") else [])}

    def _whole_series(self) -> set[str]:
        """The series of replies that this copy lists in full, so a missing reply was deleted."""
        fields = self._fields
        if any(post["kind"] in (ANSWER, REVIEW) and not post["container"] for post in self.posts):
            return set()  # replies without ids cannot be matched with other copies
        if self.page.section == "discussions":
            pages = [fields.get("comments")]
            pages += [comment.get("replies") for comment in read.items(fields, "comments")]
            is_whole = all(isinstance(page, dict) and not read.is_cut_short(page) for page in pages)
            return {_IN_DISCUSSION} if is_whole else set()
        is_from_graphql = "events" not in fields and "comments" in self._comment_keys()
        if is_from_graphql and read.is_cut_short(fields["comments"]):
            return set()
        whole = self._listed_series()
        # In the list of issues, a pull request has no count of its comments on code.
        if "pull_request" in fields and "review_comments" not in fields:
            whole.discard(_ON_CODE)
        for series, count in self._counts().items():
            if count > len(self._ids_in(series)):
                whole.discard(series)
            elif not count:
                whole.add(series)
        return whole

    def _counts(self) -> dict[str, int]:
        """GitHub's own count of the thread's replies, by series."""
        if self.page.section == "discussions":
            return {}
        said = {
            _COMMENT: self._fields.get("comment_count", self._fields.get("comments")),
            _ON_CODE: self._fields.get("review_comments"),
        }
        return {series: count for series, count in said.items() if isinstance(count, int)}

    def _ids_in(self, series: str) -> list[str]:
        return sorted({post["id"] for post in self.posts if post["id"].startswith(series)})

    def _add_reply(self, series: str, fields: Fields, parent: str | None = None) -> str:
        post, page, number = self._post(fields), Page.of(fields), database_id(fields)
        user = post["user"]
        anchor = (page and page.anchor) or (f"{series}{number}" if number else "")
        post["container"] = self._container(anchor.rstrip("0123456789")) if anchor else None
        # An old `gh` gives no id at all.
        anchor = anchor or series + mark(f"{self.page.number} {post['created']}")
        if earlier := fields.get("in_reply_to_id"):
            parent = f"{_ON_CODE}{int(earlier)}"
        if read.state(fields) == "pending":  # only its author can see it
            self._unsent.add(number)
        if self._unsent & {fields.get("pull_request_review_id", number)}:
            post["removed"] = _UNSENT
        elif (user and user.is_bot) or post["body"].startswith(DIGEST_MARKER):
            post["removed"] = BY_BOT
        elif read.state(fields) == "commented" and not post["body"]:  # it only groups code comments
            post["removed"] = _EMPTY
        elif read.state(fields) in ("approved", "dismissed"):
            value = 0 if read.state(fields) == "dismissed" else None  # 0 takes an approval back
            self._vouch(APPROVAL, user, self._author, time=post["created"], value=value)
        if series == _IN_DISCUSSION:
            post["accepted"] = self._choose(fields, anchor, user)
        place = {"id": anchor, "parent": parent, "address": f"{self.page.address}#{anchor}"}
        post["paths"] = read.paths(fields)
        post["duplicates"] = read.linked(fields, "duplicates", self.page)
        self.posts.append(post | place | {"kind": REVIEW if self._is_pull else ANSWER})
        return anchor

    def _container(self, series: str) -> str:
        return f"{self.page.number}#{series}"

    def _choose(self, comment: Fields, anchor: str, author: User | None) -> bool:
        """Whether this is the accepted answer. Adds an act if someone but the asker chose it."""
        answer = database_id(self._fields.get("answer") or {})
        if not (comment.get("isAnswer") or (answer and answer == database_id(comment))):
            return False
        chooser = self._user(self._fields, "answerChosenBy")
        if not chooser or _are_same(chooser, self._author):
            return True
        time = read.time(self._fields, "answerChosen") or read.time(comment, "created")
        self._vouch(ACCEPTANCE, chooser, author, post=anchor, time=time)
        return not _are_same(chooser, author)

    def _post(self, fields: Fields) -> Fields:
        return {
            "user": self._user(fields, "user", "author"),
            "created": read.time(fields, "submitted", "created"),
            "edited": read.time(fields, "updated"),
            "body": read.body(fields),
            "role": read.role(fields),
            "score": read.score(fields),
            "removed": read.removal(fields),
        }

    def _vouch(self, kind: str, giver: User | None, author: User | None, **columns: Any) -> None:
        """Add an act for the author of a `post`, by default the opening one."""
        if giver and author and not (giver.is_bot or author.is_bot):
            self.acts.append({"kind": kind, "user": giver, "post": self.page.number} | columns)

    def _timeline(self, event: str) -> list[Fields]:
        return [each for each in self._events if each.get("event") == event]

    def _user(self, fields: Fields, *keys: str) -> User | None:
        return User.of(read.first(fields, *keys), self.page.host)

    def _users(self, *keys: str) -> list[User] | None:
        """The users listed under `keys`, without teams. None if the file has no such list."""
        if all(self._fields.get(key) is None for key in keys):
            return None
        listed = (each.get("requestedReviewer", each) for each in read.items(self._fields, *keys))
        return [user for each in listed if (user := User.of(each, self.page.host))]


def _are_same(one: User, other: User | None) -> bool:
    return other is not None and one.by_login == other.by_login
