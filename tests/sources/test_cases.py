"""The awkward inputs beside the real data, each with the result that their README states."""

import pytest
from samples import all_text

import trustprop

# People, questions, answers and ratings; None where nothing is stated.
COUNTS = {
    "dumps/plain dumps/pipe-tags dumps/utf-16 dumps/control-character": (4, 3, 4, 0),
    "dumps/answers-first dumps/deleted-post dumps/planted-rows": (4, 3, 4, 0),
    "dumps/ownerless": (4, 3, 6, 0),
    "dumps/no-tags": (None, 4, None, 0),
    "ratings/plain.csv ratings/no-header.csv ratings/title-row.csv": (5, 0, 0, 6),
    "ratings/semicolons.csv ratings/unicode-text.txt ratings/comments.txt": (5, 0, 0, 6),
    "mail/relayed-with-cc.mbox mail/shortened-address.mbox": (3, None, None, 0),
    "mail/relayed-dotted-name.mbox mail/relayed-translated.mbox": (3, None, None, 0),
    "mail/relayed-groups-io.mbox": (2, None, 2, 0),
    "mail/masked-address.txt": (2, None, None, 0),
    "mail/reply-without-re.txt": (None, 1, 2, 0),
    "mail/google-thread-id.mbox mail/from-line-in-body.mbox": (None, 1, 1, 0),
    "mail/takeout mail/file-per-message exports/data-explorer.csv": (3, 1, 2, 0),
    "forums/lazy-site/visitor": (None, 2, None, 0),
    "forums/staff-colour": (None, 2, 2, 0),
    "forums/two-forums": (5, None, None, 0),
    "forums/sorted-keys": (None, 1, 1, 0),
    "exports/questions-and-answers-apart": (2, 2, 4, 0),
    "exports/discourse-export.json": (2, 1, 1, 0),
    "exports/networkx.edgelist exports/pattern.mtx": (3, 0, 0, 3),
    "exports/download.tsv.potters.tar.bz2": (3, 0, 0, 3),
    "exports/out.sym": (None, 0, 0, 4),
    "exports/out.dynamic": (None, 0, 0, 2),
}
UPDATES = {
    "update-forgets-site old new": (None, 3, None, 0),
    "lazy-site sidebar full": (None, 2, None, 0),
    "letter-avatars old new": (None, 2, 3, 0),
    "letter-avatars old new-posts": (None, 2, 3, 0),
    "moved old new": (None, 2, 2, 0),
    "unhidden old new": (None, 2, 2, 0),
}
REFUSED = {
    "dumps/cut-short": r"Posts\.xml.*line",
    "ratings/bad-value.csv": r"line 4.*0\.7x",
    "forums/post-files": r"site\.json",
    "forums/staff-no-site": r"site\.json",
    "forums/plain-429": r"3\.json is a failed download",
    "exports/friends.dat": "columns=",
    "exports/out.bip": "people",
}


def assert_counts(source, expected):
    info = trustprop.info(source)
    found = [info[name] for name in ("people", "questions", "answers", "ratings")]
    assert found == [seen if n is None else n for n, seen in zip(expected, found, strict=True)]


@pytest.mark.parametrize(
    ("case", "expected"), [(case, n) for cases, n in COUNTS.items() for case in cases.split()]
)
def test_counts(shared, case, expected):
    assert_counts(shared / "cases" / case, expected)


@pytest.mark.parametrize("case", UPDATES)
def test_a_forum_in_two_parts(shared, tmp_path, case):
    folder, *parts = case.split()
    old, new = (shared / "cases/forums" / folder / part for part in parts)
    trustprop.build(old, tmp_path)
    for source in (trustprop.update(tmp_path, new), [old, new]):
        assert_counts(source, UPDATES[case])


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(shared, case):
    with pytest.raises(trustprop.InputError, match=REFUSED[case]):
        trustprop.load(shared / "cases" / case)


def test_a_renamed_person_stays_out(shared, tmp_path):
    folder = shared / "cases/forums/renamed"
    people = trustprop.build(folder / "old", tmp_path, exclude="bruno").dataset.persons
    everyone = trustprop.info([folder / "old", folder / "new"])["people"]
    updated = trustprop.update(tmp_path, folder / "new").dataset.persons
    assert people.height <= updated.height == everyone - 1
    assert "bruno" not in all_text(tmp_path)
