"""The errors graspkit raises. Each message says what is wrong, where, and how to fix it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager


class GraspkitError(Exception):
    """Base of every error graspkit raises."""


class InputError(GraspkitError, ValueError):
    """An argument is missing, of the wrong type or out of range. Nothing was stored."""


class NotFoundError(InputError, LookupError):
    """An id names no concept, problem, section or event."""


class UnreadableError(InputError):
    """A typed answer is neither right nor wrong. Show the learner `reason`, and ask again."""

    def __init__(self, reason: str, place: str = "") -> None:
        super().__init__(f"{place}: {reason}" if place else reason)
        self.reason = reason


class ConflictError(GraspkitError):
    """An event id was sent again with different content, or the task was already answered."""


class DataError(GraspkitError, ValueError):
    """A log, table, model or export cannot be read, or is ambiguous."""


class PluginError(GraspkitError):
    """A plugin is missing, misconfigured or broke its contract."""


class StoreError(GraspkitError):
    """The store could not do what was asked. Nothing was half-written."""


class MissingExtraError(GraspkitError, ImportError):
    """A feature needs an extra that is not installed."""


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, so that a failure names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs the package {error.name!r}. "
            f"Install graspkit with its {extra!r} extra: graspkit[{extra}]."
        ) from error


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the nearest known name, or nothing if none is near."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def shortened(name: str, most: int = 60) -> str:
    """Cut a long name for a message or a table. Some files name a skill with a whole paragraph."""
    return name if len(name) <= most else f"{name[: most - 3]}..."


def call_all(calls: Iterable[Callable[[], object]]) -> None:
    """Make every call, even if some fail, and then raise the first failure."""
    failures = []
    for call in calls:
        try:
            call()
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0]
