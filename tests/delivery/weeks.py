"""An invented repository with a month of history, and a last week in which some things wait."""

from fetching.repositories import comment, issue, pull, time

LAST_WEEK = 700  # hours; a thread's number is the hour in which it was opened
DIGEST_ISSUE = 9


def waiting_issue(number, **more):
    return issue(number, comments=0) | more


def waiting_pull(number, **more):
    quiet = {"comment_data": [], "comment_regular_data": [], "review_data": []}
    unmerged = {"state": "open", "merged_at": None, "merged_by": None, "requested_reviewers": []}
    return pull(number) | quiet | unmerged | more


def answered(number):
    reply = comment(number, 1, hours=number + 0.5) | {"body": f"Bisque it at cone {number} first"}
    return issue(number, comments=0) | {"comment_data": [reply], "closed_at": time(number + 0.9)}


def threads():
    history = [*map(answered, range(20, 660, 41)), *map(pull, range(30, 660, 41))]
    newcomer = {"login": "Ewa", "id": 15, "type": "User"}
    last_week = [answered(705), pull(710) | {"user": newcomer}]
    waiting = [waiting_issue(n) for n in (DIGEST_ISSUE, 400, 801)] + [waiting_pull(804)]
    return history + last_week + waiting
