"""Which of a tracker's labels name an area of the project, and not a thread's type or state."""

import polars as pl

_FAMILIES = (  # as in "needs:repro", "kind/bug" and "Needs rebase"
    r"needs?|has|closed|status|state|resolution|triage|type|kind|priority|prio|severity|size|target"
    r"|complexity|difficulty|effort|backport|cherry-pick|waiting|awaiting|blocked|ready|pending"
    r"|do.not|revisit|semver|cla|fixed|bug|good.first|ai.assisted"
)
_PLAIN = (
    r"bugs?|enhancement|feature(.request)?|improvement|task|chore|question(s.*)?|support|discussion"
    r"|brainstorming|proposal|rfc|idea|regression|refactor(ing)?|cleanup|typo|breaking(.change)?"
    r"|duplicate|invalid|won.?t.?fix|stale|upstream|confirmed|unconfirmed|approved|lgtm|wip|draft"
    r"|in.progress|on.hold|help.wanted|up.for.grabs|easy|beginner|gsoc|hacktoberfest.*|spam|p\d"
)
_NO_AREA = rf"^(({_FAMILIES})($|[\W_])|({_PLAIN})\W*$|ci(:|.fail|.skip)|[cesp]-)"


def is_area(label: pl.Expr) -> pl.Expr:
    return ~label.str.to_lowercase().str.contains(_NO_AREA)
