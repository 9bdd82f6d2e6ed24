"""What waits, what is new and whom to thank, to read or to post."""

from datetime import timedelta
from typing import Annotated, Unpack

from trustprop.base.errors import InputError, check_choice
from trustprop.delivery.discourse import TopicReply
from trustprop.delivery.github import IssueComment
from trustprop.delivery.place import Place, check_audience
from trustprop.delivery.webhooks import Discord, Slack, Zulip
from trustprop.jobs.attention._digesting import Digester
from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source
from trustprop.model.records import Records

_WEBHOOKS = {"slack": Slack, "discord": Discord, "zulip": Zulip}
_THREADS = ("github", "discourse")


def _local(placeholder: str, help: str) -> Option:
    return Option(placeholder, help, is_local=True)


@job(is_served=True, has_rows=False, shown=lambda text, given: None if "post" in given else text)
def digest(
    source: Source,
    *,
    days: Annotated[int, Option("N", "The period. Default 7.", least=1, most=3_650)] = 7,
    post: Annotated[
        str | None, _local("SERVICE", "Send it to slack, discord, zulip, github or discourse.")
    ] = None,
    to: Annotated[str | int | None, _local("NUMBER", "The issue or topic, or its link.")] = None,
    mention: Annotated[bool, _local("", "Notify the people whom it names.")] = False,
    again: Annotated[bool, _local("", "Post even if this period's digest was sent.")] = False,
    private: Annotated[bool, _local("", "All who read it may read the private sources.")] = False,
    mirror: Annotated[str | None, _local("URL", "The API of a GitHub Enterprise Server.")] = None,
    **options: Unpack[DataOptions],
) -> str:
    """One screen of Markdown on the last `days` of the data: what waits and whom to ask, what is
    new, and whom to thank.

    With `post`, it is sent to the webhook in TRUSTPROP_WEBHOOK, or `to` an issue or a topic. An
    issue has one comment, which is kept current. Any other place gets at most one digest in
    `days`, of all that came since its last one. The result is then the text that was sent, if any.
    """
    if post is not None:
        check_choice("post", post := post.strip().lower(), [*_WEBHOOKS, *_THREADS])
    elif again or private:
        raise InputError("`again=` and `private=` go with `post=`.")
    if (to is not None) != (post in _THREADS):
        raise InputError(
            "`post=github` and `post=discourse` need `to=`, and nothing else takes it."
        )
    if mirror and post != "github":
        raise InputError("`mirror=` goes with `post=github`.")
    community, period = load(source, **options), timedelta(days=days)
    if post is None:
        digester = Digester(community, None, mention)
        return digester.message(digester.back(period)).text
    with _place(post, str(to).strip().removeprefix("#"), community.records, mirror) as place:
        check_audience(place, community.records, private)
        return Digester(community, place, mention).send(place, period, again)


def _place(service: str, to: str, records: Records, mirror: str | None) -> Place:
    if service in _WEBHOOKS:
        return _WEBHOOKS[service]()
    return IssueComment(to, records, mirror) if service == "github" else TopicReply(to, records)
