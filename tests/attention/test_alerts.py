import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from datetime import datetime, timedelta

import polars as pl
import py7zr
import pytest
from repositories import comment, pull, save

import trustprop
from trustprop import Ring
from trustprop.base.areas import is_area

START = datetime(2021, 1, 1)
TEXT = "oil the chain and then check every link for wear or rust"


def threads(answers):
    """A question for each (answerer, day, tag), from one of a few askers who accept the answer."""
    rows = []
    for number, (author, day, tag) in enumerate(answers):
        time = START + timedelta(days=day)
        rows.append((2 * number, None, f"asker{number % 4}", time, tag, TEXT, False))
        rows.append((2 * number + 1, 2 * number, author, time, None, TEXT, True))
    columns = ["id", "parent", "author", "created", "tags", "body", "accepted"]
    return pl.DataFrame(rows, columns, orient="row")


@pytest.fixture(scope="module")
def club():
    return trustprop.load(
        threads(
            [("ada", day, "gears") for day in range(0, 600, 7)]  # weekly, then silent
            + [("bo", day, "brakes") for day in range(0, 700, 40)]  # slow, and on time
            + [(f"m{day % 9}", day, "tyres") for day in range(0, 731, 5)]
            + [("m1", 100, "gears"), ("new", 700, "tyres"), ("new", 720, "tyres")]
        )
    )


def test_each_kind_finds_its_own(club):
    found = trustprop.alerts(club)
    assert found.columns == ["kind", "topic", "person", "name", "group", "since", "detail"]
    assert found.select("kind", "topic", "person").rows() == [
        ("at-risk", "gears", "ada"),
        ("at-risk", "brakes", "bo"),
        ("gone-quiet", "gears", "ada"),
        ("rising", "tyres", "new"),
    ]
    assert found["detail"][0] == (
        "ada gave all 33 answers in the last 365 days. ada is no longer around. Nobody else is"
        " ready to step in, so look for a helper."
    )


def test_a_whole_source_at_risk_with_its_stand_ins(write):
    answers = [("ada", day, f"tag{day}") for day in range(10)]
    answers += [(name, 10, "other") for name in ("bo", "bo", "cy", "cy", "cy", "dee")]
    club = trustprop.load(threads(answers))
    assert trustprop.alerts(club, "at-risk").select("topic", "detail").rows() == [
        (
            None,
            "ada gave 10 of the 16 replies to others in the last 365 days."
            " Pass some to cy (3) and bo (2).",
        )
    ]
    config = write("a.toml", "never_suggest = ['cy']")
    assert trustprop.alerts(club, "at-risk", config=config)["detail"][0].endswith("to bo (2).")


def test_a_trackers_types_and_states_are_no_areas():
    others = ["bug", "needs:response", "Needs rebase", "kind/bug", "duplicate", "good first issue"]
    areas = ["lsp", "ci", "area:parser", "platform:windows", "typescript", "statusline", "debugger"]
    labels = pl.DataFrame({"label": [*others, *areas]})
    assert labels.filter(is_area(pl.col("label")))["label"].to_list() == areas


@pytest.mark.parametrize(("others_go_on", "expected"), [(True, ["ada"]), (False, [])])
def test_a_fall_counts_unless_everyone_fell(others_go_on, expected):
    answers = [("ada", day, "gears") for day in [*range(0, 360, 4), 500, 600, 720]]
    later = range(365, 731, 4) if others_go_on else [730]
    answers += [(f"m{day % 3}", day, "tyres") for day in [*range(0, 360, 4), *later]]
    found = trustprop.alerts(threads(answers), "gone-quiet")
    falls = found.filter(pl.col("detail").str.starts_with("3 posts in the last year, after 90"))
    assert falls["person"].to_list() == expected


def test_who_is_around_follows_each_config_of_a_loaded_community(write):
    answers = [(f"m{day % 9}", day, "tyres") for day in range(1_096)]
    answers += [("ada", day, "gears") for day in [*range(370, 730, 3), 1_000, 1_094]]
    community, away = trustprop.load(threads(answers)), write("a.toml", "[away]\nada = 2031-01-01")

    def is_around(**options):
        return trustprop.around(community, **options).filter(person="ada")["around"].item()

    assert [is_around(), is_around(config=away), is_around()] == [False, True, False]


def test_one_good_answer_is_not_rising():
    answers = [(f"m{day % 9}", day, "tyres") for day in range(0, 731, 5)]
    assert trustprop.alerts(threads([*answers, ("new", 720, "tyres")]), "rising").is_empty()


def test_dismissed_alerts_and_absent_people(club, write):
    config = """
        away = { ada = 2023-02-01 }
        dismissed = [
            { kind = "at-risk", topic = "Gears" },
            { kind = "at-risk", person = "bo", until = 2022-01-01 },
            { kind = "rising", person = "new" },
        ]
    """
    found = trustprop.alerts(club, config=write("a.toml", config))
    assert found.select("kind", "person").rows() == [("at-risk", "bo")]


