import re
from pathlib import Path

import polars as pl
import pytest

import trustprop


def test_seeds_and_notes_come_as_data_and_not_in_the_log(community, caplog):
    caplog.set_level("INFO", "trustprop")
    result = trustprop.run(
        trustprop.experts, community, ["bread", "cycling"], method="ts-trustrank"
    )
    assert not caplog.text
    assert result.value.equals(
        trustprop.experts(community, ["bread", "cycling"], method="ts-trustrank")
    )
    seeds = trustprop.seeds(community, ["bread", "cycling"], method="ts-trustrank")
    assert result.seeds.equals(seeds.select(result.seeds.columns))
    assert [note.text for note in result.notes] == caplog.messages


def test_each_front_words_a_parameter_in_its_own_way(run, write):
    path = write("r.csv", "from,to,value\na,b,1\n")
    with pytest.raises(trustprop.InputError, match="`as_of=` takes a date"):
        trustprop.rank(path, as_of="soon")
    assert "--as-of takes a date" in run("rank", path, "--as-of", "soon", code=2).stderr


def test_the_library_names_no_flag():
    files = [
        path
        for path in Path(trustprop.__file__).parent.glob("*/**/*.py")
        if not {"cli", "web"} & set(path.parts)
        and path.parent.name not in ("git", "action")  # git, gpg
    ]
    assert len(files) > 100
    flag = r"[\s\"`]--(?!issue-comments|pull-comments)[a-z]{2}"  # those are github-backup's
    assert [p.name for p in files if re.search(flag, p.read_text("utf-8"))] == []


def test_notes_from_rankings_side_by_side_reach_the_listener(generated, caplog):
    result = trustprop.run(trustprop.experts, generated.posts.drop("created"))
    assert sum("Without dates" in note.text for note in result.notes) == 1
    assert caplog.text == ""


def test_the_seeds_note_leads_with_the_most_recognised():
    rows = []
    for number, author in enumerate(["abe", "zoe", "zoe", "zoe", "mia", "mia"]):
        rows += [(f"q{number}", None, f"asker{number}", False)]
        rows += [(f"a{number}", f"q{number}", author, True)]
    posts = pl.DataFrame(rows, ["id", "parent", "author", "accepted"], orient="row")
    posts = posts.with_columns(created=pl.datetime(2024, 1, 1, pl.row_index()))
    notes = trustprop.run(trustprop.rank, posts).notes
    texts = [note.text for note in notes if isinstance(note, trustprop.SeedsNote)]
    assert texts == ["Trust starts from the seeds, who are trusted outright: zoe, mia, abe."]


def test_one_opinion_is_not_plural():
    ratings = pl.DataFrame({"rater": ["a", "b"], "ratee": ["b", "a"]})
    opinions = pl.DataFrame({"person": ["a", "a", "x"], "item": "tea", "value": [1, 2, 3]})
    notes = trustprop.run(trustprop.weigh, ratings, opinions).notes
    assert sum("1 opinion " in note.text for note in notes) == 2
