"""The steps on tiny shards against the local engine, with plain loops in place of Spark."""

import gzip
import json
import pickle
from contextlib import nullcontext
from itertools import product

import lives
import numpy as np
import polars as pl
import pyarrow.compute
import pytest
from clones import Clone
from engines import assert_same_store, share_distance
from repositories import pull, save
from samples import DUMP, EXPORTS, POSTS, RATINGS, answer, question, xml

import trustprop
from trustprop.spark import cluster, shards
from trustprop.spark.workspace import Workspace


class Loops(cluster.Cluster):
    runs = 1  # of each task

    def attempt(self, title, items, job):
        def once(item):
            return pickle.loads(cluster._outcome(0, lambda: job(item))["outcome"][0].as_py())

        return [[once(item) for _ in range(self.runs)][-1] for item in items]

    def regroup(self, title, items, send, shards, receive):
        packets = [
            packet
            for number, item in reversed(list(enumerate(items)))
            for name, rows in send(item).items()
            for packet in cluster._packets(number, name, rows, range(0 if number else shards))
        ]
        everything = pyarrow.Table.from_batches(packets)
        own = [
            everything.filter(pyarrow.compute.field("shard") == shard) for shard in range(shards)
        ]
        assert sum(map(len, own)) == len(everything)
        return self.each(title, range(shards), lambda n: receive(n, cluster._tables(own[n])))


@pytest.fixture
def build(monkeypatch, tmp_path):
    monkeypatch.setattr("trustprop.spark.build.Cluster", Loops)
    monkeypatch.setattr("trustprop.jobs.data.build.session_for", lambda *given: nullcontext())

    def build(source, sizes=(150, 3, 3), **options):
        monkeypatch.setattr(shards, "SIZES", shards.Sizes(*sizes))
        return trustprop.build(source, tmp_path / "[store]", engine="spark", **options)

    return build


@pytest.fixture
def retried(monkeypatch):
    """Every task runs twice, as after a lost executor."""
    monkeypatch.setattr(Loops, "runs", 2)


@pytest.fixture
def unfitted(monkeypatch):
    """Stores without models, for tests of reading."""
    monkeypatch.setattr("trustprop.store.stages.STAGES", [])
    for name in ("_fit_posts", "fit_ratings"):
        monkeypatch.setattr(f"trustprop.spark.build.{name}", lambda *given: None)
    monkeypatch.setattr(Workspace, "kept_models", lambda self: [])


@pytest.fixture
def compare(build):
    def compare(source, sizes=(150, 3, 3), **options):
        built, local = build(source, sizes, **options), trustprop.load(source, **options)
        assert_same_store(built, local)
        return built, local

    return compare


def table(header, rows):
    return "\n".join([header, *rows]) + "\n"


def filler(row, count=30):
    return [row.format(n=number) for number in range(100, 100 + count)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"exclude": "omar", "min_posts": 2},
        {"documents": "person", "topic_by": "site"},
        *(
            pytest.param(alone, marks=pytest.mark.slow)
            for alone in ({"exclude": "omar"}, {"min_posts": 2}, {"documents": "person"})
        ),
    ],
    ids=str,
)
def test_posts_and_ratings_under_each_option(compare, retried, write, options):
    compare([write("posts.csv", POSTS), write("ratings.csv", RATINGS)], **options)


def test_posts_without_any_text(compare, write):
    compare(write("posts.csv", table("id,parent,author", ["1,,a", *filler("{n},1,b", 5)])))


@pytest.mark.slow
def test_lists_of_vouches(compare, write):
    compare([write("gears/VOUCHED.td", "ada\n-bo spam\n"), write("ada.td", "cy\nbo\n")])


@pytest.mark.slow
def test_ratings_by_two_accounts_of_one_person(compare, write):
    rows = [f"{rater},{ratee},{n % 5}" for n, (rater, ratee) in enumerate(product("abyz", "mno"))]
    same = pl.DataFrame({"person": ["a"], "alias": ["z"]})
    compare(write("ratings.csv", table("rater,ratee,rating", rows)), same_person=same)


