import polars as pl
import pytest
from samples import DUMP, POSTS, answer, question, xml

import trustprop

NOTHING_CLOSE = "Active here, though nothing of theirs is close to the question."


@pytest.mark.parametrize(
    ("text", "topic"), [("my dough has no crust", "bread"), ("brake and chain noise", "cycling")]
)
def test_text_alone_finds_the_topics_experts(generated, community, text, topic):
    found = trustprop.route(community, text, top=3)["person"]
    assert found.is_in(generated.experts.filter(topic=topic)["person"].implode()).sum() >= 2


def test_scores_sum_to_one_and_the_asker_is_never_listed(community):
    best = trustprop.route(community, "dough")["person"][0]
    found = trustprop.route(community, "dough", asker=best, top=0)
    assert found.height == trustprop.info(community)["people"] - 1
    assert best not in found["person"]
    assert found["score"].sum() == pytest.approx(1)


def test_a_batch_equals_its_questions_one_by_one_and_a_store_its_source(community, tmp_path):
    leader = trustprop.route(community, "dough")["name"][0]
    rows = [
        ("q9", None, "dough", "bread|new", leader),
        ("q1", None, "zzz", None, "stranger"),
        ("a", "q1", "x", None, None),
    ]
    questions = pl.DataFrame(rows, ["id", "parent", "title", "tags", "author"], orient="row")
    found = trustprop.route(community, questions=questions, top=4)
    assert found["question"].to_list() == ["q9"] * 4 + ["q1"] * 4
    alone = trustprop.route(community, "dough", tags=["bread", "new"], asker=leader, top=4)
    assert found.head(4).drop("question").equals(alone.drop("question"))
    trustprop.build(community, tmp_path)
    assert trustprop.route(tmp_path, questions=questions, top=4).equals(found)


def test_an_asker_under_a_dumps_heading_is_a_user_of_the_site(write):
    write("bikes/Users.xml", xml("users", [{"Id": 20, "DisplayName": "Omar", "AccountId": 30}]))
    dump = write("bikes/Posts.xml", xml("posts", DUMP))
    found = trustprop.route(dump, questions=write("q.csv", "Id,OwnerUserId,Title\n9,20,chain\n"))
    assert found["person"].to_list() == ["bikes:30"]


@pytest.mark.parametrize(
    "columns", [["created"], ["tags"], ["title", "body"], ["title", "body", "tags", "created"]]
)
def test_a_tiny_site_with_columns_missing(columns):
    posts = pl.read_csv(POSTS.encode(), infer_schema=False).drop(columns)
    assert (
        trustprop.route(posts, "worn chain", tags="chain")["person"].is_in(["omar", "007"]).sum()
        == 2
    )


@pytest.mark.parametrize("options", [{}, {"text": " "}, {"text": "a", "questions": "q.csv"}])
def test_bad_requests(community, options):
    with pytest.raises(trustprop.InputError, match="text="):
        trustprop.route(community, **options)


@pytest.fixture
def bikes(write):
    """One person has answered about a chain and about brakes, and another about neither."""
    posts = [
        question(1, 10, "<chain>"),
        answer(2, 1, 20),
        question(3, 10, "<brakes>", Title="Squealing brakes", Body="Wet pads squeal."),
        answer(4, 3, 20, Body="Sand them."),
        question(5, 10, "<seat>", Title="Sore saddle", Body="Long rides hurt."),
        answer(6, 5, 30, Body="Tilt forward."),
    ]
    return trustprop.load(write("bikes.stackexchange.com/Posts.xml", xml("posts", posts)))


@pytest.mark.parametrize(
    ("text", "tags", "reason", "post"),
    [
        ("my chain slips", None, "Answered a similar question: “Slipping chain”.", 2),
        ("a brake squeals", None, "Answered a similar question: “Squealing brakes”.", 4),
        ("it slips", "chain", "Answered a similar question: “Slipping chain”.", 2),
    ],
)
def test_the_reason_and_the_link_follow_the_question(bikes, text, tags, reason, post, caplog):
    found = trustprop.route(bikes, text, tags=tags)
    assert found.select("person", "reason", "link").row(0) == (
        "bikes:20",
        reason,
        f"https://bikes.stackexchange.com/a/{post}",
    )
    assert found.select("reason", "link").row(1) == (NOTHING_CLOSE, None)
    assert "resembles" not in caplog.text


@pytest.mark.parametrize(
    ("text", "tags", "reason"),
    [
        ("chain squeals, saddle sore", None, NOTHING_CLOSE),  # one word of each of their threads
        ("waxed kevlar chain", None, NOTHING_CLOSE),  # most of its words are new here
        ("sand", None, NOTHING_CLOSE),  # only the answer has it, so the title would mislead
        ("sore saddle on long rides", "brakes", "Answered a question with its tags."),
    ],
)
def test_a_post_that_is_not_about_the_question_is_not_cited(bikes, text, tags, reason):
    found = trustprop.route(bikes, text, tags=tags).filter(person="bikes:20")
    assert found.select("reason", "link").rows() == [(reason, None)]


def test_a_mention_makes_someone_ten_times_as_likely():
    posts = pl.DataFrame(
        {
            "id": range(1, 5),
            "parent": [None, 1, 1, 1],
            "author": list("abcd"),
            "name": ["Asker", "Ann", "Ann Lee", "lee"],
            "body": "worn chain",
        }
    )
    community = trustprop.load(posts)
    for text, named in {"@ann, chain?": "b", "Chain? cc @Ann Lee.": "c", "@lee chain": "d"}.items():
        found = trustprop.route(community, text, top=3)
        assert found["person"][0] == named
        assert found["score"].to_list() == pytest.approx([10 / 12, 1 / 12, 1 / 12])
        assert found["reason"].str.contains("mentions their name").to_list() == [True, False, False]
    for text in ("@anna chain", "chain, says ann", "chain me@lee"):
        assert trustprop.route(community, text)["score"][0] == pytest.approx(1 / 3)


def test_a_question_that_resembles_nothing_is_routed_with_doubt(community, caplog):
    known, unknown = (trustprop.route(community, text) for text in ("dough crust", "zzzz qqqq"))
    assert caplog.text.count("Nothing that was answered here resembles the question") == 1
    assert unknown["reason"].str.starts_with("Nothing here resembles the question").all()
    assert unknown["score"][0] < known["score"][0] / 2


def test_someone_who_scores_nothing_has_no_reason(bikes):
    found = trustprop.route(bikes, "chain", top=0).filter(person="bikes:10")
    assert found.select("score", "reason", "link").rows() == [(0, None, None)]


def test_red_wine_alone_is_no_reason_for_a_question_on_its_temperature(beer):
    reasons = trustprop.route(beer, "What temperature should I serve red wine at?", top=0)["reason"]
    assert reasons.str.contains("served chilled").any()
    assert not reasons.str.contains("mixing red and white").any()
