"""The tables, their version, and their creation on first use."""

import re
from zlib import crc32

import sqlalchemy as sa
from sqlalchemy.schema import CreateSchema

from graspkit.errors import InputError, StoreError
from graspkit.stores.failures import StoreVersionError

SCHEMA_VERSION = 1

# Ids compare byte by byte, which is quick and does not depend on the server's locale.
_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
# PostgreSQL cuts a name at 63 bytes, and the longest here adds 22 to the prefix.
_PREFIX = re.compile(r"([a-z_][a-z0-9_]{0,39})?")
_SCHEMA = re.compile(r"[\w-]{1,63}", re.ASCII)


class Tables:
    def __init__(self, prefix: str, schema: str | None) -> None:
        if not (isinstance(prefix, str) and _PREFIX.fullmatch(prefix)):
            raise InputError(
                "prefix must be up to 40 lower-case letters, digits and underscores, and not "
                f"start with a digit: got {prefix!r}."
            )
        if schema is not None and not (isinstance(schema, str) and _SCHEMA.fullmatch(schema)):
            raise InputError(
                f"schema must be up to 63 letters, digits, underscores and hyphens: got {schema!r}."
            )
        self.schema = schema
        self.metadata = sa.MetaData(schema)
        self.version = sa.Table(
            f"{prefix}schema_version",
            self.metadata,
            sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        )
        # A learner's row is what a writer locks.
        self.learners = sa.Table(
            f"{prefix}learners",
            self.metadata,
            sa.Column("learner", _ID, primary_key=True),
            sqlite_with_rowid=False,
        )
        # `rows` depends on the order of these columns.
        self.events = sa.Table(
            f"{prefix}events",
            self.metadata,
            sa.Column("learner", _ID, primary_key=True),
            sa.Column("number", sa.Integer, primary_key=True),  # in order of arrival, from 1
            sa.Column("stamp", sa.BigInteger, nullable=False),  # random, one for each write
            sa.Column("opens", sa.LargeBinary),  # on a first try, its opportunity's digest
            sa.Column("version", sa.SmallInteger, nullable=False),
            sa.Column("type", sa.Text, nullable=False),
            sa.Column("id", _ID, nullable=False),
            sa.Column("course", sa.Text, nullable=False),
            sa.Column("at_us", sa.BigInteger, nullable=False),  # microseconds since 1970
            sa.Column("arrived_at_us", sa.BigInteger, nullable=False),
            sa.Column("at_given", sa.Boolean, nullable=False),
            sa.Column("concepts", sa.Text, nullable=False),  # JSON
            sa.Column("problem", sa.Text),
            sa.Column("step", sa.Integer),
            sa.Column("task", sa.Text),
            sa.Column("kind", sa.Text),
            sa.Column("opportunity", sa.Text),  # null where the task is the key
            sa.Column("correct", sa.Boolean),
            sa.Column("assistance", sa.Text),
            sa.Column("detail", sa.Text),  # JSON
            sa.Index(f"{prefix}events_by_id", "learner", "id", unique=True),
            sa.Index(
                f"{prefix}events_by_opportunity",
                "learner",
                "opens",
                unique=True,
                sqlite_where=sa.text("opens IS NOT NULL"),
                postgresql_where=sa.text("opens IS NOT NULL"),
            ),
            sqlite_with_rowid=False,
        )
        # A cache: any of its rows may be deleted at any time.
        self.snapshots = sa.Table(
            f"{prefix}snapshots",
            self.metadata,
            sa.Column("learner", _ID, primary_key=True),
            sa.Column("fingerprint", _ID, primary_key=True),
            sa.Column("course", sa.Text, nullable=False),
            sa.Column("number", sa.Integer, nullable=False),  # of the last event it holds
            sa.Column("stamp", sa.BigInteger, nullable=False),  # of that event
            sa.Column("timeline", sa.Text, nullable=False),
        )

    def exist(self, connection: sa.Connection) -> bool:
        """Whether the tables are there. Refuses those of a newer graspkit."""
        if not sa.inspect(connection).has_table(self.version.name, self.schema):
            return False
        found = connection.scalar(sa.select(sa.func.max(self.version.c.version)))
        if found is None:
            raise StoreError(
                f"The table {self.version.fullname} is empty, so the layout of graspkit's tables "
                "is unknown. Restore its row, or drop all four tables to start afresh."
            )
        if found > SCHEMA_VERSION:
            raise StoreVersionError(
                f"The table {self.version.fullname} says schema version {found}, and this "
                f"graspkit knows version {SCHEMA_VERSION}. Upgrade graspkit."
            )
        return True

    def create(self, connection: sa.Connection) -> None:
        """Create the tables unless another worker just did. Call inside a write transaction."""
        if connection.dialect.name == "postgresql":
            # Stores with other prefixes wait too, as they may need the same schema created.
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(crc32(b"graspkit"))))
            if self.schema and not sa.inspect(connection).has_schema(self.schema):
                connection.execute(CreateSchema(self.schema))
        if not self.exist(connection):
            # No check first: a table of the same name that is someone else's must be an error.
            self.metadata.create_all(connection, checkfirst=False)
            connection.execute(self.version.insert().values(version=SCHEMA_VERSION))
