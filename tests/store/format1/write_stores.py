"""Write stores.zip: generated sources, their format 1 stores, and what that release answered.

It must run with release 0.1.0 installed, and with the tests folder on PYTHONPATH.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from forums import SITE, post, save, topic

import trustprop

assert not hasattr(trustprop, "run"), "this is not release 0.1.0"
target = Path(__file__).with_name("stores").absolute()
os.chdir(tempfile.mkdtemp())

generated = trustprop.generate_community(150, topics=3, words_per_post=8)
trustprop.write_dump(generated, "dump/bikes.stackexchange.com")

names = ["ada", "bruno", "cleo", "dirk", "mallory"]
threads = [
    [post(t, n, names[(t + n) % 5], f"glaze word{t}x{n} ask Mallory") for n in range(1, 4)]
    for t in range(1, 7)
]
threads[0][2]["hidden"] = True
topics = [topic(t, posts, category_id=5 + t % 2) for t, posts in enumerate(threads, 1)]
save(Path("forum"), [*topics, SITE])

Path("mail").mkdir()
Path("mail/list.mbox").write_text(
    "".join(
        f"From x Mon Mar  1 10:00:00 2021\nFrom: {name.title()} <{name}@example.org>\n"
        f"Date: {n + 1} Mar 2021 10:00:00 +0000\nMessage-ID: <{n}@example.org>\n"
        f"Subject: {'Re: ' if n % 3 else ''}Bearing {n // 3}\n\ngrease word{n}x\n\n"
        for n, name in enumerate(names * 3)
    )
)

Path("ratings").mkdir()
trustprop.generate_ratings(200).ratings.write_csv("ratings/ratings.csv")

OPTIONS = {
    "dump": {"exclude": generated.experts["name"][0]},
    "forum": {"exclude": "mallory"},
    "mail": {"exclude": "mallory@example.org"},
    "ratings": {"exclude": "3", "unknown": "1"},
}
answers = {}
for name, options in OPTIONS.items():
    store = trustprop.build(name, f"{name}.store", **options)
    jobs = {"rank": trustprop.rank(store, method="trustrank", top=0)}
    if name == "ratings":
        jobs["predict"] = trustprop.predict(store, "1", "9", model="lmer")
    else:
        jobs["topics"] = trustprop.topics(store).drop("words")
    answers[name] = {"options": options, "info": trustprop.info(store)}
    answers[name] |= {job: json.loads(trustprop.to_json(rows)) for job, rows in jobs.items()}
Path("answers.json").write_text(json.dumps(answers))
shutil.make_archive(str(target), "zip")
