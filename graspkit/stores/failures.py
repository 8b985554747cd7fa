"""The ways a database fails, as errors that a caller can tell apart."""

from graspkit.errors import StoreError


class StoreLockedError(StoreError):
    """Another transaction held a lock for too long, or caused a deadlock. Try again."""


class StoreUnreachableError(StoreError):
    """The database cannot be opened, or the connection broke. Worth trying again.

    A write whose connection broke during its commit is stored wholly or not at all. Send it again
    with the same event id.
    """


class StoreFullError(StoreError):
    """The database has no room left."""


class StoreReadOnlyError(StoreError):
    """The database, or the role that connects to it, allows no writes."""


class StoreVersionError(StoreError):
    """The database was written by a newer graspkit."""
