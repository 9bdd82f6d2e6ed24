"""What a quick update keeps of a store's fitted parts, and when it must fit them again."""

from dataclasses import asdict, dataclass
from typing import ClassVar, Self

from trustprop.base.notes import note
from trustprop.base.parts import Fitted, Saved
from trustprop.index.indexing import updated_index
from trustprop.index.labels import Labels
from trustprop.index.lda.shares import TopicModel, needs_sampling
from trustprop.index.thread_index import ThreadIndex
from trustprop.index.updating import has_stale_names, updated_labels, updated_topics
from trustprop.jobs.community import Community
from trustprop.model.changes import Changes
from trustprop.model.dataset import Cleaned
from trustprop.model.records import OWN_TABLES
from trustprop.ratings.learned.model import LearnedFit, still_suits
from trustprop.trust.quality import Quality, quality_of
from trustprop.trust.routing.router import RouterFit
from trustprop.trust.standing import thread_index

_MOST_CHANGED = 0.1  # of the posts and ratings that the models were fitted on


@dataclass(frozen=True)
class SinceFit:
    """How many posts and ratings the models were `fitted` on, and how many `changed` since."""

    NAME: ClassVar[str] = "since_fit"
    VERSION: ClassVar[int] = 1

    fitted: int
    changed: int

    def save(self) -> Saved:
        return Saved(values=asdict(self))

    @classmethod
    def load(cls, saved: Saved) -> Self:
        return cls(**saved.values)


def kept_parts(old: Community, new: Community) -> list[Fitted] | None:
    """The parts to store for `new`, carried over from `old`; or None if all must be fitted."""
    if not _is_alike(old, new):
        return None
    rows = old.dataset.posts.height + old.dataset.ratings.height
    changes = Changes.between(old.dataset, new.dataset)
    earlier = old.cache.get(SinceFit, lambda: SinceFit(rows, 0))
    since = SinceFit(earlier.fitted, earlier.changed + changes.rows)
    if since.changed > _MOST_CHANGED * since.fitted:
        return None
    if has_stale_names(old.network.labels, new.dataset, changes):
        return None
    _carry_over(old, new, changes)
    note(
        f"Kept the fitted models. They are fitted again when {_MOST_CHANGED:.0%} of the rows have"
        f" changed (so far {since.changed / max(since.fitted, 1):.1%}), or with `refit=`."
    )
    return [*new.parts(with_triads=False), since]


def _is_alike(old: Community, new: Community) -> bool:
    """The settings include who is erased, so an erasure reaches every model."""
    needed: list[type[Fitted]] = [Cleaned, Labels, TopicModel]
    needed += [ThreadIndex, Quality, RouterFit] if new.dataset.answers.height else []
    needed += [LearnedFit] if new.scale else []
    return (
        old.settings == new.settings
        and all(old.opened and old.opened.find(kind) for kind in needed)
        and all(
            old.records.tables[name].collect().equals(new.records.tables[name].collect())
            for name in OWN_TABLES
        )
        and old.dataset.topics.is_empty() == new.dataset.topics.is_empty()
        and (not new.scale or still_suits(old.ratings, new.ratings))
    )


def _carry_over(old: Community, new: Community, changes: Changes) -> None:
    then, dataset, keep = old.network, new.dataset, new.cache.put
    labels = updated_labels(then.labels, dataset, changes)
    keep(labels)
    if needs_sampling(labels):
        keep(updated_topics(then.topic_model, then.labels, dataset, labels, changes))
    if dataset.answers.height:
        keep(updated_index(thread_index(then), dataset, changes))
        keep(old.router)
        qualities = quality_of(then).rows
        keep(Quality(qualities.vstack(qualities.clear(1))[changes.former_person]))
    if new.scale:
        keep(old.learned)
