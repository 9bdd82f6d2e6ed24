"""A generated forum is saved now and then in its life. Any order of updates gives the same."""

import random

import pytest
from forums import HOST, SITE, save, topic
from polars.testing import assert_frame_equal
from samples import all_text

import trustprop


class Forum:
    def __init__(self, seed):
        self.random, self.clock = random.Random(seed), 0
        self.names = {user: [f"user{user}name"] for user in range(1, 7)}
        self.posts, self.categories, self.files, self.secrets = [], {}, [], set()

    def now(self):
        self.clock += 1
        return f"2021-03-01T{self.clock // 60:02}:{self.clock % 60:02}:00.000Z"

    def write(self, number):
        user, other = self.random.sample(sorted(self.names), 2)
        word, time = f"word{self.clock}x", self.now()
        post = {"id": len(self.posts) + 1, "user_id": user, "topic_id": number, "hidden": False}
        post |= {"cooked": f"glaze {word} @{self.names[other][-1]}", "words": [word]}
        self.posts.append(post | {"created_at": time, "updated_at": time})

    def start(self):
        self.categories[number := len(self.categories) + 1] = self.random.choice([5, 5, 6, 7, None])
        return number

    def live(self):
        if len(self.posts) < 2:
            self.categories[self.start()] = 5
            return self.write(len(self.categories))
        post, event = self.random.choice(self.posts), self.random.randrange(9)
        if event == 0:
            return self.write(self.start())
        if event < 4:
            return self.write(post["topic_id"])
        post["updated_at"] = self.now()
        if event == 4:
            post["words"].append(f"edit{self.clock}x")
            post["cooked"] = f"kiln {post['words'][-1]}"
        elif event == 5:
            post["hidden"] = not post["hidden"]
        elif event == 6:
            self.names[post["user_id"]].append(f"user{post['user_id']}name{self.clock}")
        elif post is not self.thread(post["topic_id"])[0]:
            post["topic_id"] = self.start()
        return None

    def thread(self, number):
        return [post for post in self.posts if post["topic_id"] == number]

    def crawl(self):
        """As staff, so that private messages and the restricted category come too."""
        for number, category in self.categories.items():
            posts = [
                post
                | {
                    "post_number": place,
                    "username": self.names[post["user_id"]][-1],
                    "can_edit": True,
                }
                | {"avatar_template": f"/user_avatar/{HOST}/x/1.png"}
                for place, post in enumerate(self.thread(number), 1)
            ]
            self.files.append(topic(number, posts, category_id=category, bumped_at=self.now()))

    def is_public(self, post):
        return not post["hidden"] and self.categories[post["topic_id"]] in (5, 6)


SEEDS = [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))]


@pytest.mark.parametrize("seed", SEEDS)
def test_updates_in_any_order_equal_a_build_from_everything(tmp_path, seed):
    forum, store = Forum(seed), tmp_path / "store"
    for _ in range(4):
        for _ in range(15):
            forum.live()
        forum.crawl()
    files = forum.random.sample(forum.files, len(forum.files)) + forum.random.sample(forum.files, 5)
    batches = [save(tmp_path / f"batch{n}", files[n::4]) for n in range(4)]
    trustprop.build([batches[0], save(tmp_path / "site", [SITE])], store)
    unwanted = []
    for batch in [*batches[1:], batches[0]]:
        people = trustprop.load(store).dataset.persons["person"]
        leaving = people[0] if len(people) > 2 and forum.random.random() < 0.4 else None
        unwanted += [int(leaving[4])] if leaving else []
        updated = trustprop.update(store, batch, exclude=leaving)

    accounts = [f"{HOST}:{user}" for user in unwanted]
    built = trustprop.load(save(tmp_path / "all", [*forum.files, SITE]), exclude=accounts)
    for table in ("posts", "categories"):
        ours, theirs = (each.records.tables[table].collect() for each in (updated, built))
        assert_frame_equal(ours, theirs, categorical_as_str=True)
    assert updated.dataset.persons.equals(built.dataset.persons)
    assert updated.dataset.posts.equals(built.dataset.posts)

    text = all_text(store)
    for post in forum.posts:
        if not forum.is_public(post) or post["user_id"] in unwanted:
            assert not [word for word in post["words"] if word in text]
    for user in unwanted:
        used = {p["username"] for file in forum.files for p in file["post_stream"]["posts"]}
        assert not [name for name in used & set(forum.names[user]) if f"'{name}'" in text]
        assert f"{HOST}:{user}'" not in text
