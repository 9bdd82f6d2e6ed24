import pytest
from repositories import comment, issue, save

import trustprop
from trustprop.sources.config import read_config


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('cap = 2\nteam = ["ada"\nbots = []', 3, "not valid TOML"),
        ("# ours\n\nteams = []", 3, "Did you mean 'team'"),
        ("cap = -1", 1, "whole number"),
        ("team = [ada]", 1, "straight quotes"),
        ('[away]\nada = "2027-01-15 to 2027-02-01"', 2, "needs a date"),
        ("[away]\nada.l = 2027-01-15", 2, "with a dot"),
        ('[[dismissed]]\nkind = "ring"\ncap = 3', 3, "must come above"),
        ('team = [\n  "ada",\n  2.5,\n]', 3, "text in quotes"),
        ('[away]\nada = 2027-01-01\nbo = "soon"', 3, "needs a date"),
        ("[away]\nbo = { from = 2027-02-01, until = 2027-01-01 }", 2, "ends before"),
        ("[caps]\nada = 1\nbots = 'x'", 3, "must come above"),
        ('[[dismissed]]\nkind = "ring"\n[[dismissed]]\nkind = "risk"', 4, "kind of alert"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, text, line, cause):
    with pytest.raises(trustprop.InputError, match=rf"line {line}: .*{cause}"):
        read_config(write("trustprop.toml", text))


def test_bots_and_labels_shape_the_data_and_a_store_keeps_them(tmp_path, write, monkeypatch):
    labels = [{"name": "Chain"}, {"name": "OS: Linux"}]
    threads = [
        issue(1, "uma", "Skips", comment(1, "kai"), labels=labels),
        issue(2, "uma", "Slips", comment(2, "omar", "oil the pulleys"), labels=labels),
    ]
    backup, store = save(tmp_path / "backup", *threads), tmp_path / "store"
    trustprop.build(backup, store)
    write("work/trustprop.toml", 'bots = ["Kai"]\nignore_labels = ["os:*"]\nteam = "nobody"')
    monkeypatch.chdir(tmp_path / "work")
    found = trustprop.run(trustprop.route, store, unanswered=True)
    assert found.value["title"].to_list() == ["Skips"]
    assert any("line 3: There is no person 'nobody'" in note.text for note in found.notes)
    trustprop.update(store, config="trustprop.toml")
    monkeypatch.chdir(tmp_path)
    assert trustprop.topics(store)["topic"].to_list() == ["chain"]
    assert trustprop.info(store)["dropped"] == {"post by a bot": 1}
