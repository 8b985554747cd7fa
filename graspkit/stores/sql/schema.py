"""The tables, as the migrations that make them.

A new database runs every migration and an old one runs those it lacks, so both end up alike. All
of them run in one transaction, under a lock. SQLite and PostgreSQL both roll back changes to
tables, so a worker that is killed midway leaves the database as it was. Never edit a released one.
"""

import re
import secrets
from zlib import crc32

from graspkit.errors import InputError, StoreError
from graspkit.stores.failures import StoreVersionError
from graspkit.stores.sql.connection import Connection, Dialect

#: Those with rows of a learner's, which `erase` must empty.
LEARNER_TABLES = ("events", "snapshots", "enrolments", "concept_states", "transitions", "learners")
_TABLES = ("schema_version", "signing_key", *LEARNER_TABLES)

# What the two databases spell differently: SQLite's words, then PostgreSQL's.
_WORDS = {
    "id": ("TEXT", 'TEXT COLLATE "C"'),  # compares byte by byte, whatever the server's locale
    "bytes": ("BLOB", "BYTEA"),
    "clustered": ("WITHOUT ROWID", ""),
    "time": ("TEXT", "TIMESTAMPTZ"),
    "review_due_at": ("review_due_at", "date_part('epoch', review_due_at)"),
    "object_of": ("json_group_object", "json_object_agg"),
    # The key and value of each member of a JSON object, and each value of a JSON array.
    "pairs": ("json_each(:pairs)", "json_each_text(CAST(:pairs AS json))"),
    "courses": ("json_each(:courses)", "json_each_text(CAST(:courses AS json))"),
    "items": ("json_each(asked.value)", "json_array_elements_text(CAST(asked.value AS json))"),
}


def _create_log(connection: Connection) -> None:
    # No IF NOT EXISTS: a table of the same name that is someone else's must be an error.
    for statement in (
        "CREATE TABLE {schema_version} (version INTEGER NOT NULL PRIMARY KEY)",
        "INSERT INTO {schema_version} VALUES (1)",
        "CREATE TABLE {learners} (learner {id} NOT NULL PRIMARY KEY) {clustered}",
        """CREATE TABLE {events} (
            learner {id} NOT NULL,
            number INTEGER NOT NULL,  -- in order of arrival, from 1
            stamp BIGINT NOT NULL,  -- random, one for each write
            opens {bytes},  -- on a first try, the digest of its opportunity
            version SMALLINT NOT NULL,
            type TEXT NOT NULL,
            id {id} NOT NULL,
            course TEXT NOT NULL,
            at_us BIGINT NOT NULL,  -- microseconds since 1970
            arrived_at_us BIGINT NOT NULL,
            at_given BOOLEAN NOT NULL,
            concepts TEXT NOT NULL,  -- JSON
            problem TEXT,
            step INTEGER,
            task TEXT,
            kind TEXT,
            opportunity TEXT,  -- null where the task is the key
            correct BOOLEAN,
            assistance TEXT,
            detail TEXT,  -- JSON
            PRIMARY KEY (learner, number)
        ) {clustered}""",
        "CREATE UNIQUE INDEX {prefix}events_by_id ON {events} (learner, id)",
        """CREATE UNIQUE INDEX {prefix}events_by_opportunity ON {events} (learner, opens)
            WHERE opens IS NOT NULL""",
        """CREATE TABLE {snapshots} (
            learner {id} NOT NULL,
            fingerprint {id} NOT NULL,
            course TEXT NOT NULL,
            number INTEGER NOT NULL,  -- of the last event it holds
            stamp BIGINT NOT NULL,  -- of that event
            timeline TEXT NOT NULL,
            PRIMARY KEY (learner, fingerprint)
        )""",
    ):
        connection.queue(statement)


