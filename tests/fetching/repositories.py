"""The threads of an invented repository, laid out as in a backup."""

from datetime import datetime, timedelta

NAME = "potters/kiln"
WEB, API = f"https://github.com/{NAME}", f"https://api.github.com/repos/{NAME}"
_PEOPLE = ("ada", "bruno", "cleo", "dirk")


def time(hours):
    return f"{datetime(2021, 1, 1) + timedelta(hours=hours):%Y-%m-%dT%H:%M:%SZ}"


def user(number):
    return {"login": _PEOPLE[number % 4], "id": 11 + number % 4, "type": "User"}


def written(number, by, hours):
    times = {"created_at": time(hours), "updated_at": time(hours)}
    return {"id": number, "user": user(by), "body": "The glaze crawls"} | times


def comment(thread, place, hours=None):
    number = 1000 * thread + place
    link = f"{WEB}/issues/{thread}#issuecomment-{number}"
    own = {"html_url": link, "issue_url": f"{API}/issues/{thread}"}
    return written(number, thread + place, hours or thread + place / 1000) | own


def issue(number, comments=2):
    return written(number, number, number) | {
        "number": number,
        "title": "Crawling",
        "state": "open",
        "labels": [{"name": "glaze"}],
        "html_url": f"{WEB}/issues/{number}",
        "updated_at": time(number + 0.9),
        "comment_data": [comment(number, place + 1) for place in range(comments)],
    }


def pull(number):
    link, first = f"{WEB}/pull/{number}", 1000 * number
    inline = written(first + 500, number + 1, number + 0.5) | {
        "html_url": f"{link}#discussion_r{first + 500}",
        "pull_request_url": f"{API}/pulls/{number}",
        "pull_request_review_id": first + 600,
    }
    review = {
        "id": first + 600,
        "user": user(number + 1),
        "body": "Fired well",
        "state": "APPROVED",
        "author_association": "MEMBER",
    }
    review |= {
        "submitted_at": time(number + 0.6),
        "html_url": f"{link}#pullrequestreview-{first + 600}",
    }
    return issue(number) | {
        "html_url": link,
        "state": "closed",
        "merged_at": time(number + 0.9),
        "merged_by": user(number + 2),
        "base": {"repo": {"id": 77, "full_name": NAME, "private": False, "html_url": WEB}},
        "draft": False,
        "merge_commit_sha": f"{number:040}",
        "requested_reviewers": [user(number + 3)],
        "files": [{"filename": f"glazes/{number}.txt"}],
        "comment_data": [inline],
        "comment_regular_data": [comment(number, 1)],
        "review_data": [review],
    }


def node(number, thread):
    author = user(number)
    return {
        "id": f"D_{number}",
        "databaseId": number,
        "url": f"{WEB}/discussions/{thread}#discussioncomment-{number}",
        "body": "The glaze crawls",
        "createdAt": time(thread),
        "updatedAt": time(thread),
        "author": {"__typename": "User", "login": author["login"], "databaseId": author["id"]},
        "upvoteCount": 1,
    }


def discussion(number, comments=2, replies=1):
    nodes = [node(1000 * number + place + 1, number) for place in range(comments)]
    for place, each in enumerate(nodes):
        below = [node(1000 * number + 500 + n, number) for n in range(0 if place else replies)]
        each |= {"isAnswer": False, "isMinimized": False, "replies": {"nodes": below}}
    return node(number, number) | {
        "__typename": "Discussion",
        "number": number,
        "url": f"{WEB}/discussions/{number}",
        "title": "Crawling",
        "closed": False,
        "category": {"name": "Q&A"},
        "labels": {"nodes": []},
        **dict.fromkeys(("answer", "answerChosenBy", "answerChosenAt")),
        "comments": {"nodes": nodes},
    }
