"""The kinds of alert, in one table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from trustprop.attention.at_risk import at_risk
from trustprop.attention.promote import promote
from trustprop.attention.rings import rings
from trustprop.attention.rising import rising
from trustprop.attention.scene import Alert, Scene
from trustprop.attention.silence import gone_quiet
from trustprop.attention.turned_bad import turned_bad
from trustprop.model.config import Dismissal
from trustprop.model.dataset import Dataset
from trustprop.ranking.roster import Roster


@dataclass(frozen=True)
class Kind:
    """A kind of alert. It `needs` dated "answers", "changes" or "ratings"; None takes answers or
    ratings, even undated."""

    find: Callable[[Scene], Iterator[Alert]]
    needs: str | None = None

    def alerts(self, scene: Scene, dismissed: Sequence[Dismissal] = ()) -> list[Alert]:
        """Each venue's alerts as of its own last date, with the groups numbered from 1."""
        scenes = [scene] if self.needs == "ratings" else scene.by_venue()
        found = [each for own in scenes if own.end or not self.needs for each in self.find(own)]
        for dismissal in dismissed:
            found = _without(found, dismissal, scene.network.roster)
        if len(scenes) > 1:
            found.sort(key=lambda alert: -alert.weight)
        groups: dict[tuple[int, str], int] = {}
        for place, alert in enumerate(found):
            if alert.group is not None:
                number = groups.setdefault((alert.group, alert.detail), len(groups) + 1)
                found[place] = alert._replace(group=number)
        return found

    def suits(self, dataset: Dataset) -> bool:
        if self.needs == "answers":
            return dataset.answers["created"].count() > 0
        if self.needs == "changes":
            return dataset.answers.filter("is_change")["created"].count() > 0
        if self.needs == "ratings":
            return dataset.ratings["time"].count() > 0
        return bool(dataset.answer_count or dataset.ratings.height)


def _without(found: list[Alert], dismissal: Dismissal, roster: Roster) -> list[Alert]:
    """Dismissing one member of a group dismisses the group."""
    if dismissal.until < roster.today:
        return found
    people = roster.numbers(dismissal.person) if dismissal.person else None
    hidden = [
        alert
        for alert in found
        if people is None or alert.person in people
        if dismissal.topic in (None, (alert.topic or "").lower())
    ]
    groups = {(alert.group, alert.detail) for alert in hidden if alert.group is not None}
    return [
        each for each in found if each not in hidden and (each.group, each.detail) not in groups
    ]


KINDS = {
    "at-risk": Kind(at_risk, "answers"),
    "gone-quiet": Kind(gone_quiet, "answers"),
    "rising": Kind(rising, "answers"),
    "promote": Kind(promote, "changes"),
    "ring": Kind(rings),
    "turned-bad": Kind(turned_bad, "ratings"),
}