def test_side_tables(compare, write):
    shares = pl.DataFrame({"person": ["ines", "zoë"], "topic": "a", "share": [0.5, 1]})
    people = pl.DataFrame({"person": ["ines", "new"], "age": [30, 40]})
    built, local = compare(write("ratings.csv", RATINGS), shares=shares, people=people)
    assert trustprop.shares(built).equals(trustprop.shares(local))


def test_a_dump_with_every_kind_of_dropped_row(compare, retried, unfitted, write):
    odd = [
        answer(9, 1, 90, DeletionDate="2022-06-01T00:00:00"),
        answer(10, 77, 90),
        answer(11, 9, 20),
        question(12, 90, PostTypeId=5),
        DUMP[1] | {"LastActivityDate": "2023-01-01T00:00:00", "Body": "Edited"},
        answer(1000, 1, -1),
    ]
    votes = [{"Id": n // 2, "PostId": n, "VoteTypeId": 1 + n % 5} for n in range(2, 30)]
    users = [{"Id": n, "DisplayName": f"U{n}", "AccountId": n // 20} for n in (10, 20, 30, 40)]
    write("bikes.stackexchange.com/Votes.xml", xml("votes", votes))
    write("bikes.stackexchange.com/Users.xml", xml("users", users))
    write("bikes.stackexchange.com/Tags.xml", xml("tags", users))
    path = write("bikes.stackexchange.com/Posts.xml", xml("posts", (DUMP + odd)[::-1]))
    built, _ = compare(path.parent, (400, 3, 5))
    assert len(built.dataset.dropped) == 7


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_long_chains_cycles_and_orphans(compare, retried, unfitted, write, seed):
    random = np.random.default_rng(seed)
    ids = random.permutation(60) + 1
    parents = [ids[n - 1] if n % 20 else "" for n in range(60)]
    parents[40], parents[30] = ids[44], 999
    rows = [f"{n},{parent},p{n % 7},gears,chain" for n, parent in zip(ids, parents, strict=True)]
    built, _ = compare(write("posts.csv", table("id,parent,author,tags,body", rows)), (300, 8, 8))
    assert built.dataset.dropped == {"answer whose question is missing": 30}


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        table("rater,ratee,rating,time", [*filler("{n},b,1,03/04/2021"), "a,b,1,04/25/2021"]),
        table("rater,ratee,rating,time", [*filler("{n},b,1,2001"), "a,b,1,1600000000"]),
        table("rater;ratee;rating", [*filler("{n};b;1.250"), "a;b;1.250,5"]),
        table("rater,ratee,rating", [*filler('{n},b,"1,250"'), 'a,b,"0,5"']),
        table("# A title\n\nfrom,to,value", [*filler("a,b,{n}"), "# note", "from,to,value"]),
        table("a b 600000000", [*filler("{n} b 600000000"), "c d 1"]),
        table("id,parent,author,body", ['1,,a,5" disk', *filler('{n},1,b,"one\n2,,x,""two""\n"')]),
        table("id,parent,author", [*filler("{n},0,b"), "0,,a"]),
        table("id,parent,author,score", [*filler('{n},,b,"1,200"'), "1,,a,7"]),
        table("id,parent,author,site", ["1,,a,X", "2,,a,Y", *filler("{n},1,b,")]),
        table("id,parent,author,site", ["1,,a,X", *filler("{n},1,b,y"), "1,,c,Y"]),
        table("id,parent,author,site", ["1,,a,X", *filler("{n},1,b,y")]),
    ],
)
def test_one_cell_settles_how_every_piece_is_read(compare, unfitted, write, text):
    compare(write("table.csv", text), (100, 12, 12))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.csv", table("rater,ratee,rating", [*filler("{n},b,1"), "a,b,much", "a,c,more"])),
        ("r.csv", table("rater,ratee,rating,time", filler("{n},b,1,03/04/2021"))),
        ("r.csv", table("from,to,value,time", ["a,b,1,25/04/2021", *filler("{n},b,1,04/25/2021")])),
        ("p.csv", table("id,parent,author", [*filler('{n},,"b\nc"'), '1,,"open', "2,,a"])),
        ("Posts.xml", xml("posts", [*DUMP, answer(9, 1, 20, Score="many")])),
        ("Posts.xml", xml("posts", DUMP)[:-30]),
        ("r.csv", "rater,ratee\n"),
        ("r.csv", table("from,to,value", [*filler("{n},b,1"), "a,b,x"]).replace("\n", "\r\r\n")),
    ],
)
def test_a_fault_is_named_as_the_local_engine_names_it(build, write, name, text):
    with pytest.raises(trustprop.InputError) as local:
        trustprop.load(write(name, text))
    with pytest.raises(trustprop.InputError) as built:
        build(write(name, text))
    assert str(built.value) == str(local.value)


