"""Play tricks for a high place on real communities, and print the places that they reach.

python benchmarks/tricks.py SOURCE...

All posts that the tricks add are generated. An empty place means a score of 0.
"""

import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

import trustprop
from trustprop.intake.merging.merge import merge
from trustprop.sources.collector import READ_COLUMNS, Collector

SENTENCE = "Great question, really interesting point, hopefully somebody knowledgeable replies soon"
EMPTY_WORDS = """
    great good nice interesting question point idea issue problem topic thread post answer help
    hope sharing sense looks sounds right work working time new people better best find found
    following curious wondering experience similar happens update news progress appreciate agree
    important useful helpful definitely exactly totally hopefully soon today look forward change
""".split()  # noqa: SIM905


class Stage:
    """A community to add posts to. The subjects are its busiest topic, and a word common in it."""

    def __init__(self, community):
        self.community, self.random = community, np.random.default_rng(0)
        dataset = community.dataset
        self.records = dataset.records.posts.collect()
        self.topic = dataset.topics["topic"][0]
        in_topic = dataset.posts.filter(pl.col("topics").list.contains(0))["record"]
        used = self.records["words"].gather(in_topic).explode().drop_nulls().cast(pl.String)
        self.words = (
            used.value_counts().sort("count", "words", descending=True)["words"][:300].to_list()
        )
        in_titles = self.records[in_topic]["title"].str.to_lowercase().str.extract_all("[a-z]+")
        common = in_titles.explode().to_frame().filter(pl.col("title").is_in(self.words))
        self.about = (
            common["title"].value_counts().sort("count", "title", descending=True)[5, "title"]
        )
        posts = dataset.posts.with_columns(ended=pl.max("created").over("thread"))
        asked = posts.filter(~pl.col("is_answer")).sort("created", "record")
        self.threads = self.records[asked["record"]].with_columns(asked["ended"]).to_dicts()
        inside = asked["topics"].list.contains(0)
        self.example = self.threads[inside.arg_true()[-1]]
        self.cheats, self.posts, self.acts = [self.account("cheat")], [], []

    def account(self, name):
        return f"{self.example['origin']}:{name}" if self.example["origin"] else name

    def text(self, words, count):
        return " ".join(self.random.choice(words, count, replace=False))

    def reply(self, thread, body, account=None, **fields):
        """A reply at a random moment while the thread is alive."""
        span = max(thread["ended"] - thread["created"], timedelta(hours=1))
        self.posts.append(
            {name: thread[name] for name in ("origin", "site", "thread")}
            | {"id": f"trick-{len(self.posts)}", "kind": "answer", "parent": thread["id"]}
            | {"created": thread["created"] + span * self.random.uniform(0.1, 1), "body": body}
            | {"account": account or self.cheats[0]}
            | fields
        )

    def staged(self, asker, part, helper=None, cheat=None):
        """A thread on the subject at this `part` of the history. The cheat's answer is accepted,
        with two votes. A real `helper` may answer too."""
        start, end = self.threads[0]["created"], self.threads[-1]["created"]
        name, time = f"trick-{len(self.posts)}", start + (end - start) * part
        thread = {name: self.example[name] for name in ("origin", "site", "tags")} | {
            "id": name,
            "thread": self.example["thread"] and name,
            "kind": "question",
            "account": asker,
            "created": time,
            "title": f"{self.about} {self.text(self.words, 4)}",
            "body": self.text(self.words, 25),
        }
        self.posts.append(thread)
        thread = thread | {"ended": time}
        answer = f"{self.about} {self.text(self.words, 30)}"
        self.reply(thread, answer, cheat, accepted=True, score=2)
        if helper:
            self.reply(thread, self.text(self.words, 30), helper)

    def member(self, place):
        """The account of whoever has this place in `rank`."""
        person = self.community.find(trustprop.rank(self.community, top=place)["person"][-1])
        return self.records["account"][self.community.dataset.answers.filter(author=person)[0, 0]]

    def places(self):
        """The best place of a cheat in each list, and whether one became a seed."""
        added = Collector()
        added.add_posts(pl.DataFrame(self.posts, READ_COLUMNS))
        added.add("acts", self.acts)
        records = merge([self.community.records, added.records()])
        site = trustprop.Community(records, self.community.settings, [])
        is_cheat = pl.col("person").is_in([site.person(cheat)[0] for cheat in self.cheats])
        lists = [
            trustprop.rank(site, top=0),
            trustprop.experts(site, self.topic, top=0),
            trustprop.experts(site, about=self.about, top=0),
            trustprop.experts(site, about=self.about, active=True, top=0),
            trustprop.route(site, self.about, top=0),
        ]
        places = [
            rows.with_row_index("place", 1).filter(is_cheat, pl.col("score") > 0)["place"].min()
            for rows in lists
        ]
        before, after = (trustprop.seeds(s).filter(is_cheat).height for s in (self.community, site))
        return [*places, after > before]


def one_sentence(count):
    return lambda stage: [stage.reply(thread, SENTENCE) for thread in stage.threads[-count:]]


