"""A generated community that changes, and can be saved at any time as each platform would."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import polars as pl
from forums import HOST
from samples import xml

LABELS = ("glaze", "kiln", "clay")
FILLER = [
    "dust",
    "bisque",
    "thin",
    "slurry",
    "dip",
    "wait",
    "fire",
    "slowly",
    "cool",
    "cone",
    "trim",
]


@dataclass
class Post:
    id: int
    user: int
    created: datetime
    edited: datetime
    words: list  # the last is in its text now, and the others were edited away
    filler: str
    likers: set = field(default_factory=set)
    is_deleted: bool = False

    @property
    def text(self):
        return f"{self.words[-1]} {self.filler}"


@dataclass
class Thread:
    label: str
    posts: list
    changed: datetime
    closed: datetime | None = None

    @property
    def standing(self):
        return [post for post in self.posts if not post.is_deleted]


class Life:
    """Each post has a word of its own, and so has each edit and each name."""

    def __init__(self, seed, threads):
        self.random, self.now, self.ids = random.Random(seed), datetime(2024, 3, 1), 0
        self.names = {user: [f"member{user}x"] for user in range(1, 13)}
        self.threads, self.repository = [], "pottery"
        for _ in range(threads):
            self.ask()
            for _ in range(3):
                self.reply()

    def tick(self):
        self.now += timedelta(minutes=self.random.randrange(10, 300))
        self.ids += 1
        return self.now

    def write(self):
        time, user = self.tick(), min(self.random.sample(sorted(self.names), 2))
        filler = " ".join(self.random.sample(FILLER, 9))
        return Post(self.ids, user, time, time, [f"word{self.ids}x"], filler)

    def touch(self):
        thread = self.random.choice(self.threads)
        thread.changed = self.tick()
        return thread

    def ask(self):
        self.threads.append(Thread(self.random.choice(LABELS), [self.write()], self.now))

    def reply(self):
        (thread := self.touch()).posts.append(self.write())
        thread.changed = self.now

    def edit(self):
        post = self.random.choice(self.touch().standing)
        post.words.append(f"edit{self.ids}x")
        post.edited = self.now

    def delete(self):
        if replies := self.touch().standing[1:]:
            self.random.choice(replies).is_deleted = True

    def close(self):
        thread = self.touch()
        thread.closed = None if thread.closed else self.now

    def like(self):
        self.random.choice(self.touch().standing).likers ^= {self.random.choice([1, 2])}

    def rename(self):
        """The platform shows the new name on all their posts."""
        post = self.write()
        self.names[post.user].append(f"member{post.user}as{self.ids}x")
        self.threads.append(Thread(LABELS[0], [post], self.now))

    def relabel(self):
        self.touch().label = self.random.choice(LABELS)

    def rename_repository(self):
        self.repository = f"pottery{self.ids}"

    def name(self, post):
        return self.names[post.user][-1]

    def lost_words(self, erased):
        """All that was edited away, deleted, or written by the `erased`; and their names."""
        lost = [name for user in erased for name in self.names[user]]
        for post in (post for thread in self.threads for post in thread.posts):
            lost += post.words if post.is_deleted or post.user in erased else post.words[:-1]
        return lost


def iso(time):
    return time and f"{time:%Y-%m-%dT%H:%M:%S}Z"


def dump(folder, name, document):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(document if isinstance(document, str) else json.dumps(document))


def as_github(life, folder):
    def fields(post):
        user = {"login": life.name(post), "id": post.user}
        times = {"created_at": iso(post.created), "updated_at": iso(post.edited)}
        votes = {"+1": len(post.likers)}
        return {"id": post.id, "user": user, "body": post.text, "reactions": votes, **times}

    for thread in life.threads:
        first, *replies = thread.standing
        issue = {
            "html_url": f"https://github.com/guild/{life.repository}/issues/{first.id}",
            **fields(first),
            "title": first.words[-1],
            "labels": [{"name": thread.label}],
            "state": "closed" if thread.closed else "open",
            "closed_at": iso(thread.closed),
            "updated_at": iso(thread.changed),
            "comments": len(replies),
            "comment_data": [fields(post) for post in replies],
        }
        dump(folder, f"issues/{first.id}.json", issue)


def as_slack(life, folder):
    def stamp(time):
        return f"{time.replace(tzinfo=UTC).timestamp():.6f}"

    days = defaultdict(list)
    for thread in life.threads:
        first = thread.posts[0]
        for post in thread.standing + [first] * first.is_deleted:
            likers = [f"U{user}" for user in sorted(post.likers)]
            gone = {"subtype": "tombstone", "user": "USLACKBOT", "text": "", "reply_count": 1}
            days[f"{thread.label}/{post.created - timedelta(hours=8):%F}.json"].append(
                {
                    "ts": stamp(post.created),
                    "thread_ts": stamp(first.created),
                    "user": f"U{post.user}",
                    "text": post.text,
                    "edited": {"ts": stamp(post.edited)},
                    "reactions": [{"name": "+1", "users": likers, "count": len(likers)}],
                }
                | (gone if post.is_deleted else {})
            )
    for name, messages in days.items():
        dump(folder, name, messages)
    dump(folder, "channels.json", [{"id": f"C{n}", "name": name} for n, name in enumerate(LABELS)])
    users = [{"id": f"U{n}", "real_name": names[-1]} for n, names in life.names.items()]
    dump(folder, "users.json", users)


def as_discourse(life, folder):
    for thread in life.threads:
        first = thread.posts[0]
        posts = [
            {
                "id": post.id,
                "post_number": number,
                "user_id": post.user,
                "username": life.name(post),
                "avatar_template": f"/user_avatar/{HOST}/x/1.png",
                "created_at": iso(post.created),
                "updated_at": iso(post.edited),
                "cooked": post.text,
                "actions_summary": [{"id": 2, "count": len(post.likers)}],
            }
            for number, post in enumerate(thread.posts, 1)
            if not post.is_deleted
        ]
        notice = {"action_code": "closed.enabled", "post_type": 3, "username": None}
        if thread.closed:
            place = {"id": 10**6 + first.id, "post_number": 999, "created_at": iso(thread.closed)}
            posts.append(notice | place)
        topic = {
            "post_stream": {"posts": posts, "stream": [post["id"] for post in posts]},
            "id": first.id,
            "title": first.words[-1],
            "category_id": 5,
            "tags": [thread.label],
            "closed": bool(thread.closed),
            "bumped_at": iso(thread.changed),
        }
        dump(folder, f"{first.id}.json", topic)


def as_dump(life, folder):
    rows = []
    for thread in life.threads:
        first = thread.posts[0]
        own = {"PostTypeId": 1, "Title": first.words[-1], "Tags": f"<{thread.label}>"}
        own |= {"ClosedDate": iso(thread.closed)} if thread.closed else {}
        for post in thread.standing:
            row = {"Id": post.id, "OwnerUserId": post.user, "Score": len(post.likers)}
            row |= {"CreationDate": iso(post.created), "LastEditDate": iso(post.edited)}
            place = own if post is first else {"PostTypeId": 2, "ParentId": first.id}
            rows.append(row | place | {"Body": post.text})
    users = [{"Id": n, "DisplayName": names[-1]} for n, names in life.names.items()]
    dump(folder, "pots.stackexchange.com/Posts.xml", xml("posts", rows))
    dump(folder, "pots.stackexchange.com/Users.xml", xml("users", users))


def as_table(life, folder):
    rows = [
        {"id": post.id, "author": f"a{post.user}", "name": life.name(post), "body": post.text}
        | {"created": post.created, "edited": post.edited, "deleted": post.is_deleted}
        | {"score": len(post.likers)}
        | (
            {"title": post.words[-1], "tags": thread.label, "closed": thread.closed}
            if post is thread.posts[0]
            else {"parent": thread.posts[0].id}
        )
        for thread in life.threads
        for post in thread.posts
    ]
    dump(folder, "posts.csv", pl.DataFrame(rows, infer_schema_length=None).write_csv())


def as_mail(life, folder):
    messages = [
        f"From x  {post.created:%c}\nFrom: {life.name(post)} <m{post.user}@example.org>\n"
        f"Date: {post.created:%d %b %Y %H:%M:%S} +0000\nMessage-ID: <{post.id}@example.org>\n"
        f"List-Id: <{thread.label}.example.org>\n"
        + (
            f"Subject: {first.words[-1]}\n"
            if post is first
            else f"Subject: Re: {first.words[-1]}\n"
        )
        + ("" if post is first else f"In-Reply-To: <{first.id}@example.org>\n")
        + f"\n{post.text}\n\n"
        for thread in life.threads
        for first in thread.posts[:1]
        for post in thread.posts
    ]
    dump(folder, "list.mbox", "".join(messages))
