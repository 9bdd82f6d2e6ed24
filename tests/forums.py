"""Discourse's JSON, for an invented forum."""

import json

HOST = "forum.example.org"
USERS = {"ada": 11, "bruno": 12, "cleo": 13, "dirk": 14, "mallory": 66}
SITE = {
    "default_archetype": "regular",
    "categories": [
        {"id": 5, "name": "Glazes", "read_restricted": False},
        {"id": 6, "name": "Kilns", "read_restricted": False},
        {"id": 7, "name": "Staff", "read_restricted": True},
        {"id": 8, "name": "Payroll", "read_restricted": False, "parent_category_id": 7},
    ],
}


def post(topic, number, user, text="Glaze crawls", host=HOST, **more):
    """As a visitor gets it. With `can_edit=True`, as staff do."""
    written = f"2021-03-{topic:02}T10:{number:02}:00.000Z"
    return {
        "id": 100 * topic + number,
        "username": user,
        "user_id": USERS.get(user),
        "avatar_template": f"/user_avatar/{host}/x/1.png" if host else "/letter_avatar/x.png",
        "created_at": written,
        "updated_at": written,
        "cooked": f"<p>{text}</p>",
        "post_number": number,
        "post_type": 1,
        "topic_id": topic,
        "score": 500.2,
        "yours": False,
        "can_edit": False,
    } | more


def topic(number, posts, **more):
    stream = {"posts": posts, "stream": [each["id"] for each in posts]}
    return {"post_stream": stream, "id": number, "title": "Crawling", "category_id": 5} | more


def save(folder, documents):
    folder.mkdir(parents=True, exist_ok=True)
    for number, document in enumerate(documents):
        (folder / f"{number}.json").write_text(json.dumps(document, indent=1))
    return folder
