import json
import re
import shutil
import zipfile
from math import log

import polars as pl
import pytest
from samples import all_text, scores

import trustprop

TEXT = "measure chain stretch replace worn cassette adjust derailleur"
START = 1_709_287_200
CHANNELS = [{"id": "C1", "name": "gears"}, {"id": "C2", "name": "räder"}]


def message(minute, user, text=TEXT, thread=None, **more):
    fields = {"type": "message", "ts": f"{START + 60 * minute}.000100", "user": user, "text": text}
    if thread is not None:
        fields["thread_ts"] = f"{START + 60 * thread}.000100"
    return fields | {"user_profile": {"real_name": user[1:].title()}} | more


def reaction(name, *users):
    return {"name": name, "users": users, "count": len(users)}


FILES = {
    "channels": CHANNELS,
    "gears/2024-03-01": [message(0, "UINES", "Why does my chain skip?", 0, reply_count=2)],
    "gears/2024-03-02": [
        message(1500, "UOMAR", thread=0, reactions=[reaction("+1::skin-tone-2", "UINES", "UOMAR")]),
        message(1501, "UKAI", thread=0, reactions=[reaction("-1", "UINES")]),
    ],
    "räder/2024-03-01": [message(5, "UUMA", "Spokes?", 5), message(6, "UZOE", thread=5)],
}


def export(folder, files=FILES):
    for name, content in files.items():
        (path := folder / f"{name}.json").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content, indent=4))
    return folder


def test_channels_threads_and_reactions(tmp_path):
    folder = export(tmp_path / "export")
    assert set(trustprop.topics(folder)["topic"]) == {"gears", "räder"}
    found = scores(trustprop.rank(folder))
    assert found["UOMAR"] == pytest.approx(1 + 1.5 * log(2) / log(21) + 0.25)
    assert found["UKAI"] == 1
    row = trustprop.explain(folder, "Omar").row(0, named=True)
    assert (
        row["detail"] == "Answered “Why does my chain skip?” in 2024: 1 vote, reacted to by Ines."
    )
    assert row["link"].startswith(f"https://slack.com/archives/C1/p{START + 90_000}000100?")
    assert trustprop.info(folder)["dropped"] == {
        "act for oneself": 1,
        "reaction that is no praise": 1,
    }
    packed = shutil.make_archive(tmp_path / "packed", "zip", folder)
    assert trustprop.rank(packed).equals(trustprop.rank(folder))


@pytest.mark.parametrize("text", ["Mine\n&gt; theirs", "Mine\n&gt;&gt;&gt; theirs\nand more"])
def test_what_is_quoted_is_not_the_authors_text(tmp_path, text):
    folder = export(
        tmp_path,
        {
            "channels": CHANNELS,
            "gears/2024-03-01": [message(0, "UA", text, 0), message(1, "UB", text, 0)],
        },
    )
    assert trustprop.load(folder).records.posts.collect()["text"].to_list() == ["Mine"] * 2


def test_users_json_names_people_and_bots_and_leaks_nothing(tmp_path):
    users = [
        {
            "id": "UOMAR",
            "name": "o.b",
            "profile": {"real_name": "Omar B", "email": "o@example.org"},
        },
        {"id": "UKAI", "is_bot": True},
        {"id": "ULURKER", "profile": {"real_name": "Lurker"}},
    ]
    folder = export(
        tmp_path / "export", FILES | {"users": users, "integration_logs": [], "dms": []}
    )
    trustprop.build(folder, store := tmp_path / "store")
    assert set(trustprop.load(store).dataset.persons["name"]) == {"Omar B", "Zoe", "Ines", "Uma"}
    assert not any(word in all_text(store) for word in ("example", "lurker", "ukai"))