def test_a_dump_as_csv_beside_packed_files_frames_mail_and_a_forum(compare, write):
    write("site/Users.csv", "Id,DisplayName,AccountId\n1,Ann,11\n2,Bo,12\n")
    rows = ["1,,1,<gears>", *filler("{n},1,2,")]
    dump = write("site/Posts.csv", table("Id,ParentId,OwnerUserId,Tags", rows)).parent
    packed = write("old.csv.gz", gzip.compress(RATINGS.encode()))
    newer = pl.DataFrame({"from": "ines", "to": "zoë", "value": 0.1, "time": "2022-05-13"})
    message = "From x Mon May 2 10:00:00 2022\nFrom: p{0}@example.org\nMessage-ID: <{0}@x>\n"
    mail = "".join(f"{message.format(n)}Subject: {'Re: ' * n}Oil\n\nwax\n\n" for n in range(5))
    post = {
        "id": 1,
        "topic_id": 1,
        "post_number": 1,
        "username": "u",
        "yours": False,
        "can_edit": False,
        "cooked": "Hi",
    }
    post["created_at"] = "2022-05-02T10:00:00Z"
    topic = json.dumps({"post_stream": {"posts": [post]}, "id": 1, "title": "Tyres"})
    built, _ = compare([dump, write("t/1.json", topic), packed, newer, write("l.mbox", mail)])
    assert {"11", "12", "u"} < set(built.dataset.persons["person"])


@pytest.mark.parametrize("export", EXPORTS)
def test_tables_that_complete_each_other(compare, unfitted, write, export):
    paths = [write(f"export/{name}", text) for name, text in EXPORTS[export].items()]
    compare([paths[0].parent, write("r.csv", RATINGS)], (30, 3, 3))


def test_threads_and_networks_among_side_files(compare, unfitted, write):
    rows = ["1,1,1,a,X", "2,2,1,a,Y", *filler("{n},1,{n},b,X")]
    write("all/t.csv", table("id,topic_id,post_number,user,category", rows))
    write("all/p.csv", POSTS)
    write("all/out.sym", table("% sym dynamic", [*filler("{n} 1 +1"), "1 100 -1"]))
    members = write("all/members.csv", table("name,email", filler("{n},u{n}@example.org")))
    pl.DataFrame({"month": ["May"]}).write_parquet(members.with_name("counts.parquet"))
    built, _ = compare(members.parent)
    assert (built.dataset.posts.height, built.dataset.ratings.height) == (39, 58)


def test_a_renamed_copy_is_one_site(compare, unfitted, generated, tmp_path):
    for name in ("one", "copy"):
        trustprop.write_dump(generated, tmp_path / "dumps" / name)
    built, _ = compare(tmp_path / "dumps", (10**6, 500, 5_000))
    assert built.dataset.dropped["repeated post"] == generated.posts.height


