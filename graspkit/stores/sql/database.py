"""Connections and transactions: all that differs between SQLite and PostgreSQL in running them."""

import math
import os
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, TypeVar

import sqlalchemy as sa

from graspkit.stores.failures import StoreLockedError
from graspkit.stores.sql.engines import POOL_SIZE, no_prepared_statements
from graspkit.stores.sql.tables import Tables
from graspkit.stores.sql.translation import kind_of, translated
from graspkit.stores.sql.turnstile import Turnstile

T = TypeVar("T")
Work = Callable[[sa.Connection], T]


class Database:
    def __init__(self, engine: sa.Engine, tables: Tables, timeout: float, *, owned: bool) -> None:
        self.engine = engine
        self.tables = tables
        self.is_sqlite = engine.dialect.name == "sqlite"
        self.ready = False  # the tables are known to be there
        self.timeout = timeout
        self.owned = owned
        self._one_connection = isinstance(engine.pool, sa.StaticPool)
        # COPY goes straight to the driver, whose errors SQLAlchemy then does not wrap.
        self.errors = (sa.exc.SQLAlchemyError, engine.dialect.loaded_dbapi.Error)
        self._set_up_turnstiles()
        _OPEN.add(self)
        if owned:
            weakref.finalize(self, engine.dispose)

    def read(self, work: Work[T]) -> T:
        """Run queries that need no transaction. They may be run again after a failure."""
        if not self.ready:
            self._prepare()
        if self.owned and not self.is_sqlite:  # only a transaction can carry a lock timeout
            with self._transaction(lambda _: None) as connection:
                return work(connection)
        return self._run(work, self._readers)

    def transaction(self, lock: Work[object]) -> AbstractContextManager[sa.Connection]:
        """A write transaction that starts with `lock`, which may be run again after a failure."""
        if not self.ready:
            self._prepare()
        return self._transaction(lock)

    def maintain(self, work: Work[T]) -> T:
        """Run, in a writer's turn, statements that cannot be in a transaction."""
        return self._run(work, self._writers)

    def close(self) -> None:
        if self.owned:
            self.engine.dispose()
            self.ready = False

    def before_fork(self) -> None:
        # A child that inherits a SQLite connection believes it holds locks that it does not, even
        # on connections it opens later, and can lose commits.
        if self.owned and self.is_sqlite and not self._one_connection:
            self.engine.dispose()

    def after_fork(self) -> None:
        self._set_up_turnstiles()
        if self.owned and not self.is_sqlite:
            self.engine.dispose(close=False)  # the sockets are the parent's

    def _set_up_turnstiles(self) -> None:
        self._readers: AbstractContextManager[None] = nullcontext()
        self._writers: AbstractContextManager[None] = nullcontext()
        if self._one_connection:
            self._readers = self._writers = Turnstile(1, self.timeout)
        elif self.is_sqlite:
            self._writers = Turnstile(1, self.timeout)
        elif self.owned:
            self._readers = self._writers = Turnstile(POOL_SIZE, self.timeout)

    def _prepare(self) -> None:
        if not self._run(self.tables.exist, self._readers):
            with self._transaction(self.tables.create):
                pass
        self.ready = True

    def _run(self, work: Work[T], turnstile: AbstractContextManager[None]) -> T:
        try:
            with turnstile:
                connection, result = self._start(work)
                connection.close()
                return result
        except self.errors as error:
            raise translated(error, self.engine.url) from error

    @contextmanager
    def _transaction(self, lock: Work[object]) -> Iterator[sa.Connection]:
        def begin(connection: sa.Connection) -> bool:
            by_hand = self._begin(connection)
            lock(connection)
            return by_hand

        try:
            with self._writers:
                connection, by_hand = self._start(begin)
                try:
                    with no_prepared_statements(connection):
                        yield connection
                        if by_hand:
                            connection.exec_driver_sql("COMMIT")
                    connection.commit()
                except BaseException:
                    self._abandon(connection)
                    raise
                connection.close()
        except self.errors as error:
            raise translated(error, self.engine.url) from error

    def _begin(self, connection: sa.Connection) -> bool:
        """Start a real transaction, whatever the engine's mode. True if SQL must end it."""
        connection.begin()
        driver: Any = connection.connection.driver_connection
        if self.is_sqlite:
            if not driver.in_transaction:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            return getattr(driver, "autocommit", None) is True
        # At a stricter level, a writer would not see what the one it waited for has written.
        level = "TRANSACTION ISOLATION LEVEL READ COMMITTED"
        start = f"BEGIN {level}" if driver.autocommit else f"SET {level}"
        # Settings last for one transaction: behind a pooler, the session is not ours.
        start += f"; SET LOCAL lock_timeout = {math.ceil(self.timeout * 1000)}"
        if self.owned:
            start += (
                "; SELECT set_config('synchronous_commit', 'on', true) "
                "WHERE current_setting('synchronous_commit') = 'off'"
            )
        connection.exec_driver_sql(start)
        return bool(driver.autocommit)

    def _start(self, work: Work[T]) -> tuple[sa.Connection, T]:
        """A connection on which `work` succeeded, past a busy SQLite file or a dead connection."""
        deadline = time.monotonic() + self.timeout
        reconnected = False
        while True:
            connection = None
            try:
                connection = self.engine.connect()
                with no_prepared_statements(connection):
                    return connection, work(connection)
            except BaseException as error:
                if connection is not None:
                    self._abandon(connection)
                if not isinstance(error, sa.exc.DBAPIError):
                    raise
                if error.connection_invalidated and not reconnected:
                    reconnected = True
                    continue
                busy = self.is_sqlite and kind_of(error) is StoreLockedError
                if not busy or time.monotonic() > deadline:
                    raise
            time.sleep(0.001)

    def _abandon(self, connection: sa.Connection) -> None:
        """Roll back and release, so that no lock goes back into the pool."""
        try:
            if not connection.invalidated:
                driver: Any = connection.connection.driver_connection
                if getattr(driver, "autocommit", None) is not True:
                    driver.rollback()
                elif not self.is_sqlite or driver.in_transaction:
                    with no_prepared_statements(connection):
                        driver.cursor().execute("ROLLBACK")
        except self.errors:
            connection.invalidate()
        with suppress(*self.errors):
            connection.close()


# Python cannot take a fork hook back, so one pair serves every store that is still alive.
_OPEN: weakref.WeakSet[Database] = weakref.WeakSet()


def _tell_all(method: Callable[[Database], None]) -> None:
    for database in list(_OPEN):
        method(database)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lambda: _tell_all(Database.before_fork),
        after_in_child=lambda: _tell_all(Database.after_fork),
    )
