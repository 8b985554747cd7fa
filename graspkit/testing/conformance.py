"""The errors that all plugin checks use to report a failure."""

from collections.abc import Iterator
from contextlib import contextmanager

from graspkit.errors import MissingExtraError, PluginError


class ConformanceError(PluginError, AssertionError):
    """A plugin broke its contract. Test runners show it as a failed assertion."""


class BreachError(Exception):
    """Raised inside `checking` when a plugin breaks one rule of its contract."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BreachError(otherwise)


@contextmanager
def checking(label: str) -> Iterator[None]:
    """Turn whatever goes wrong in the block into an error that names the plugin."""
    try:
        yield
    except MissingExtraError:
        raise
    except BreachError as breach:
        raise ConformanceError(f"{label} {breach}") from None
    except PluginError as error:
        raise ConformanceError(str(error)) from error
    except Exception as error:
        raise ConformanceError(f"{label} failed: {error!r}.") from error
