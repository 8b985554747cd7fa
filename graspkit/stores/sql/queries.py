"""The statements on the log and its snapshots."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from operator import itemgetter
from typing import NamedTuple

from graspkit.errors import InputError, StoreError
from graspkit.events import codec
from graspkit.events.types import Event
from graspkit.stores.failures import StoreVersionError
from graspkit.stores.sql.connection import Connection, Row
from graspkit.stores.sql.schema import LEARNER_TABLES, SCHEMA_VERSION

#: What decoding a damaged value raises.
UNREADABLE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
# For each learner and course: enough for the old and new workers of a deploy, and a roll-back.
_KEPT_SNAPSHOTS = 3

_COLUMNS = f"number, stamp, opens, {', '.join(codec.COLUMNS)}"
_NUMBER, _LEARNER = map(_COLUMNS.split(", ").index, ("number", "learner"))
_SELECT = f"SELECT events.{_COLUMNS.replace(', ', ', events.')} FROM"
_LOCK = "SELECT learner FROM {learners} WHERE learner IN (SELECT key FROM {asked}) FOR UPDATE"
OF_ASKED = "FROM {events} WHERE learner = asked.key"
# The number and the stamp are selected as one value, because PostgreSQL takes longer to plan a
# subquery than to run it.
END = f"(SELECT number || ' ' || stamp {OF_ASKED} ORDER BY number DESC LIMIT 1)"


class End(NamedTuple):
    """A place in a learner's log: an event's number, and the stamp of the write that stored it."""

    number: int = 0
    stamp: int = 0

    @classmethod
    def parse(cls, text: str | None) -> "End":
        """Read what `END` gives."""
        return cls(*map(int, (text or "").split()))


class Stored(NamedTuple):
    """An event with its position in the log.

    `opens` is the digest of its opportunity if the event is a first try, and otherwise None.
    """

    event: Event
    end: End
    opens: bytes | None


def digest(opportunity_key: str) -> bytes:
    """A hash of the key, which is short enough to index however long the key is."""
    return blake2b(opportunity_key.encode(), digest_size=16).digest()


def for_each(
    connection: Connection, sql: str, keys: Iterable[str], /, **values: object
) -> Sequence[Row]:
    """Run a statement in which `{asked}` is a table of these learners, in the column `key`."""
    return _for_pairs(connection, sql, dict.fromkeys(keys), **values)


def _for_pairs(
    connection: Connection, sql: str, pairs: Mapping[str, object], /, **values: object
) -> Sequence[Row]:
    """As `for_each`, with each key's `value` as JSON. No limit on parameters applies."""
    if len(pairs) > 1:
        values["pairs"] = json.dumps(dict(pairs), ensure_ascii=False)
        return connection.run(sql.replace("{asked}", "{pairs} AS asked"), **values)
    for key, value in pairs.items():  # for one learner, this is planned in half the time
        one = "(SELECT CAST(:key AS TEXT) AS key, CAST(:value AS TEXT) AS value) AS asked"
        values |= {"key": key, "value": json.dumps(value)}
        return connection.run(sql.replace("{asked}", one), **values)
    return ()


def unplanned(condition: str) -> str:
    """Hide a condition from the query planner, so that it finds rows by their learner.

    PostgreSQL's statistics do not include a new course or version. It would expect only one
    matching row, and choose a plan that compares every row with every learner in the query.
    """
    return f"coalesce({condition}, FALSE)"


def lock(connection: Connection, learners: Collection[str]) -> None:
    """Lock learners until the transaction ends.

    All writers lock in sorted order, so that they cannot deadlock.
    """
    # An update that never happens still locks the row, and leaves no dead one behind.
    conflict = "ON CONFLICT (learner) DO UPDATE SET learner = '' WHERE 1 = 0"
    rows = [(name, SCHEMA_VERSION) for name in sorted(learners)]
    connection.insert("{learners}", "learner, schema_version", rows, conflict)


