"""The table of the models that a store keeps, and how a build or a quick update gets them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from trustprop.base.fitted import Fitted
from trustprop.base.notes import note
from trustprop.base.threads import meanwhile
from trustprop.model.changes import Changes
from trustprop.model.dataset import Cleaned, Dataset
from trustprop.model.records import OWN_TABLES
from trustprop.papers.propagation.triads import SavedSums, triad_sums
from trustprop.prediction.ratings import Ratings
from trustprop.ranking.network import HINTS, LABELS, TOPICS, Network, Stage
from trustprop.ranking.pace import PACES
from trustprop.ratings.learned.model import LearnedFit, fit_learned, still_suits
from trustprop.store.reading import Store
from trustprop.trust.code.router import CODE_ROUTER
from trustprop.trust.quality import QUALITY
from trustprop.trust.routing.answerers import ANSWERERS
from trustprop.trust.routing.router import ROUTER
from trustprop.trust.standing import ECHOES, INDEX, LEDGER, PATHS, SEEDS

_MOST_CHANGED = 0.1  # of the posts and ratings that the models were fitted on


def ratings_of(network: Network) -> Ratings:
    return network.remembered("ratings", lambda: Ratings.of(network.dataset))


def has_ratings(dataset: Dataset) -> bool:
    return not dataset.cleaned.tables["ratings"].drop_nulls("rating").head(1).collect().is_empty()


LEARNED: Stage[LearnedFit] = Stage(
    LearnedFit,
    fit=lambda network: fit_learned(ratings_of(network), network.settings.seed),
    needs=has_ratings,
    update=lambda old, new, changes: LEARNED.of(old),
    can_update=lambda old, new, changes: still_suits(ratings_of(old), ratings_of(new)),
)
TRIADS = Stage(SavedSums, lambda net: SavedSums.of(triad_sums(ratings_of(net))), needs=has_ratings)

STAGES: list[Stage[Any]] = [
    LABELS,
    HINTS,
    TOPICS,
    ECHOES,
    SEEDS,
    LEDGER,
    INDEX,
    PATHS,
    PACES,
    ANSWERERS,
    QUALITY,
    CODE_ROUTER,
    ROUTER,
    LEARNED,
    TRIADS,
]
"""A stage comes after those that it uses."""

ROUTERS: list[Stage[Any]] = [ROUTER, CODE_ROUTER]


@dataclass(frozen=True)
class SinceFit(Fitted):
    """How many posts and ratings the models were `fitted` on, and how many `changed` since."""

    NAME = "since_fit"
    VERSION = 1

    fitted: int
    changed: int


def everything(network: Network) -> list[Fitted]:
    """All that a store holds: the records, the dataset, and each model that the data allows."""
    dataset = network.dataset
    stages = [stage for stage in STAGES if stage.needs(dataset)]
    if TOPICS in stages:  # alone and first, since it takes every core and the most memory
        TOPICS.of(network)
    # Tuning the router leaves cores idle, so it runs beside the others.
    with _fitting_meanwhile(ROUTER, network):
        return [dataset.records, dataset.cleaned, *(stage.of(network) for stage in stages)]


def quickly_updated(store: Store, old: Network, new: Network) -> Iterator[Fitted] | None:
    """What to store for `new`, with the models of `old` carried over. None if they must be fitted
    again, as after an erasure, which changes the settings."""
    stages = [stage for stage in STAGES if stage.update and stage.needs(new.dataset)]
    is_stored = store.find(Cleaned) and all(store.find(stage.kind) for stage in stages)
    if not (is_stored and _is_alike(old, new)):
        return None
    rows = old.dataset.posts.height + old.dataset.ratings.height
    changes = Changes.between(old.dataset, new.dataset)
    earlier = old.cache.get(SinceFit, lambda: SinceFit(rows, 0))
    since = SinceFit(earlier.fitted, earlier.changed + changes.rows)
    if since.changed > _MOST_CHANGED * since.fitted:
        return None
    if not all(stage.can_update(old, new, changes) for stage in stages):
        return None
    note(
        f"Kept the fitted models. They are fitted again when {_MOST_CHANGED:.0%} of the rows have"
        f" changed (so far {since.changed / max(since.fitted, 1):.1%}), or with `refit=`."
    )

    def models() -> Iterator[Fitted]:
        """Each as soon as it is ready, so that it is written while the next is made."""
        yield from (new.dataset.records, new.dataset.cleaned, since)
        # The ledger rests on no model that is carried over, and takes longer than they all do.
        with _fitting_meanwhile(ANSWERERS, new):
            for stage in stages:
                assert stage.update
                new.cache.put(model := stage.update(old, new, changes))
                yield model
        # Triads would take most of the time, and only `lmer` and `lin` need them.
        rest = (stage for stage in STAGES if not stage.update and stage is not TRIADS)
        yield from (stage.of(new) for stage in rest if stage.needs(new.dataset))

    return models()


def _fitting_meanwhile(stage: Stage[Any], network: Network) -> AbstractContextManager[object]:
    """Fill the cache on a spare thread. A fault shows when the model is asked for again."""
    is_wanted = stage in STAGES and stage.needs(network.dataset)
    return meanwhile(lambda: stage.of(network)) if is_wanted else nullcontext()


def _is_alike(old: Network, new: Network) -> bool:
    then, now = old.dataset, new.dataset
    return (
        old.settings == new.settings
        and then.topics.is_empty() == now.topics.is_empty()
        and all(
            then.records.tables[name].collect().equals(now.records.tables[name].collect())
            for name in OWN_TABLES
        )
    )