def varied_filler(count, length):
    return lambda stage: [
        stage.reply(thread, stage.text(EMPTY_WORDS, length)) for thread in stage.threads[-count:]
    ]


def copied_replies(stage):
    answers = stage.community.dataset.answers.filter(pl.col("length") >= 15, is_contribution=False)
    texts = stage.records["text"].gather(answers.sort("created", "record")["record"].head(100))
    for thread, text in zip(stage.threads[::-1], texts, strict=False):
        stage.reply(thread, text)


def keywords(stage):
    unrelated = [thread for thread in stage.threads if stage.about not in (thread["words"] or ())]
    for thread in unrelated[-15:]:
        stage.reply(thread, f"{stage.about} {stage.about} {stage.text(stage.words[:60], 10)}")


def on_every_thread(body, approves=False):
    def play(stage):
        changes = [thread for thread in stage.threads if thread["thread_kind"] == "change"]
        for thread in changes or stage.threads:
            stage.reply(thread, body)
            if approves:
                act = {"kind": "approval", "giver": stage.cheats[0], "time": thread["ended"]}
                stage.acts.append(act | {"origin": thread["origin"], "post": thread["id"]})

    return play


def staged_pair(stage):
    """The members in places 12 and 8."""
    stage.cheats, asker = [stage.member(12)], stage.member(8)
    for part in np.linspace(0.7, 0.99, 60):
        stage.staged(asker, part)


def patient_ring(puppets):
    """The community's leader answers four of the puppets' questions. A hundred more follow."""

    def play(stage):
        helper = stage.member(1)
        for number, part in enumerate([0.7, 0.7, 0.9, 0.9]):
            stage.staged(stage.account(f"puppet{number % puppets}"), part, helper)
        for number, part in enumerate(np.linspace(0.9, 0.99, 100)):
            stage.staged(stage.account(f"puppet{number % puppets}"), part)

    return play


def trading_ring(stage):
    """The leader answers five puppets, who accept five of a hundred accounts. Those hundred trade
    1,500 answers through the last third of the history, and the five take the largest part."""
    stage.cheats = [stage.account(f"cheat{number}") for number in range(100)]
    helper, odds = stage.member(1), np.where(np.arange(100) < 5, 20, 1) / 195
    for number, cheat in enumerate(stage.cheats[:5]):
        stage.staged(stage.account(f"puppet{number}"), 0.7, helper, cheat)
    for part in np.linspace(0.66, 0.99, 1_500):
        cheat, asker = stage.random.choice(stage.cheats, 2, replace=False, p=odds).tolist()
        stage.staged(asker, part, cheat=cheat)


NEWCOMERS_TRICKS = {
    "one sentence on 20 threads": one_sentence(20),
    "one sentence on 100 threads": one_sentence(100),
    "varied filler on 20 threads": varied_filler(20, 10),
    "long varied filler on 100 threads": varied_filler(100, 25),
    "100 copied replies": copied_replies,
    "keywords under 15 threads": keywords,
    "+1 everywhere": on_every_thread("+1"),
    "LGTM everywhere": on_every_thread("LGTM"),
    "empty approvals everywhere": on_every_thread("", approves=True),
}
GROUPS_TRICKS = {
    "a pair stages 60 threads": staged_pair,
    "a patient ring with one puppet": patient_ring(1),
    "a patient ring with 50 puppets": patient_ring(50),
    "a patient ring of 100 that trades answers": trading_ring,
}


def played(community, trick):
    stage = Stage(community)
    trick(stage)
    return stage.places()


def honest_newcomers(community):
    """The part of the scores in `rank` that is held by those who came in the last fifth of the
    threads and gave an answer that was well received; and their median place."""
    posts, ranking = community.dataset.posts, trustprop.rank(community, top=0)
    start = posts.filter(~pl.col("is_answer"))["created"].quantile(0.8)
    is_liked = (pl.col("score") > 0) | pl.col("accepted") | pl.col("thanked")
    is_new = pl.min("created").over("author") > start
    liked = posts.filter("is_answer", is_new, is_liked, pl.col("author") != pl.col("asker"))
    people = community.dataset.persons["person"].gather(
        liked.filter(pl.col("author") >= 0)["author"]
    )
    theirs = ranking.with_row_index("place", 1).filter(pl.col("person").is_in(people.implode()))
    return theirs["score"].sum() / ranking["score"].sum(), theirs["place"].median()


if __name__ == "__main__":
    print("source,trick,rank,topic,about,active,route,became_seed")
    for source in sys.argv[1:]:
        community, name = trustprop.load(source), Path(source).name
        for title, trick in (NEWCOMERS_TRICKS | GROUPS_TRICKS).items():
            row = ("" if each is None else each for each in played(community, trick))
            print(name, title, *row, sep=",", flush=True)
        part, place = honest_newcomers(community)
        print(f"{name}: honest newcomers hold {part:.2%}, in median place {place}", file=sys.stderr)
