"""The migrations that create and upgrade the tables.

A new database runs every migration, and an old one runs those it lacks, so both end up the same.
All of them run in one transaction, under a lock. SQLite and PostgreSQL both roll back changes to
tables, so a worker that is killed midway leaves the database as it was. Never edit a migration that
has been released.
"""

import re
import secrets
from zlib import crc32

from graspkit.errors import InputError, StoreError
from graspkit.stores.failures import StoreVersionError
from graspkit.stores.sql.connection import Connection, Dialect

#: The tables that have rows for a learner. `erase` must delete from all of them.
LEARNER_TABLES = (
    "events", "snapshots", "enrolments", "builds", "concept_rows", "transitions", "learners"
)  # fmt: skip
_TABLES = ("schema_version", "signing_key", "versions", "deploys", *LEARNER_TABLES)
_VIEW = "concept_states"

# What the two databases spell differently: SQLite's words, then PostgreSQL's.
_WORDS = {
    "id": ("TEXT", 'TEXT COLLATE "C"'),  # compares byte by byte, whatever the server's locale
    "bytes": ("BLOB", "BYTEA"),
    "clustered": ("WITHOUT ROWID", ""),
    "time": ("TEXT", "TIMESTAMPTZ"),
    "serial": ("INTEGER PRIMARY KEY AUTOINCREMENT", "BIGSERIAL PRIMARY KEY"),
    **{
        time: (time, f"date_part('epoch', {time})") for time in ("last_attempt_at", "review_due_at")
    },
    "array_of": ("json_group_array", "json_agg"),
    # Tables of the key and value of each member of a JSON object, which has the table's name.
    **{
        name: (f"json_each(:{name})", f"json_each_text(CAST(:{name} AS json))")
        for name in ("pairs", "courses", "names", "same", "grown")
    },
    # Each value of a JSON array.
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
    # A worker of schema version 1 would add events without updating the new tables. So we make the
    # statement fail with which it locks a learner. This step comes first, because it also waits for
    # the writes that are under way.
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


def _add_versions(connection: Connection) -> None:
    # As in the last migration, older workers are first made to fail when they lock a learner.
    refuse_old_workers: tuple[str, ...] = (
        """ALTER TABLE {learners} ADD CONSTRAINT upgrade_graspkit
            CHECK (schema_version >= 3) NOT VALID""",
    )
    if connection.is_sqlite:
        refuse_old_workers = (
            "DROP TRIGGER {prefix}refuse_old_workers",
            """CREATE TRIGGER {prefix}refuse_old_workers BEFORE INSERT ON {learners}
                WHEN coalesce(NEW.schema_version, 1) < 3
                BEGIN SELECT RAISE(ABORT, 'Upgrade graspkit'); END""",
        )
    facts = """course, mastery_state, p_learned, consecutive_correct, total_attempts,
        last_attempt_at, review_due_at, basis, wheel_spinning"""
    last_live = """coalesce((SELECT max(id) FROM {deploys}
        WHERE scope = build.scope AND version = build.#), 0)"""
    shows_spare = f"{last_live.replace('#', 'spare_version')} > {last_live.replace('#', 'version')}"
    for statement in (
        *refuse_old_workers,
        """CREATE TABLE {versions} (
            id {serial},
            scope {id} NOT NULL,  -- the id of the course, or of the academy
            version {id} NOT NULL,
            manifest TEXT NOT NULL
        )""",
        "CREATE TABLE {deploys} (id {serial}, scope {id} NOT NULL, version {id} NOT NULL)",
        "CREATE INDEX {prefix}versions_by_name ON {versions} (scope, version)",
        "CREATE INDEX {prefix}deploys_in_order ON {deploys} (scope, id)",
        "CREATE INDEX {prefix}deploys_by_version ON {deploys} (scope, version, id)",
        """CREATE TABLE {builds} (
            learner {id} NOT NULL,
            scope {id} NOT NULL,
            version {id},
            layer SMALLINT NOT NULL DEFAULT 0,
            spare_version {id},
            spare_layer SMALLINT NOT NULL DEFAULT 0,
            courses TEXT NOT NULL DEFAULT '[]',
            unknown TEXT,
            exams TEXT NOT NULL DEFAULT '{{}}',
            exam_ends_at DOUBLE PRECISION,  -- seconds since 1970
            PRIMARY KEY (learner, scope)
        ) {clustered}""",
        """CREATE INDEX {prefix}builds_in_exams ON {builds} (scope, exam_ends_at)
            WHERE exam_ends_at IS NOT NULL""",
        """CREATE TABLE {concept_rows} (
            learner {id} NOT NULL,
            scope {id} NOT NULL,
            concept {id} NOT NULL,
            layer SMALLINT NOT NULL,
            course TEXT,
            mastery_state TEXT,
            p_learned DOUBLE PRECISION,
            consecutive_correct INTEGER,
            total_attempts INTEGER,
            last_attempt_at {time},
            review_due_at {time},
            basis TEXT,
            wheel_spinning BOOLEAN,
            earned BOOLEAN,
            stuck_reason TEXT,
            PRIMARY KEY (learner, scope, concept, layer)
        ) {clustered}""",
        # The rows that were stored last count as announced. The old rows of an academy, whose
        # concept ids contain a colon, do not name the academy. So its id is taken from the feed.
        f"""INSERT INTO {{concept_rows}} SELECT * FROM (
            SELECT learner, CASE WHEN concept NOT LIKE :has_colon THEN course ELSE (
                SELECT max(course) FROM {{transitions}}
                WHERE learner = old.learner AND concept = old.concept) END AS scope,
            concept, 0 AS layer, {facts}, basis IS NOT NULL AS earned,
            CASE WHEN wheel_spinning THEN 'wheel_spinning' END AS stuck_reason
            FROM {{concept_states}} AS old JOIN {{enrolments}} USING (learner, course)
            WHERE fingerprint = substr(fingerprints, 1, 32)) AS moved WHERE scope IS NOT NULL""",
        "INSERT INTO {builds} (learner, scope) SELECT DISTINCT learner, scope FROM {concept_rows}",
        "DROP TABLE {concept_states}",
        """CREATE INDEX {prefix}rows_due ON {concept_rows} (scope, review_due_at, learner)
            WHERE review_due_at IS NOT NULL""",
        """CREATE INDEX {prefix}rows_stuck ON {concept_rows} (scope, learner)
            WHERE stuck_reason IS NOT NULL""",
        # Both kinds of fingerprint are now empty, so the SQL that 0.2.0 gave picks every live row.
        "UPDATE {enrolments} SET fingerprints = ''",
        f"""CREATE VIEW {{concept_states}} AS
            SELECT own.learner, CAST('' AS TEXT) AS fingerprint, concept, {facts}, earned, own.scope
            FROM (SELECT learner, scope, CASE WHEN spare_version IS NULL THEN layer
                WHEN {shows_spare} THEN spare_layer ELSE layer END AS layer
                FROM {{builds}} AS build) AS live
            JOIN {{concept_rows}} AS own ON own.learner = live.learner AND own.scope = live.scope
            WHERE mastery_state IS NOT NULL AND own.layer <= live.layer AND NOT EXISTS (
                SELECT 1 FROM {{concept_rows}} WHERE learner = own.learner AND scope = own.scope
                AND concept = own.concept AND layer > own.layer AND layer <= live.layer)""",
        """CREATE INDEX {prefix}events_of_old_formats ON {events} (problem, learner)
            WHERE version < 3 AND problem IS NOT NULL""",
        "ALTER TABLE {transitions} ADD COLUMN earned BOOLEAN",
        "ALTER TABLE {transitions} ADD COLUMN exam TEXT",  # JSON, in a row with no concept
        "DELETE FROM {snapshots}",  # their layout has changed
    ):
        connection.queue(statement, has_colon="%:%")


_MIGRATIONS = (_create_log, _add_states_and_feed, _add_versions)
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
        self.view = prefix + _VIEW
        self.key: str | None = None  # for task ids; known once the tables are known to be current
        # Schema version 1 has no stored key. This one is used until the upgrade, which stores it.
        self.spare_key = secrets.token_hex(32)
        words = {word: spellings[not is_sqlite] for word, spellings in _WORDS.items()}
        start = (f'"{schema}".' if schema else "") + prefix
        words |= {table: start + table for table in (*_TABLES, _VIEW)}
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
        if found < 2:
            connection.run("UPDATE {signing_key} SET secret = :key", key=self.spare_key)
        return found