def lock_idle(connection: Connection, learners: Collection[str]) -> Collection[str]:
    """Lock those of these learners who are not locked already, and return them."""
    if connection.is_sqlite:
        connection.queue("DELETE FROM {learners} WHERE 1 = 0")  # any write locks the file
        return learners
    return [name for (name,) in for_each(connection, f"{_LOCK} SKIP LOCKED", learners)]


def refuse_erased(connection: Connection, learners: Collection[str]) -> None:
    """Fail if the transaction still sees a learner whom another has erased since it began.

    Above READ COMMITTED, PostgreSQL refuses to lock such a row. `lock` just inserts a new one.
    """
    for_each(connection, _LOCK, learners)


def require_read_committed(connection: Connection, call: str) -> None:
    """Refuse a transaction that does not see what others have committed since it began."""
    ((level,),) = connection.run("SHOW transaction_isolation")
    if level in ("repeatable read", "serializable"):
        raise InputError(
            f"{call}() cannot join a {level.upper()} transaction, where it could miss what others "
            "have written. Call it outside, or at READ COMMITTED."
        )


def ends(connection: Connection, learners: Iterable[str]) -> dict[str, End]:
    rows = for_each(connection, f"SELECT key, {END} FROM {{asked}}", learners)
    return {learner: End.parse(text) for learner, text in rows}


def tails(connection: Connection, starts: Mapping[str, int]) -> Iterator[tuple[str, list[Stored]]]:
    """Each learner, with their events from a number on. They are decoded as they are taken."""
    sql = f"""{_SELECT} {{asked}} CROSS JOIN {{events}} AS events
        WHERE learner = asked.key AND number >= CAST(asked.value AS INTEGER)"""
    found: dict[str, list[Row]] = {learner: [] for learner in starts}
    for row in _for_pairs(connection, sql, starts):
        found[row[_LEARNER]].append(row)
    by_number = itemgetter(_NUMBER)
    return ((name, list(map(_stored, sorted(rows, key=by_number)))) for name, rows in found.items())


def log(connection: Connection, learner: str) -> list[Event]:
    return [stored.event for _, tail in tails(connection, {learner: 0}) for stored in tail]


def find(connection: Connection, ids: Mapping[str, list[str]]) -> list[Stored]:
    """The events there are with these ids, which are given by learner."""
    sql = f"""{_SELECT} {{asked}} CROSS JOIN {{items}} AS item CROSS JOIN {{events}} AS events
        WHERE learner = asked.key AND events.id = item.value"""
    return list(map(_stored, _for_pairs(connection, sql, ids)))


def is_opened(connection: Connection, learner: str, opens: bytes) -> bool:
    sql = "SELECT 1 FROM {events} WHERE learner = :learner AND opens = :opens"
    return bool(connection.run(sql, learner=learner, opens=opens))


def keys(connection: Connection, learner: str) -> set[str | bytes]:
    """The ids of a learner's events, and the digests of the opportunities that they open."""
    sql = "SELECT id, opens FROM {events} WHERE learner = :learner"
    rows = connection.run(sql, learner=learner)
    return {event_id for event_id, _ in rows} | {bytes(opens) for _, opens in rows if opens}


def page(connection: Connection, learner: str, number: int) -> list[Stored]:
    """Some of the events that follow one, in order of learner and number."""
    sql = f"""{_SELECT} {{events}} AS events WHERE (learner, number) > (:learner, :number)
        ORDER BY learner, number LIMIT 10000"""
    return list(map(_stored, connection.run(sql, learner=learner, number=number)))


def count(connection: Connection) -> int:
    ((total,),) = connection.run("SELECT count(*) FROM {events}")
    return int(total)


def enrolled(connection: Connection, courses: Collection[str]) -> list[str]:
    sql = """SELECT DISTINCT learner FROM {enrolments}
        WHERE course IN (SELECT key FROM {asked}) ORDER BY learner"""
    return [learner for (learner,) in for_each(connection, sql, courses)]