def test_promote_needs_lasting_work_and_reviews_outside_the_team(tmp_path, write):
    def change(number, author, month, reviewer):
        time = f"2024-{month:02}-10T10:00:00Z"
        times = dict.fromkeys(("created_at", "updated_at", "closed_at", "merged_at"), time)
        said = [comment(number, reviewer, f"{TEXT} part{number}") | times] if reviewer else []
        role = "MEMBER" if author == "ines" else "CONTRIBUTOR"
        more = {"comment_regular_data": said, "author_association": role, **times}
        return pull(number, author, f"Fix part{number}", merger="ines", **more)

    work = [("omar", month, "kai") for month in range(1, 7)]  # lasting, and reviews below
    work += [("kai", 6, "omar")] * 6  # reviews, but all merged in one month
    work += [("uma", month, "ines") for month in range(1, 7)]  # lasting, but no reviews
    work += [("ines", month, None) for month in range(1, 7)]
    backup = save(tmp_path / "backup", *(change(n, *each) for n, each in enumerate(work, 1)))
    found = trustprop.alerts([backup, write("gears/VOUCHED.td", "omar")], "promote")
    assert found["person"].to_list() == ["omar"]
    assert "6 of their changes were merged, in 6 different months" in found["detail"][0]
    assert "merged by ines (6). Vouched for by gears." in found["detail"][0]
    assert trustprop.alerts(backup, "promote", config=write("a.toml", "team = 'omar'")).is_empty()
    config = write("b.toml", "team = 'uma'")  # one name does not make the team known
    [detail] = trustprop.alerts(backup, "promote", as_of="2025-01-01", config=config)["detail"]
    assert detail.endswith("so they may be on it already.")


def test_the_overview_follows_the_same_rules(club):
    assert dict(trustprop.overview(club).select("topic", "warning").rows()) == {
        "tyres": "",
        "gears": "rests on one or two people; its leader has gone quiet",
        "brakes": "rests on one or two people",
    }


def test_options(club):
    assert trustprop.alerts(club, "at-risk", top=1)["topic"].to_list() == ["gears"]
    assert trustprop.alerts(club, ["at-risk", "gone-quiet"], days=100).is_empty()
    for options, cause in (
        ({"kind": "turned-bad"}, "needs ratings"),
        ({"kind": "x"}, "one of"),
        ({"days": 0}, "from 1"),
    ):
        with pytest.raises(trustprop.InputError, match=cause):
            trustprop.alerts(club, **options)


def test_activity_counts_each_period_up_to_its_own_end():
    posts = threads([("ada", day, "gears") for day in (1, 8, 12, 19, 20)])
    late = pl.when(id=3).then(pl.col("created") + timedelta(days=5)).otherwise("created")
    found = trustprop.activity(posts.with_columns(created=late).filter(pl.col("id") != 9), days=10)
    assert found.select("questions", "answered", "newcomers").rows() == [(3, 2, 2), (2, 1, 3)]


def test_at_risk_equals_a_count_from_the_dump(shared, beer, tmp_path):
    with py7zr.SevenZipFile(shared / "data/communities/beer.stackexchange.com.7z") as archive:
        archive.extract(tmp_path, ["Posts.xml"])
    posts = {row.get("Id"): row.attrib for row in ET.parse(tmp_path / "Posts.xml").getroot()}
    posts = {key: post for key, post in posts.items() if post["PostTypeId"] in "12"}
    end = max(datetime.fromisoformat(post["CreationDate"]) for post in posts.values())
    answered = defaultdict(set)
    for post in posts.values():
        question, author = posts.get(post.get("ParentId")), post.get("OwnerUserId")
        is_recent = end - datetime.fromisoformat(post["CreationDate"]) < timedelta(days=1000)
        if question and is_recent and author not in (None, question.get("OwnerUserId")):
            for tag in question["Tags"][1:-1].split("><"):
                answered[tag].add((question["Id"], author))
    expected = {}
    for tag, answers in answered.items():
        first, second, *_ = [n for _, n in Counter(who for _, who in answers).most_common()] + [0]
        is_thin = first > 0.5 * len(answers) or first + second > 0.7 * len(answers)
        if is_thin and len({question for question, _ in answers}) >= (8 if second else 5):
            expected[tag] = len(answers)
    found = trustprop.alerts(beer, "at-risk", days=1000, top=0)
    counts = found["detail"].str.extract(r"(\d+) answers in").cast(int)
    assert dict(zip(found["topic"], counts, strict=True)) == expected
    assert counts.is_sorted(descending=True)


@pytest.mark.parametrize("shape", ["closed", "star", "deleted"])
@pytest.mark.parametrize("accounts", [10, 200])
@pytest.mark.parametrize("has_posts", [True, False])
def test_a_planted_ring_is_found_and_nobody_else(community, network, shape, accounts, has_posts):
    source = community if has_posts else network.ratings
    ring = Ring(accounts, 15 * accounts, shape, answering=2, drawing=2)
    planted = trustprop.plant_ring(source, ring)
    found = trustprop.alerts(planted, "ring", top=1)
    assert set(found["person"]) == set(ring.members) & set(planted.dataset.persons["person"])
    assert "Worth a look" in found["detail"][0]


def test_2028_has_turned_within_a_week_and_not_before(shared):
    network = trustprop.load(shared / "data/ratings/soc-sign-bitcoinotc.csv.gz")
    theirs = network.dataset.ratings.filter(ratee=network.find("2028")).sort("time")
    first, _, third = theirs.filter(
        (pl.col("rating") < 0).rolling_sum(3).shift(-2).eq(3).cum_max()
    )["time"][:3]
    for time, is_listed in ((first, False), (third + timedelta(days=7), True)):
        found = trustprop.alerts(network, "turned-bad", as_of=time)
        assert ("2028" in found["person"]) == is_listed
        assert found["since"].is_sorted(descending=True)


def test_strangers_cannot_turn_a_member():
    members = [f"m{number}" for number in range(12)]
    rows = [
        (a, b, 3, START + timedelta(days=9 * i + j))
        for i, a in enumerate(members)
        for j, b in enumerate(members)
    ]
    late = START + timedelta(days=200)
    rows += [(f"troll{number}", "m1", -10, late) for number in range(20)]
    rows += [(member, "m11", -10, late) for member in members[:3]]
    ratings = pl.DataFrame(rows, ["rater", "ratee", "rating", "time"], orient="row")
    assert trustprop.alerts(ratings, "turned-bad")["person"].to_list() == ["m11"]
