import subprocess
import sys

import pytest
from forums import post, save, topic
from samples import DUMP, POSTS, all_text, answer, question, xml

import trustprop
from trustprop.store.exclusions import EXCLUSIONS
from trustprop.store.manifest import MANIFEST

USERS = [{"Id": 20, "DisplayName": "Omar Quill", "AccountId": 77123}]


def people(store):
    return trustprop.load(store).dataset.persons["person"].to_list()


def test_no_name_is_left_in_others_words_titles_or_the_manifest(tmp_path):
    threads = [
        topic(
            1, [post(1, 1, "bruno", name="Will O'Quill"), post(1, 2, "ada", "@Bruno: a quill pen")]
        ),
        topic(
            2, [post(2, 1, "ada", "Thanks, Will O'Quill")], title="Is WILL O'QUILL here? (bruno)"
        ),
    ]
    trustprop.build(save(tmp_path / "bruno", threads), store := tmp_path / "s", exclude="bruno")
    later = topic(3, [post(3, 1, "cleo", "bruno said so")], title="Where is Bruno?")
    community = trustprop.update(store, save(tmp_path / "later", [later]))
    posts = community.records.posts.drop_nulls("words").select("title", "words").collect()
    assert posts["title"].drop_nulls().to_list() == ["Is [name] here? ([name])", "Where is [name]?"]
    assert posts["words"][0].to_list() == ["pen"]
    assert not any(text in all_text(store) for text in ("bruno", "quill", ":12"))


def test_a_full_name_goes_and_its_words_alone_stay(write, tmp_path):
    write("bikes/Users.xml", xml("users", USERS))
    rows = [
        *DUMP,
        answer(6, 4, 10, Body="Omar Quill is right"),
        answer(7, 4, 10, Body="quill stem"),
    ]
    trustprop.build(
        write("bikes/Posts.xml", xml("posts", rows)), tmp_path / "s", exclude="omar quill"
    )
    assert "'quill', 'stem'" in all_text(tmp_path / "s")
    assert not any(text in all_text(tmp_path / "s") for text in ("omar", "77123", "bikes:20"))


def test_they_stay_out_when_the_users_come_later_and_on_another_site(write, tmp_path):
    trustprop.build(
        write("bikes/Posts.xml", xml("posts", DUMP)), store := tmp_path / "s", exclude="bikes:20"
    )
    write("newer/bikes/Users.xml", xml("users", USERS))
    trustprop.update(store, write("newer/bikes/Posts.xml", xml("posts", [*DUMP, answer(6, 4, 20)])))
    write("cars.stackexchange.com/Users.xml", xml("users", [USERS[0] | {"Id": 5}]))
    trustprop.update(
        store, write("cars.stackexchange.com/Posts.xml", xml("posts", [question(1, 5, day=9)]))
    )
    assert people(store) == ["bikes:10", "bikes:30"]
    assert "omar" not in all_text(store)


def test_a_new_member_may_take_up_an_erased_username(tmp_path):
    old = [topic(1, [post(1, 1, "ada"), post(1, 2, "bruno")])]
    trustprop.build(save(tmp_path / "old", old), tmp_path / "s", exclude="bruno")
    new = [topic(2, [post(2, 1, "bruno", user_id=99), post(2, 2, "bee", user_id=12)])]
    trustprop.update(tmp_path / "s", save(tmp_path / "new", new))
    assert people(tmp_path / "s") == ["ada", "bruno"]


@pytest.mark.parametrize("damaged", [[MANIFEST], [EXCLUSIONS], ["*/*.parquet"]])
def test_a_damaged_store_is_built_again_without_them(write, tmp_path, damaged):
    trustprop.build(posts := write("posts.csv", POSTS), store := tmp_path / "s", exclude="omar")
    for path in store.glob(*damaged):
        path.write_text("{")
    trustprop.build(posts, store)
    assert "omar" not in all_text(store)


@pytest.mark.parametrize("damage", ["unlink", "write_text"])
def test_a_store_that_cannot_tell_whom_it_erased_is_not_built_again(write, tmp_path, damage):
    trustprop.build(posts := write("posts.csv", POSTS), store := tmp_path / "s", exclude="omar")
    for name in (MANIFEST, EXCLUSIONS):
        (store / name).unlink() if damage == "unlink" else (store / name).write_text("{")
    with pytest.raises(trustprop.StoreError, match="whom it excluded"):
        trustprop.build(posts, store)


def test_no_message_tells_an_erased_person_from_a_stranger(write, tmp_path, run):
    trustprop.build(write("posts.csv", POSTS), store := tmp_path / "s", exclude="omar")

    def said(who):
        opinions = write("o.csv", f"person,item,value\n{who},film,1\nines,film,2\n")
        results = [
            run("rank", store, "--from", who, code=2),
            run("explain", store, "--to", who, code=2),
            run("weigh", store, "--opinions", opinions),
        ]
        return [result.output.replace(who, "") for result in results]

    assert said("omar") == said("ulla")


