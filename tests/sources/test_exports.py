"""Posts in several tables or in numbered threads, and the advice for tables that need an option."""

import json
import re

import polars as pl
import pytest
from samples import EXPORTS, THREADS, all_text, contents

import trustprop


def counts(community):
    found = trustprop.info(community)
    return found["people"], found["questions"], found["answers"]


@pytest.mark.parametrize(
    ("export", "expected", "topics"),
    [
        ("kaggle", (2, 2, 3), ["brakes", "chain", "gears"]),
        ("database", (3, 2, 2), ["brakes", "gears"]),
        ("explorer", (2, 1, 1), ["gears"]),
    ],
)
def test_tables_complete_each_other(write, tmp_path, export, expected, topics):
    paths = [write(f"export/{name}", text) for name, text in EXPORTS[export].items()]
    built = trustprop.build(paths[0].parent, tmp_path / "store")
    assert counts(built) == expected
    assert sorted(built.dataset.topics["topic"]) == topics
    assert "secret" not in all_text(tmp_path / "store")
    assert contents(trustprop.load(paths[::-1])) == contents(built)


def test_an_accepted_answer_is_found_where_answers_have_their_own_numbers(write):
    paths = [write(name, text) for name, text in EXPORTS["database"].items()]
    community = trustprop.load(paths).dataset
    accepted = community.posts.filter("accepted")["author"]
    assert community.persons["person"].gather(accepted).to_list() == ["omar"]


def test_tags_alone_are_nothing(write):
    with pytest.raises(trustprop.InputError, match="no posts or ratings"):
        trustprop.load(write("Tags.csv", EXPORTS["kaggle"]["Tags.csv"]))


def test_threads_read_as_the_same_posts_with_parents_do(write):
    plain = "id,parent,author,body,score\n5,,1,Slips,0\n6,5,2,Wax,3\n7,5,3,Oil,1\n8,,2,Squeal,0\n"
    expected = contents(trustprop.load(write("plain.csv", plain)))
    rows = pl.read_csv(THREADS.encode())
    as_json = json.dumps({"success": True, "columns": rows.columns, "rows": rows.rows()})
    for source in (write("a.csv", THREADS), write("a.json", as_json), rows, rows.drop("id")):
        assert contents(trustprop.load(source)) == expected


def test_a_reply_finds_its_question_in_an_earlier_file(write, tmp_path):
    rows = pl.read_csv(THREADS.encode())
    trustprop.build(rows.filter(post_number=1), tmp_path / "store")
    assert counts(trustprop.update(tmp_path / "store", rows.filter(topic_id=9)[1:])) == (3, 2, 2)


@pytest.mark.parametrize(
    ("column", "public", "private"),
    [
        ("archetype", "regular", "private_message"),
        ("post_type", "2", "4"),
        ("hidden", "f", "t"),
        ("hidden_at", "NULL", "2024-03-01"),
        ("deleted_at", "", "2024-03-01"),
        ("user_deleted", "false", "true"),
        ("visible", "true", "false"),
        ("read_restricted", "", "true"),
        ("category_id", "4", ""),
        ("is_private", "0", "1"),
    ],
)
def test_a_row_marked_as_not_public_stays_out(write, tmp_path, column, public, private):
    text = f"topic_id,post_number,user_id,username,raw,{column}\n"
    text += f"1,1,7,ines,Slips,{public}\n1,2,8,secretary,Secret,{private}\n"
    built = trustprop.build(write("a.csv", text), tmp_path / "store")
    assert built.dataset.persons.rows() == [("7", "ines")]
    assert sum(built.dataset.dropped.values()) == 1
    assert "secret" not in all_text(tmp_path / "store")


@pytest.mark.parametrize(
    ("text", "choice", "rating"),
    [
        ("userID\tfriendID\n1\t2\n", 0, 1),
        ("user,friend\na,b\n", 0, 1),
        ('"Who, really",Whom rated,Stars\na,b,4\n', 0, 4),
        ("source,whom,stars\na,b,4\n", 0, 4),
        ("to,from,stars\nb,a,4\n", 0, 4),
        ("from,to,comment\na,b,nice\n", 1, 1),
        ("1,2,4,x,y,z\n", 0, 4),
        ("a,b,1600000000\n", 0, 1),
        ("a,b,1600000000\n", 1, 1.6e9),
        ("to,from,value\nb,a,1600000000\n", 0, 1),
        ("to,from,value\nb,a,1600000000\n", 1, 1.6e9),
        ("source,target,type\na,b,4\n", 0, 4),
        ("a b {'stars': 4}\n", 0, 4),
        ("a b {'colour': 'red'}\n", 1, 1),
        ('{"who": "a", "whom": "b", "stars": 4}', 0, 4),
    ],
)
def test_the_columns_that_an_error_advises_work(write, text, choice, rating):
    with pytest.raises(trustprop.InputError) as error:
        trustprop.load(path := write("mine", text))
    advised = re.findall(r"`columns=([\w,=]+)`", str(error.value))[choice]
    assert trustprop.load(path, columns=advised).dataset.ratings.rows()[0][:3] == (0, 1, rating)


def test_advised_columns_leave_a_file_with_our_headings_readable(write):
    paths = [write("a", "who,whom\n1,2\n"), write("b", "rater,ratee\n2,3\n")]
    assert trustprop.load(paths, columns="rater=who,ratee=whom").dataset.ratings.height == 2


@pytest.mark.parametrize("encoding", ["cp850", "cp437", "macintosh", "utf_16"])
def test_an_encoding_is_told_and_never_guessed(write, encoding):
    text = "from,to\nMüller,Åse\n"
    path = write("a", text.encode("utf-16-le" if encoding == "utf_16" else encoding))
    with pytest.raises(trustprop.InputError, match="`encoding=`"):
        trustprop.load(path)
    assert set(trustprop.load(path, encoding=encoding).dataset.persons["person"]) == {
        "Müller",
        "Åse",
    }
