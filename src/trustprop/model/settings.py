"""The options that shape the data and the fit. A store records them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from trustprop.base.errors import InputError, check_choice
from trustprop.model.marks import Erased


@dataclass(frozen=True)
class Settings:
    """`bots` are the marks of their names, and `ignored_labels` are patterns. See `Config`."""

    topic_by: str | None = None
    documents: str = "post"
    min_posts: int = 0
    erased: Erased = field(default_factory=Erased)
    levels: Mapping[str, float] = field(default_factory=dict)
    unknown: str | None = None
    neutral: float | None = None
    seed: int = 0
    bots: list[str] = field(default_factory=list)
    ignored_labels: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.topic_by is not None:
            check_choice("topic_by", self.topic_by, ("tag", "site"))
        check_choice("documents", self.documents, ("post", "person"))
        if self.min_posts < 0:
            raise InputError("`min_posts=` must be 0 or more.")
        if self.neutral is not None and not 0 <= self.neutral < math.inf:
            raise InputError("`neutral=` must be a number, 0 or more.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"`seed=` must be between 0 and {2**31 - 1}.")
