"""Slack as a platform."""

from trustprop.model.platform import Export, Platform, Words
from trustprop.sources.files.exports import JSON
from trustprop.sources.slack import SLACK
from trustprop.sources.slack.reader import Slack

_DAY = rf"[^/]+/\d{{4}}-\d\d-\d\d{JSON}"
_CONVERSATIONS = "channels|groups|dms|mpims"

_EXPORT = Export(
    "Slack export",
    signs=(rf"({_CONVERSATIONS}){JSON}", _DAY),
    written=rf".*/.*|.*{JSON}",
    # On Enterprise Grid, each workspace has a folder of its own.
    read=rf"(?!.*/attachments/)(teams/)?((?!__)[^/]+/)?((users|org_users|{_CONVERSATIONS}){JSON}|{_DAY})",
)

PLATFORM = Platform(
    SLACK,
    Slack,
    exports=(_EXPORT,),
    refused={
        rb'(?s)\{\s*"channel_id"\s*:.*"messages"\s*:': (
            "from slackdump's dump, which does not show whether a channel is public. Make an"
            " export, with `slackdump export` or in Slack."
        )
    },
    words=Words(
        post="message",
        category="channel",
        doubt="some lie in folders with no channels.json beside them",
        remedy="Give the whole export, whose channels.json lists the public channels.",
        listing="channels.json",
    ),
    community_name=lambda prefix: "",
    topics_are_channels=True,
    exports_whole_threads=True,
)