def learners(connection: Connection, courses: Collection[str], problem: str | None) -> list[str]:
    """The learners with an event in one of these courses. This does not use `enrolments`."""
    asked = "" if problem is None else "AND problem = :problem"
    sql = f"""SELECT learner FROM {{learners}} AS known WHERE EXISTS (
        SELECT 1 FROM {{events}} WHERE learner = known.learner {asked}
        AND course IN (SELECT key FROM {{asked}})) ORDER BY learner"""
    return [learner for (learner,) in for_each(connection, sql, courses, problem=problem)]


def add(connection: Connection, events: Iterable[Stored]) -> None:
    rows = [(*end, opens, *codec.to_row(event)) for event, end, opens in events]
    connection.insert("{events}", _COLUMNS, rows)


def snapshots(
    connection: Connection, learners: Iterable[str], scope: str, version: str, *, is_own: bool
) -> Sequence[Row]:
    """Rows of learner, number, stamp and timeline: this version's or the others', latest first."""
    wanted = f"course = :scope AND fingerprint {'=' if is_own else '<>'} :version"
    sql = f"""SELECT learner, number, stamp, timeline FROM {{asked}} CROSS JOIN {{snapshots}}
        WHERE learner = asked.key AND {unplanned(wanted)} ORDER BY number DESC"""
    return for_each(connection, sql, learners, scope=scope, version=version)


def save_snapshots(connection: Connection, rows: Sequence[Row]) -> None:
    columns = "course, number, stamp, timeline"
    connection.upsert("{snapshots}", "learner, fingerprint", columns, rows)


def prune_snapshots(connection: Connection, learners: Iterable[str], course: str) -> None:
    """Delete the snapshots that old versions of a course have left.

    The latest few are kept. If a learner has been away, all their snapshots end at the same event.
    Then the snapshots of their current versions are preferred.
    """
    is_current = """EXISTS (SELECT 1 FROM {builds} WHERE learner = old.learner
        AND kept.fingerprint IN (version, spare_version))"""
    sql = f"""DELETE FROM {{snapshots}} AS old WHERE learner IN (SELECT key FROM {{asked}})
        AND {unplanned("course = :course")} AND fingerprint NOT IN (
            SELECT fingerprint FROM (
                SELECT fingerprint, number, {is_current} AS is_current FROM {{snapshots}} AS kept
                WHERE learner = old.learner AND course = :course
            ) AS ranked ORDER BY number DESC, is_current DESC LIMIT {_KEPT_SNAPSHOTS})"""
    for_each(connection, sql, learners, course=course)


def erase(connection: Connection, learner: str) -> int:
    """Delete a locked learner from every table, and return the number of events."""
    count = ends(connection, [learner])[learner].number
    # Make SQLite overwrite the deleted rows with zeros, and restore its setting afterwards.
    setting = connection.is_sqlite and connection.run("PRAGMA secure_delete")[0][0]
    if connection.is_sqlite:
        connection.queue("PRAGMA secure_delete = ON")
    try:
        for table in LEARNER_TABLES:
            connection.run(f"DELETE FROM {{{table}}} WHERE learner = :learner", learner=learner)
    finally:
        if connection.is_sqlite:
            connection.run(f"PRAGMA secure_delete = {('OFF', 'ON', 'FAST')[setting]}")
    return count


def _stored(row: Row) -> Stored:
    (number, stamp, opens), values = row[:3], row[3:]
    try:
        return Stored(codec.from_row(values), End(number, stamp), opens)
    except codec.NewerFormatError as error:
        raise StoreVersionError(str(error)) from None
    except UNREADABLE as error:
        named = dict(zip(codec.COLUMNS, values, strict=True))
        raise StoreError(
            f"The stored event {named['id']!r} of {named['learner']!r} is damaged "
            f"({error!r:.80}). Restore its row from a backup."
        ) from error
