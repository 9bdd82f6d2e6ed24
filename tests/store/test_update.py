import polars as pl
import pytest
from samples import DUMP, POSTS, answer, contents, question, xml

import trustprop


def tables(store):
    return {path.name: pl.read_parquet(path).rows() for path in store.rglob("*.parquet")}


@pytest.mark.parametrize(
    "options", [pytest.param({}, marks=pytest.mark.slow), {"min_posts": 3, "exclude": "17"}]
)
def test_an_update_equals_a_build_from_everything(generated, tmp_path, options):
    """The parts overlap, and some answers come before their questions."""
    posts = generated.posts.sample(fraction=1, shuffle=True, seed=0)
    old, new = posts.head(1_200), posts.tail(1_000)
    trustprop.build(old, tmp_path / "updated", **options)
    trustprop.update(tmp_path / "updated", new)
    trustprop.build([old, new], tmp_path / "built", **options)
    assert tables(tmp_path / "updated") == tables(tmp_path / "built")
    counts = trustprop.info(tmp_path / "built")
    assert counts["dropped"].pop("repeated post") == 200  # which an update only mentions
    assert trustprop.info(tmp_path / "updated") == counts
    assert trustprop.experts(tmp_path / "updated").equals(trustprop.experts(posts, **options))


def test_edits_replace_and_the_deleted_stay_out_even_after_an_older_dump(write, tmp_path):
    old = write("old/bikes/Posts.xml", xml("posts", DUMP))
    changes = [
        question(1, 10, "<wheels>", AcceptedAnswerId=3, LastActivityDate="2023-01-01T00:00:00"),
        answer(2, 1, None),
        answer(5, 4, 20, 4, DeletionDate="2023-01-01T00:00:00"),
    ]
    trustprop.build(old, tmp_path / "store")
    once = trustprop.update(tmp_path / "store", write("new/bikes/Posts.xml", xml("posts", changes)))
    assert once.dataset.topics["topic"].to_list() == ["wheels", "brakes"]
    assert once.dataset.answers.select("author", "accepted").rows() == [(1, True)]
    assert contents(trustprop.update(tmp_path / "store", old)) == contents(once)


def test_a_corrected_rating_replaces_and_levels_are_remembered(write, tmp_path):
    trustprop.build(
        write("a", "a,b,good,2021-01-01\nb,c,good,2021-01-01"),
        tmp_path / "s",
        levels="good=2,poor=1",
        exclude="c",
    )
    updated = trustprop.update(
        tmp_path / "s", write("b", "a,b,poor,2021-01-01\nc,a,good,2022-01-01")
    )
    assert updated.dataset.ratings["rating"].to_list() == [1]


def test_nothing_is_lost_to_fewer_columns_or_a_date_and_nobody_returns(write, tmp_path):
    store, posts = tmp_path / "store", write("posts.csv", POSTS)
    before = contents(trustprop.build(posts, store, exclude="007"))
    assert (
        contents(trustprop.update(store, write("bare.csv", "id,parent,author\n1,,ines\n")))
        == before
    )
    with pytest.raises(trustprop.InputError, match="would delete"):
        trustprop.update(store, posts, as_of="2022-05-15")
    assert contents(trustprop.build(posts, store)) == before


def test_a_bad_update_changes_nothing(write, tmp_path):
    trustprop.build(write("posts.csv", POSTS), tmp_path / "store")
    before = tables(tmp_path / "store")
    with pytest.raises(trustprop.InputError):
        trustprop.update(tmp_path / "store", write("bad.csv", "from,to,value\na,b,x\n"))
    assert tables(tmp_path / "store") == before
    with pytest.raises(trustprop.StoreError, match="not a store"):
        trustprop.update(tmp_path / "posts.csv", tmp_path / "store")


@pytest.mark.parametrize("as_dump", [True, False])
def test_an_older_export_rolls_nothing_back(write, tmp_path, as_dump):
    def export(name, rows):
        if as_dump:
            return write(f"{name}/bikes/Posts.xml", xml("posts", rows))
        return pl.from_dicts(rows, infer_schema_length=None)

    old = export("old", [question(1, 10, AcceptedAnswerId=2), answer(2, 1, 20), answer(3, 1, 30)])
    newer = [question(1, 10, AcceptedAnswerId=3), answer(2, 1, 20), answer(3, 1, 30, Score=9)]
    trustprop.build(export("new", [*newer, question(4, 30, day=20)]), tmp_path / "store")
    answers = trustprop.update(tmp_path / "store", old).dataset.answers
    assert answers.select("score", "accepted").rows() == [(1, False), (9, True)]


def test_a_table_of_corrections_stands_and_keeps_what_it_does_not_say(write, tmp_path):
    trustprop.build(write("posts.csv", POSTS), store := tmp_path / "store")

    def corrected(text):
        answers = trustprop.update(store, write("fix.csv", text)).dataset.answers
        return answers.select("score", "accepted").row(2)

    assert corrected("id,parent,author,created,score\n5,4,omar,2022-05-17 13:15,40\n") == (40, True)
    assert corrected("id,parent,author,accepted\n5,4,omar,\n") == (40, False)


@pytest.mark.parametrize("later", [[answer(6, 4, 10, 9)], [question(7, 20, day=9)]])
@pytest.mark.parametrize("first", ["bikes", "bikes.stackexchange.com"])
def test_a_later_part_in_another_folder_joins_its_site(write, tmp_path, first, later):
    trustprop.build(write(f"{first}/Posts.xml", xml("posts", DUMP)), tmp_path / "store")
    updated = trustprop.update(tmp_path / "store", write("june/Posts.xml", xml("posts", later)))
    whole = trustprop.load(write("whole/bikes/Posts.xml", xml("posts", DUMP + later)))
    assert contents(updated) == contents(whole)


def test_other_peoples_posts_under_the_same_ids_are_never_repeats(write):
    cars = [question(1, 40, day=11), answer(2, 1, 50, 12)]
    dumps = [write(f"{n}/Posts.xml", xml("posts", rows)) for n, rows in (("a", DUMP), ("b", cars))]
    assert (trustprop.info(dumps)["people"], trustprop.info(dumps)["dropped"]) == (5, {})
    other = POSTS.replace("omar", "uma").replace("ines", "ida").replace("the", "thy")
    with pytest.raises(trustprop.InputError, match="different communities"):
        trustprop.load([write("a.csv", POSTS), write("b.csv", other)])


def test_a_dumps_later_posts_need_no_table_of_users(write, tmp_path):
    trustprop.build(write("bikes/Posts.xml", xml("posts", DUMP)), tmp_path / "store")
    later = write("june/Posts.csv", pl.DataFrame([answer(6, 4, 10, 9)]).write_csv())
    whole = trustprop.load(
        write("whole/bikes/Posts.xml", xml("posts", [*DUMP, answer(6, 4, 10, 9)]))
    )
    assert contents(trustprop.update(tmp_path / "store", later)) == contents(whole)