def test_a_deleted_account_loses_its_name_for_good(write, tmp_path):
    users = write("old/bikes/Users.xml", xml("users", USERS))
    trustprop.build(write("old/bikes/Posts.xml", xml("posts", DUMP)), store := tmp_path / "s")
    gone = [answer(2, 1, None), answer(5, 4, None, 4)]
    for source in (write("new/bikes/Posts.xml", xml("posts", gone)), users):
        trustprop.update(store, source)
        assert "omar" not in all_text(store)


def test_they_can_be_excluded_again_and_a_mistyped_name_is_an_error(write, tmp_path, run):
    trustprop.build(write("posts.csv", POSTS), store := tmp_path / "s")
    for _ in range(2):
        run("update", store, "--exclude", "@Omar")
    assert "omar" not in all_text(store)
    assert "Did you mean 'ines'" in run("update", store, "--exclude", "inez", code=2).stderr
    assert "Give the newer files" in run("update", store, code=2).stderr


def test_they_stay_out_when_a_table_renames_them(write, tmp_path):
    trustprop.build(write("a.csv", POSTS), store := tmp_path / "s", exclude="omar")
    later = POSTS.replace("omar", "quill") + "8,4,quill,2022-05-20 10:00,,Sand them,,0,\n"
    trustprop.update(store, write("b.csv", later))
    assert "quill" not in all_text(store)


def test_their_name_goes_from_mentions_and_from_the_users_own_tables(write, tmp_path):
    write("bikes/Users.xml", xml("users", USERS))
    posts = write("bikes/Posts.xml", xml("posts", [*DUMP, answer(6, 4, 10, Body="@OmarQuill yes")]))
    trustprop.build(
        posts,
        tmp_path / "s",
        exclude="Omar Quill",
        topic_names=write("names.csv", "topic,name\ngears,Ask Omar Quill\n"),
        people=write("people.csv", "person,mentor\nbikes:10,Omar Quill\n"),
    )
    assert "quill" not in all_text(tmp_path / "s")


def test_the_author_of_a_hidden_post_can_be_erased(tmp_path):
    posts = [post(1, 1, "ada", "Thanks @dirk"), post(1, 2, "dirk", hidden=True)]
    trustprop.build(save(tmp_path / "f", [topic(1, posts)]), tmp_path / "s", exclude="dirk")
    assert "dirk" not in all_text(tmp_path / "s")


@pytest.mark.parametrize(("asked_about", "is_subject"), [(3, True), (1, False)])
def test_a_name_stays_only_where_it_is_a_subject(tmp_path, asked_about, is_subject):
    threads = [
        topic(n, [post(n, 1, "ada"), post(n, 2, "cleo", "a raku kiln")], title="Raku cracks")
        for n in range(1, asked_about + 1)
    ]
    theirs = [post(9, 1, "ada"), post(9, 2, "raku", user_id=50)]
    folder = save(tmp_path / "f", [*threads, topic(9, theirs, title="Ask @raku")])
    trustprop.build(folder, store := tmp_path / "s", exclude="raku")
    for source in (store, trustprop.update(store, folder, exclude="raku")):
        titles = trustprop.load(source).records.posts.collect()["title"].drop_nulls()
        assert set(titles) == {"Raku cracks" if is_subject else "[name] cracks", "Ask @[name]"}
        assert people(source) == ["ada", "cleo"]


def test_the_user_has_the_last_word_on_what_is_a_subject(tmp_path):
    posts = [post(1, 1, "ada", "raku cracks"), post(1, 2, "cleo", "wedge")]
    theirs = topic(2, [post(2, 1, "raku", user_id=50)])
    folder = save(tmp_path / "f", [topic(1, posts, tags=["raku"]), theirs])
    trustprop.build(folder, store := tmp_path / "s", exclude="raku")
    assert "raku" not in all_text(store)
    assert trustprop.update(store, folder, keep_word="Raku").dataset.topics["topic"][0] == "raku"
    trustprop.update(store, erase_word="raku")
    trustprop.update(store, folder)
    assert "raku" not in all_text(store)


def test_an_erasure_is_saved_though_nobody_reads_its_notes(write, tmp_path):
    trustprop.build(write("posts.csv", POSTS), store := tmp_path / "s")
    command = [sys.executable, "-m", "trustprop", "update", store, "--exclude", "omar"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as job:
        job.stderr.close()
    assert job.returncode == 0
    assert "omar" not in all_text(store)
