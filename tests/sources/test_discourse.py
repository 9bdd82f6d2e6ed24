import json

import pytest
from samples import contents

import trustprop


def post(topic, number, user, **more):
    return {
        "id": 100 * topic + number,
        "username": user,
        "user_id": len(user),
        "avatar_template": "/user_avatar/forum.example.org/x/{size}/1.png",
        "created_at": f"2021-03-0{number}T10:00:00.000Z",
        "cooked": "<p>Shaders flicker</p>",
        "post_number": number,
        "post_type": 1,
        "topic_id": topic,
        "score": 500.2,
        "yours": False,
        "can_edit": False,
    } | more


def topic(number, posts, **more):
    stream = {"posts": posts, "stream": [each["id"] for each in posts]}
    return {"post_stream": stream, "id": number, "title": "Flicker", "category_id": 5} | more


SOLVED = post(
    1,
    2,
    "omar",
    accepted_answer=True,
    actions_summary=[{"id": 2, "count": 3}, {"id": 8, "count": 9}],
)
OPEN = [topic(1, [post(1, 1, "ada"), SOLVED]), topic(2, [post(2, 1, "omar")], category_id=6)]
SITE = {
    "default_archetype": "regular",
    "categories": [
        {"id": 5, "name": "Rendering"},
        {"id": 6, "name": "Physics"},
        {"id": 7, "name": "Staff", "read_restricted": True},
        {"id": 8, "name": "Payroll", "parent_category_id": 7},
    ],
}


@pytest.fixture
def forum(write):
    def forum(name, documents):
        paths = [
            write(f"{name}/t/{n}/x.json", json.dumps(each, indent=1))
            for n, each in enumerate(documents)
        ]
        return paths[0].parents[2]

    return forum


def test_likes_solutions_names_and_links(forum):
    community = trustprop.load(forum("a", [*OPEN, SITE]))
    assert community.dataset.topics.rows() == [("rendering", 2), ("physics", 1)]
    assert community.dataset.answers.select("score", "accepted").rows() == [(3, True)]
    assert trustprop.explain(community, "omar")["link"][0] == "https://forum.example.org/t/1/2"


def test_a_file_for_each_post_and_a_site_file_given_apart(forum, write):
    singles = [
        each | {"topic_title": whole["title"], "category_id": whole["category_id"]}
        for whole in OPEN
        for each in whole["post_stream"]["posts"]
    ]
    found = trustprop.load([forum("posts", singles), write("site.json", json.dumps(SITE))])
    assert contents(found) == contents(trustprop.load(forum("topics", [*OPEN, SITE])))


SECRET = {"cooked": "<p>confidential</p>"}


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (post(1, 3, "mallory", hidden=True, **SECRET), "hidden post"),
        (post(1, 3, "mallory", post_type=4, **SECRET), "whisper or notice"),
        (post(1, 3, "mallory", deleted_at="2021-04-01", **SECRET), "deleted post"),
        (post(3, 1, "mallory", category_id=None, **SECRET), "private message"),
        (
            topic(3, [post(3, 1, "mallory", **SECRET)], archetype="private_message"),
            "private message",
        ),
        (topic(3, [post(3, 1, "mallory", **SECRET)], visible=False), "post in a hidden topic"),
        *[
            (
                topic(
                    3,
                    [post(3, 1, "mallory", can_edit=True, **SECRET)],
                    category_id=n,
                    tags=["confidential"],
                ),
                "post in a restricted or unlisted category",
            )
            for n in (7, 8, 9)
        ],
    ],
)
def test_what_is_not_public_stays_out(forum, document, reason):
    community = trustprop.load(forum("a", [*OPEN, SITE, document]))
    assert community.dataset.dropped == {reason: 1}
    kept = str(
        [community.records.posts.collect().rows(), community.records.accounts.collect().rows()]
    )
    assert "confidential" not in kept
    assert "mallory" not in kept


def test_missing_pages_are_reported_until_they_are_there(forum, caplog):
    first = topic(1, [post(1, 1, "ada")])
    first["post_stream"]["stream"] += [102]
    assert trustprop.info(forum("a", [first]))["dropped"] == {"post on a page that is missing": 1}
    assert "pages missing (1)" in caplog.text
    assert trustprop.info(forum("b", [first, topic(1, [SOLVED])]))["dropped"] == {}


def test_a_damaged_file_is_named(forum):
    with pytest.raises(trustprop.InputError, match=r"x\.json is not laid out"):
        trustprop.load(forum("a", [topic(1, [{"id": 1}])]))


def test_urho3d(shared):
    counts = trustprop.info(shared / "data/communities/urho3d-discourse.zip")
    assert (counts["questions"], counts["answers"], counts["topics"]) == (5045, 31816, 11)
    assert sorted(counts["dropped"].values()) == [15, 22, 92]
