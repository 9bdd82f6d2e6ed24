"""The counts that are shown, beside a plain count of the real files."""

import json
import re
import tarfile
import zipfile
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

import pytest

import trustprop


class Post(NamedTuple):
    """`kind` is question, answer or merge, and `day` is when it was written."""

    kind: str
    author: str | None
    labels: list[str]
    day: str


def is_github_bot(user):
    return user["type"] == "Bot" or user["login"].lower().endswith("-bot")


def posts_in(thread):
    replies = thread["comment_data"] + thread.get("comment_regular_data", [])
    return [("question", thread), *(("answer", reply) for reply in replies)]


def github_posts(path):
    with tarfile.open(path) as archive:
        threads = [json.load(archive.extractfile(each)) for each in archive if each.isfile()]
    threads.sort(key=lambda thread: thread["updated_at"])
    users = (post["user"] for thread in threads for _, post in posts_in(thread))
    latest_login = {user["id"]: user["login"] for user in users if user}
    for thread in threads:
        named = filter(None, [*thread["labels"], thread.get("type")])
        labels = list({label["name"].lower() for label in named})
        for kind, post in posts_in(thread):
            user = post["user"]
            is_bot = user and is_github_bot(user)
            author = latest_login[user["id"]] if user and not is_bot else None
            if kind == "question" or not is_bot:
                yield Post(kind, author, labels, post["created_at"][:10])
            if post.get("merged_at") and not is_bot:
                yield Post("merge", author, labels, "")


def is_slack_bot(message):
    return message.get("bot_id") or message.get("user") == "USLACKBOT"


def slack_posts(path):
    with zipfile.ZipFile(path) as archive:
        messages = {
            (name.split("/")[0], message["ts"]): message
            for name in archive.namelist()
            if "/" in name and name.endswith(".json")
            for message in json.loads(archive.read(name))
            if message.get("subtype") in (None, "thread_broadcast", "me_message", "bot_message")
            or message.get("reply_count")
        }
    for (channel, stamp), message in messages.items():
        thread, is_bot = message.get("thread_ts", stamp), is_slack_bot(message)
        opens_thread = thread == stamp and message.get("reply_count")
        if (channel, thread) in messages and (opens_thread or not is_bot):
            day = str(datetime.fromtimestamp(float(stamp), UTC).date())
            kind = "question" if thread == stamp else "answer"
            yield Post(kind, None if is_bot else message["user"], [channel], day)


@pytest.mark.parametrize(
    ("path", "read"),
    [
        ("github/nvim-lspconfig.tar.xz", github_posts),
        pytest.param("slack/future-of-coding.zip", slack_posts, marks=pytest.mark.slow),
    ],
)
def test_the_counts_are_those_of_the_files(shared, path, read):
    community, posts = trustprop.load(shared / "data" / path), list(read(shared / "data" / path))
    written = [post for post in posts if post.kind != "merge"]
    answers = [post for post in posts if post.kind != "question"]

    info, kinds = trustprop.info(community), Counter(post.kind for post in posts)
    assert (info["questions"], info["answers"]) == (kinds["question"], kinds["answer"])
    sizes = Counter(label for post in written for label in post.labels)
    assert dict(trustprop.overview(community, top=0)["topic", "posts"].rows()) == sizes

    everyone = trustprop.rank(community, top=0)
    given = Counter(post.author for post in answers)
    merged = Counter(post.author for post in answers if post.kind == "merge")
    last = {post.author: post.day for post in sorted(written, key=lambda post: post.day)}
    for row in everyone.rows(named=True):
        person = row["person"]
        assert (row["answers"], row["accepted"]) == (given[person], merged[person])
        assert str(row["last_active"]) == str(last.get(person))

    in_topic = Counter((label, post.author) for post in answers for label in post.labels)
    for topic, person, count in trustprop.experts(community)["topic", "person", "answers"].rows():
        assert count == in_topic[topic, person]
    leader = everyone["person"][0]
    for topic, count in trustprop.profile(community, leader)["topic", "answers"].rows():
        assert count == in_topic[topic, leader]
    own = sum(post.author == leader for post in written)
    assert trustprop.search(community, leader)["detail"][0].startswith(f"{own:,} posts")
    for topic, detail in trustprop.alerts(community, "at-risk", top=0)["topic", "detail"].rows():
        if topic and not topic.endswith("/"):
            total = int(re.search(r"([\d,]+) (answers|changes)", detail)[1].replace(",", ""))
            assert total <= sum(topic in post.labels for post in answers)
