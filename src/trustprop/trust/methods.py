"""The table of ranking methods. Commands and evaluation offer whatever is listed here."""

from collections.abc import Callable, Mapping
from typing import Any

from trustprop.base.errors import InputError, check_choice
from trustprop.papers.topic_trust.appleseed import Appleseed, TSAppleseed
from trustprop.papers.topic_trust.trustrank import TopicTrustRank, TrustRank, TSTrustRank
from trustprop.ranking.method import Method
from trustprop.trust.method import Vouched
from trustprop.trust.own_method import OwnMethod, Scorer, Tables

MethodChoice = str | Method | Scorer | type[Scorer] | Callable[[Tables], Any]

METHODS: dict[str, type[Method]] = {
    "vouched": Vouched,
    "trustrank": TrustRank,
    "ts-trustrank": TSTrustRank,
    "appleseed": Appleseed,
    "ts-appleseed": TSAppleseed,
    "topic-trustrank": TopicTrustRank,
}


def method_names(on_topic: bool) -> list[str]:
    """The methods that `experts` offers if `on_topic`, or else `rank`. The default comes first."""
    return [name for name, method in METHODS.items() if on_topic or not method.needs_topic]


def find_method(method: MethodChoice | None, on_topic: bool, options: Mapping[str, Any]) -> Method:
    """The default, a method by name, or the user's own, with these options. An option that it
    lacks is an error."""
    if method is None or isinstance(method, str):
        offered = method_names(on_topic)
        check_choice("method", name := method or offered[0], offered)
        found = METHODS[name]()
    else:
        found = method if isinstance(method, Method) else OwnMethod(code=method)
        name = "this method"
    if found.needs_topic and not on_topic:
        raise InputError("This method needs a topic, so use it with `experts`.")
    for option in sorted(options.keys() - found.options()):
        users = [other for other, kind in METHODS.items() if option in kind.options()]
        raise InputError(f"`{option}=` has no part in {name}. It is for {', '.join(users)}.")
    return found.using(options)