def test_a_busy_rater_is_shared_among_tasks(compare, retried, network, tmp_path):
    busy = network.ratings.unique("ratee").with_columns(rater=pl.lit(7, pl.Int64))
    pl.concat([network.ratings, busy]).head(900).vstack(busy).write_parquet(tmp_path / "r.parquet")
    built, local = compare(tmp_path / "r.parquet", (4_000, 50, 200), unknown=1)
    pairs = network.ratings.select("ratee", "rater").head(200)
    ours, theirs = (trustprop.predict(c, pairs=pairs, model="lmer") for c in (built, local))
    assert ours["trust"].to_numpy() == pytest.approx(theirs["trust"].to_numpy(), abs=1e-6)


def test_one_shard_samples_exactly_as_the_local_engine(compare, generated):
    built, local = compare(generated.posts, (10**6, 10**6, 10**6))
    assert trustprop.shares(built).equals(trustprop.shares(local))
    assert trustprop.topics(built).equals(trustprop.topics(local))


@pytest.mark.slow
@pytest.mark.parametrize(("documents", "size"), [("post", 300), ("person", 1_000)])
def test_many_chains_differ_from_one_as_another_seed_does(compare, generated, documents, size):
    built, local = compare(generated.posts, (10**6, size, 10**6), documents=documents)
    others = [trustprop.load(local, seed=seed) for seed in (1, 2, 3)]
    assert share_distance(built, local) < 1.15 * max(share_distance(o, local) for o in others)


@pytest.mark.slow
def test_row_order_and_piece_size_change_nothing(build, generated, tmp_path):
    shares = []
    for piece in (20_000, 90_000):
        generated.posts.sample(fraction=1, shuffle=True, seed=piece).write_csv(tmp_path / "p.csv")
        shares.append(trustprop.shares(build(tmp_path / "p.csv", (piece, 700, 700))))
    assert shares[0].equals(shares[1])


def test_excluded_people_stay_out_and_the_store_can_be_updated(build, write, tmp_path):
    trustprop.build(write("posts.csv", POSTS), tmp_path / "[store]", exclude="omar")
    assert "omar" not in build(write("posts.csv", POSTS)).dataset.persons["person"]
    updated = trustprop.update(tmp_path / "[store]", write("r.csv", RATINGS))
    assert trustprop.info(updated)["ratings"] == 6
    assert len(list((tmp_path / "[store]").iterdir())) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("communities/ai.stackexchange.com", (300_000, 400, 3_000)),
        ("communities/urho3d-discourse.zip", (300_000, 4_000, 3_000)),
        ("communities/beer.stackexchange.com.7z", (300_000, 1_000, 3_000)),
        ("github/nvim-lspconfig.tar.xz", (300_000, 4_000, 3_000)),
        ("slack/future-of-coding.zip", (300_000, 10_000, 30_000)),
    ],
)
def test_real_communities(compare, shared, name, sizes):
    compare(shared / "data" / name, sizes)


@pytest.mark.parametrize("save", [lives.as_github, lives.as_slack, lives.as_dump])
def test_a_newer_copy_replaces_an_older_one_and_a_name_is_erased(build, unfitted, tmp_path, save):
    life = lives.Life(seed=0, threads=6)
    save(life, tmp_path / "old")
    for event in (life.delete, life.like, life.edit, life.rename_repository, life.rename, life.ask):
        event()
    save(life, tmp_path / "new")
    sources, name = [tmp_path / "old", tmp_path / "new"], life.name(life.threads[0].posts[0])
    built = build(sources, (5_000, 10, 10), exclude=name)
    assert_same_store(built, trustprop.load(sources, exclude=name))


@pytest.mark.slow
def test_a_clone_with_its_pull_requests(build, tmp_path):
    clone = Clone(tmp_path / "clone")
    commits = [clone.commit(person, "a.c", committer="kai") for person in ("ada", "bo", "ada")]
    backup = save(tmp_path / "backup", pull(1, "ines", merger="omar", merge_commit_sha=commits[1]))
    sources = [clone.path, backup]
    assert_same_store(built := build(sources), trustprop.load(sources))
    assert trustprop.owners(built, top=0).equals(trustprop.owners(sources, top=0))