def _add_states_and_feed(connection: Connection) -> None:
    # A worker of version 1 would add events and leave the new tables behind, unnoticed. So the
    # statement with which it locks a learner is made to fail. Coming first, this also waits for the
    # writes that are under way.
    if connection.is_sqlite:
        connection.queue("ALTER TABLE {learners} ADD COLUMN schema_version INTEGER")
        connection.queue("""CREATE TRIGGER {prefix}refuse_old_workers BEFORE INSERT ON {learners}
            WHEN NEW.schema_version IS NULL BEGIN SELECT RAISE(ABORT, 'Upgrade graspkit'); END""")
        order, index = "position INTEGER PRIMARY KEY AUTOINCREMENT", "position"
        concepts = "json_each(concepts)"
        other_course = "substr(item.value, 2, instr(substr(item.value, 2), :colon) - 1)"
    else:
        connection.queue(
            "ALTER TABLE {learners} ADD COLUMN schema_version INTEGER DEFAULT 1 NOT NULL"
        )
        connection.queue("ALTER TABLE {learners} ALTER COLUMN schema_version DROP DEFAULT")
        order, index = "id BIGSERIAL PRIMARY KEY, position BIGINT", "position, id"
        concepts = "json_array_elements_text(CAST(concepts AS json))"
        other_course = "split_part(item.value, :colon, 2)"
    for statement in (
        """CREATE TABLE {enrolments} (
            learner {id} NOT NULL,
            course TEXT NOT NULL,
            fingerprints TEXT NOT NULL,
            PRIMARY KEY (learner, course)
        ) {clustered}""",
        # An event bears on its course, and on the others whose concepts it names.
        f"""INSERT INTO {{enrolments}} SELECT learner, course, '' FROM (
            SELECT DISTINCT learner, course FROM {{events}}
            UNION SELECT learner, {other_course} FROM {{events}} CROSS JOIN {concepts} AS item
            WHERE concepts LIKE :has_colon AND substr(item.value, 1, 1) = :colon) AS enrolled""",
        """CREATE TABLE {concept_states} (
            learner {id} NOT NULL,
            fingerprint {id} NOT NULL,
            concept {id} NOT NULL,
            course TEXT NOT NULL,
            mastery_state TEXT NOT NULL,
            p_learned DOUBLE PRECISION NOT NULL,
            consecutive_correct INTEGER NOT NULL,
            total_attempts INTEGER NOT NULL,
            last_attempt_at {time},
            review_due_at {time},
            basis TEXT,
            wheel_spinning BOOLEAN NOT NULL,
            PRIMARY KEY (learner, fingerprint, concept)
        ) {clustered}""",
        """CREATE INDEX {prefix}states_due ON {concept_states} (fingerprint, review_due_at, learner)
            WHERE review_due_at IS NOT NULL""",
        """CREATE INDEX {prefix}states_stuck ON {concept_states} (fingerprint, learner)
            WHERE wheel_spinning""",
        f"""CREATE TABLE {{transitions}} (
            {order},
            course TEXT NOT NULL,
            learner {{id}} NOT NULL,
            concept TEXT NOT NULL,
            from_state TEXT NOT NULL,
            to_state TEXT NOT NULL,
            at TEXT NOT NULL,  -- ISO 8601
            basis TEXT
        )""",
        f"CREATE INDEX {{prefix}}transitions_in_order ON {{transitions}} (course, {index})",
        "CREATE INDEX {prefix}transitions_by_learner ON {transitions} (learner)",
        "CREATE TABLE {signing_key} (secret TEXT NOT NULL PRIMARY KEY)",
        "INSERT INTO {signing_key} VALUES (:secret)",
    ):
        connection.queue(statement, colon=":", has_colon="%:%", secret=secrets.token_hex(32))


_MIGRATIONS = (_create_log, _add_states_and_feed)
SCHEMA_VERSION = len(_MIGRATIONS)


class Schema:
    """One store's tables: their names and their version."""

    def __init__(self, prefix: str, schema: str | None, *, is_sqlite: bool) -> None:
        # PostgreSQL cuts a name at 63 bytes, and the longest here adds 23 to the prefix.
        if not (isinstance(prefix, str) and re.fullmatch(r"([a-z_][a-z0-9_]{0,39})?", prefix)):
            raise InputError(
                "prefix must be up to 40 lower-case letters, digits and underscores, and not "
                f"start with a digit: got {prefix!r}."
            )
        if schema is not None and is_sqlite:
            raise InputError("SQLite has no schemas. Use prefix= to keep tables apart.")
        if schema is not None and not re.fullmatch(r"[\w-]{1,63}", str(schema), re.ASCII):
            raise InputError(
                f"schema must be up to 63 letters, digits, underscores and hyphens: got {schema!r}."
            )
        self.name, self._version_table = schema, f"{prefix}schema_version"
        self.tables = frozenset(prefix + table for table in _TABLES)
        self.key: str | None = None  # for task ids; known once the tables are known to be current
        words = {word: spellings[not is_sqlite] for word, spellings in _WORDS.items()}
        words |= {table: (f'"{schema}".' if schema else "") + prefix + table for table in _TABLES}
        self.dialect = Dialect({**words, "prefix": prefix}, is_sqlite=is_sqlite)

    def version(self, connection: Connection) -> int:
        """0 if there are no tables. Refuses those of a newer graspkit."""
        if connection.is_sqlite:
            listed = "SELECT 1 FROM sqlite_master WHERE name = :table"
        else:
            schemas = ":schema" if self.name else "ANY(current_schemas(false))"
            listed = f"SELECT 1 FROM pg_tables WHERE tablename = :table AND schemaname = {schemas}"
        if not connection.run(listed, table=self._version_table, schema=self.name):
            return 0
        ((found,),) = connection.run("SELECT max(version) FROM {schema_version}")
        if found is None:
            raise StoreError(
                f"The table {self._version_table} is empty, so the layout of graspkit's tables "
                "is unknown. Restore its row from a backup."
            )
        if found > SCHEMA_VERSION:
            raise StoreVersionError(
                f"The table {self._version_table} says schema version {found}, and this "
                f"graspkit knows version {SCHEMA_VERSION}. Upgrade graspkit."
            )
        return int(found)

    def read_key(self, connection: Connection) -> str:
        if not (rows := connection.run("SELECT secret FROM {signing_key} ORDER BY secret")):
            raise StoreError(
                "graspkit's table of the signing key is empty. Insert a row of long random text."
            )
        return str(rows[0][0])

    def upgrade(self, connection: Connection) -> int:
        """Run the migrations that are left, inside a write transaction. Returns the old version."""
        if not connection.is_sqlite:
            # Stores with other prefixes wait too, as they may need the same schema created.
            connection.queue(f"SELECT pg_advisory_xact_lock({crc32(b'graspkit')})")
            named = "SELECT 1 FROM pg_namespace WHERE nspname = :schema"
            if self.name and not connection.run(named, schema=self.name):
                connection.queue(f'CREATE SCHEMA "{self.name}"')
        found = self.version(connection)
        for version, migration in enumerate(_MIGRATIONS[found:], start=found + 1):
            migration(connection)
            connection.run("UPDATE {schema_version} SET version = :version", version=version)
        return found
