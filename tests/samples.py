"""Small inputs that several tests share."""

from xml.sax.saxutils import quoteattr

import numpy as np
import polars as pl

from trustprop.prediction.ratings import Ratings

POSTS = """\
id,parent,author,created,title,body,tags,score,accepted
1,,ines,2022-05-13 09:00,Slipping chain,My chain slips on the small sprocket,gears|chain,3,
2,1,omar,2022-05-14 10:30,,"Measure the chain, then replace the cassette",,6,true
3,1,zoë,2022-05-15 11:00,,Adjust the derailleur cable,,1,false
4,,zoë,2022-05-16 12:00,Squealing brakes,Wet pads squeal on the rotor,brakes,2,
5,4,omar,2022-05-17 13:15,,Clean the rotor and sand the pads,,4,true
6,,omar,2022-05-18 14:00,Which wax,Does wax keep a chain cleaner than oil,chain,1,
7,6,007,2022-05-19 15:00,,Wax sheds grit but needs redoing after rain,,2,false
"""

RATINGS = """\
rater,ratee,rating,time
ines,zoë,0.8,2022-05-13
ines,007,0.25,2022-05-14
zoë,NA,0.6,2022-06-01
007,7,0.5,2022-06-02
NA,ines,1,2022-07-03
7,zoë,-0.3,2022-07-24
"""

THREADS = """\
id,user_id,topic_id,post_number,raw,reply_to_post_number,like_count,score
5,1,9,1,Slips,,0,20.4
6,2,9,2,Wax,,3,7.2
7,3,9,3,Oil,2,1,0.2
8,2,10,1,Squeal,,0,1.6
"""

EXPORTS = {
    "kaggle": {
        "Questions.csv": "Id,OwnerUserId,Title\n10,1,Slips\n20,NA,Squeal\n",
        "Answers.csv": "Id,OwnerUserId,ParentId,Body\n11,2,10,Wax\n12,NA,10,Oil\n21,2,20,Sand\n",
        "Tags.csv": "Id,Tag\n10,gears\n20,brakes\n10,chain\n99,tyres\n",
    },
    "database": {
        "questions.csv": "id,user,category,accepted_answer_id\n1,ines,Gears,1\n2,zoë,Brakes,\n",
        "answers.csv": "id,question_id,user,body\n1,1,omar,Wax\n2,2,ines,Sand\n",
    },
    "explorer": {
        "posts.csv": "id,user_id,topic_id,post_number,raw\n"
        "1,1,1,1,Slips\n2,2,1,2,Wax\n3,3,2,1,Secret\n4,4,3,1,Secret\n",
        "topics.csv": "id,title,user_id,archetype,category_id\n"
        "1,Chain,1,regular,5\n2,Secret,3,private_message,\n3,Secret,4,regular,6\n",
        "categories.csv": "id,name,read_restricted\n5,Gears,false\n6,Staff,true\n",
    },
}


def tip(number):
    """An answer of full length that is a near copy of no other."""
    name = "".join("bcdfghjklm"[int(digit)] for digit in str(number))
    return " ".join(
        [
            "measure chain stretch",
            *(f"{word}{name}" for word in ("cog", "hub", "rim", "nut", "pin")),
        ]
    )


def xml(root, rows):
    lines = [
        "<row " + " ".join(f"{k}={quoteattr(str(v))}" for k, v in r.items()) + " />" for r in rows
    ]
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', f"<{root}>", *lines, f"</{root}>"])


def question(id, user, tags="<gears>", day=1, **more):
    when = f"2022-05-{day:02}T09:00:00.000"
    row = {"Id": id, "PostTypeId": 1, "CreationDate": when, "Score": 1, "OwnerUserId": user}
    row |= {"Title": "Slipping chain", "Body": "<p>The chain slips.</p>", "Tags": tags} | more
    return {key: value for key, value in row.items() if value is not None}


def answer(id, parent, user, day=2, **more):
    fields = {"PostTypeId": 2, "ParentId": parent, "Title": None, "Body": "<p>Worn cassette.</p>"}
    return question(id, user, None, day, **fields | more)


DUMP = [
    question(1, 10, "<gears><chain>", AcceptedAnswerId=2),
    answer(2, 1, 20),
    answer(3, 1, 30),
    question(4, 30, "<brakes>", 3),
    answer(5, 4, 20, 4),
]


def ratings(edges):
    return pl.DataFrame(edges, schema=["rater", "ratee", "rating"], orient="row", strict=False)


def random_ratings(seed, levels=(-2, -1, 0, 1, 3, np.nan)):
    """A small network as arrays and as a dict, with one very busy person and some unknowns."""
    random = np.random.default_rng(seed)
    size = random.choice([4, 12, 60])
    exists = random.random((size, size)) < random.uniform(1, 4) / size
    exists[0, :] = exists[:, 1] = True
    np.fill_diagonal(exists, False)
    rater, ratee = (side.astype(np.int32) for side in np.nonzero(exists))
    given = np.r_[3.0, random.choice(levels, len(rater) - 1)]
    network = Ratings(rater, ratee, given, np.full(len(given), np.nan), size + 1)
    return network, dict(
        zip(zip(rater.tolist(), ratee.tolist(), strict=True), network.value, strict=True)
    )


def scores(ranking):
    return dict(ranking.select("person", "score").iter_rows())


def contents(community):
    """All that a community holds, in a form that can be compared."""
    dataset = community.dataset
    words = dataset.recorded("words", dataset.posts["record"]).to_list()
    posts = dataset.posts.drop("record", "thread").to_dicts()
    return dataset.persons.rows(), dataset.topics.rows(), posts, words, dataset.ratings.rows()


def all_text(store):
    """Everything readable in a store's files, in lower case."""
    texts = [
        str(pl.read_parquet(path).rows()) if path.suffix == ".parquet" else path.read_text()
        for path in store.rglob("*")
        if path.is_file()
    ]
    return " ".join(texts).lower()


def stars():
    """An invented market, where most ratings are five stars and one seller gets only one."""
    members = [*(f"buyer {n}" for n in range(24)), "José"]
    rows = [
        (rater, members[(place + step) % len(members)], 5 - (place * step % 7 == 3))
        for place, rater in enumerate(members)
        for step in range(1, 8)
    ]
    rows += [(rater, "Cheat", 1) for rater in members[:9]]
    return pl.DataFrame(rows, ["rater", "ratee", "rating"], orient="row")
