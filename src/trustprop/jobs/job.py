"""A job is one typed function. Its command and its endpoint are made from its signature."""

import inspect
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, wraps
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

from trustprop.base.errors import InputError, quoted

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Option:
    """Marks a parameter that the front ends offer. A parameter without it is for Python alone.

    placeholder: stands for the value in help, as N does in "top N".
    least, most: the range of a number. `most` needs a `least`.
    is_positional: the command line takes it without a flag.
    is_required: the front ends need it, although Python does not.
    is_remote: remote callers may give this shared option. A job's own options need no such mark.
    is_local: remote callers may not give it, since it does more than read.
    is_long: HTTP takes text of any length.
    takes_input: on the command line, - stands for the text on standard input.
    """

    placeholder: str
    help: str
    _: KW_ONLY
    least: int | None = None
    most: int | None = None
    is_positional: bool = False
    is_required: bool = False
    is_remote: bool = False
    is_local: bool = False
    is_long: bool = False
    takes_input: bool = False


@dataclass(frozen=True)
class Parameter:
    """A parameter as the front ends take it, with a type of bool, str, Path, float or int."""

    name: str
    option: Option
    kind: type
    is_repeatable: bool
    is_required: bool
    is_shared: bool

    @classmethod
    def of(cls, name: str, hint: Any, is_required: bool, is_shared: bool) -> "Parameter":
        union, option = get_args(hint)
        types = {get_origin(each) or each for each in get_args(union) or [union]}
        kinds = (kind for kind in (bool, str, float, int) if kind in types)
        kind = Path if os.PathLike in types else next(kinds)
        # What Python takes as a mapping is typed as one text: NAME=X,NAME=Y.
        is_repeatable = Sequence in types and Mapping not in types
        return cls(name, option, kind, is_repeatable, is_required or option.is_required, is_shared)

    @property
    def label(self) -> str:
        """Its name outside Python, where `from_` needs no underscore."""
        return self.name.strip("_")

    @property
    def is_remote(self) -> bool:
        """Whether a remote caller may give it. Files never qualify."""
        is_offered = self.option.is_remote if self.is_shared else not self.option.is_local
        return is_offered and self.kind is not Path

    def check(self, value: Any) -> None:
        least, most = self.option.least, self.option.most
        if self.kind is bool and isinstance(value, str):
            raise InputError(f"`{self.name}=` must be true or false, not {quoted(value)}.")
        if self.kind not in (int, float) or value is None:
            return
        is_number = isinstance(value, Real)
        if not is_number or (self.kind is int and value % 1):
            kind = "a whole number" if self.kind is int else "a number"
            raise InputError(f"`{self.name}=` must be {kind}, not {quoted(value)}.")
        if least is not None and (value < least or (most is not None and most < value)):
            allowed = f"{least} or more" if most is None else f"from {least} to {most:,}"
            raise InputError(f"`{self.name}=` must be {allowed}.")


@dataclass(frozen=True)
class Job:
    """is_served: whether HTTP offers it. It must then only read, and be quick.
    hides: shared options that Python accepts, but that are no use to this job.
    shown: what the command prints, given the result and the arguments: a list of lines and
        tables. Without it, the command prints the result.
    has_rows: it prints rows, so the command takes a format for them.
    formats: further formats, whose text the function returns if it is given one as `format`.
    has_failed: whether the command is to exit with 1, given the result and the arguments.
    is_endless: it runs until it is interrupted.
    """

    function: Callable[..., Any]
    is_served: bool = False
    hides: Collection[str] = ()
    shown: Callable[[Any, Mapping[str, Any]], list[Any] | str | None] | None = None
    has_rows: bool = True
    formats: Sequence[str] = ()
    has_failed: Callable[[Any, Mapping[str, Any]], bool] | None = None
    is_endless: bool = False

    @staticmethod
    def in_module(name: str) -> "Job":
        return vars(getattr(import_module(name), name.rpartition(".")[2]))["job"]

    @property
    def summary(self) -> str:
        return str(sys.modules[self.function.__module__].__doc__).partition("\n")[0]

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The job's own parameters, then the shared ones that it takes as `**options`."""
        return {
            name: Parameter.of(name, hint, is_required, is_shared)
            for name, hint, is_required, is_shared in self._hints()
            if get_origin(hint) is Annotated and name not in self.hides
        }

    def _hints(self) -> Iterator[tuple[str, Any, bool, bool]]:
        for name, each in inspect.signature(self.function).parameters.items():
            if each.kind != each.VAR_KEYWORD:
                yield name, each.annotation, each.default is each.empty, False
            else:
                (shared,) = get_args(each.annotation)
                for option, hint in get_type_hints(shared, include_extras=True).items():
                    yield option, hint, False, True

    @cached_property
    def keywords(self) -> set[str]:
        return {name for name, *_ in self._hints()}


def job(**traits: Any) -> Callable[[Callable[Arguments, Value]], Callable[Arguments, Value]]:
    """Declare a function as a `Job` with these traits. Each call first checks its keywords."""

    def declare(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
        @wraps(function)
        def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
            for name, value in options.items():
                if name not in declared.keywords:
                    raise TypeError(f"Unexpected option {name!r}.")
                if name in declared.parameters:
                    declared.parameters[name].check(value)
            return function(*arguments, **options)

        vars(checked)["job"] = declared = Job(checked, **traits)
        return checked

    return declare