def test_notices_bots_and_markup_stay_out(tmp_path):
    text = "<@UOMAR> <#C1|gears> <https://a.example|site> <mailto:a@b.example|a@b.example> :tada:"
    day = [
        message(0, "UINES", f"&gt; quoted\n{text} wax &amp; oil a@b.example"),
        message(1, "UKAI", "has joined", subtype="channel_join"),
        message(2, "UBOT", bot_id="B1"),
        message(3, "UBOT", "Poll", 3, bot_id="B1", reply_count=1),
        message(4, "UOMAR", "wax", 3, subtype="thread_broadcast"),
        message(5, "USLACKBOT", "This message was deleted.", 5, subtype="tombstone"),
    ]
    community = trustprop.load(export(tmp_path, {"channels": CHANNELS, "gears/2024-03-01": day}))
    kept = community.records.posts.filter(pl.col("removed").is_null()).collect()
    assert kept.select("title", "words").rows() == [
        ("@Omar #channel site [address] wax & oil [address]", ["wax", "oil"]),
        ("Poll", []),
        (None, ["wax"]),
    ]
    assert community.dataset.persons["name"].to_list() == ["Ines", "Omar"]
    assert sum(community.dataset.dropped.values()) == 4


def test_private_conversations_stay_out(tmp_path):
    secret = [message(9, "ULENA", "takeover", reactions=[reaction("+1", "ULENA")])]
    files = FILES | {
        "groups": [{"id": "G1", "name": "board"}],
        "dms": [{"id": "D1"}],
        "mpims": [{"id": "G2", "name": "mpdm-lena--omar-1"}],
    }
    files |= {f"{name}/2024-03-01": secret for name in ("board", "D1", "mpdm-lena--omar-1", "odd")}
    trustprop.build(export(tmp_path / "export", files), store := tmp_path / "store")
    dropped = trustprop.info(store)["dropped"]
    assert (dropped["private message"], dropped["message outside the public channels"]) == (3, 1)
    assert not any(word in all_text(store) for word in ("takeover", "lena", "board"))


def test_a_channel_that_turns_private_leaves_the_store(tmp_path):
    trustprop.build(export(tmp_path / "then"), store := tmp_path / "store")
    later = {"channels": CHANNELS[1:], "groups": CHANNELS[:1]}
    later["räder/2024-03-09"] = [message(12_000, "UZOE", thread=5)]
    trustprop.update(store, export(tmp_path / "now", later))
    assert not any(word in all_text(store) for word in ("skip", "uomar", "uines"))


def test_an_edit_wins_in_any_order(tmp_path):
    edit = message(6, "UZOE", "true it", 5, edited={"ts": f"{START + 999}.000000"})
    old = export(tmp_path / "old")
    new = export(tmp_path / "new", {"channels": CHANNELS, "räder/2024-03-01": [edit]})
    for sources in ([old, new], [new, old]):
        posts = trustprop.load(sources).records.posts.filter(account="slack:UZOE").collect()
        assert posts["words"].to_list() == [["true"]]


def test_faults(tmp_path):
    export(tmp_path, {name: each for name, each in FILES.items() if name != "channels"})
    with pytest.raises(trustprop.InputError, match=r"no channels\.json .*5 posts"):
        trustprop.load(tmp_path)
    export(tmp_path, FILES | {"gears/2024-03-03": [message(0, "UKAI", ts="noon")]})
    with pytest.raises(trustprop.InputError, match=r"2024-03-03\.json is not laid out"):
        trustprop.load(tmp_path)


def test_a_real_export(shared):
    path = shared / "data/slack/future-of-coding.zip"
    with zipfile.ZipFile(path) as archive:
        days = [name for name in archive.namelist() if re.search(r"\d\.json$", name)]
        messages = [each for name in days for each in json.loads(archive.read(name))]
    starts = {each["ts"] for each in messages if each.get("thread_ts") == each["ts"]}
    posts = trustprop.load(path).records.posts.collect()
    questions = posts.filter(kind="question")["id"].str.split("/").list.last()
    assert (posts.height, questions.is_in(starts).sum()) == (32_615, 2_651)
