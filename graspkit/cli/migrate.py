"""`graspkit migrate`: create or upgrade a database's tables ahead of a deploy."""

import argparse
from contextlib import closing
from typing import TYPE_CHECKING

from graspkit import stores
from graspkit.cli.output import show

if TYPE_CHECKING:
    from graspkit.stores import SqlStore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_database_arguments(parser)
    parser.add_argument(
        "--check", action="store_true", help="change nothing, and exit 1 if an upgrade is needed"
    )


def add_database_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("database", metavar="URL", help="such as postgresql://user@host/database")
    parser.add_argument("--prefix", default="graspkit_", help="what the tables' names start with")
    parser.add_argument("--schema", help="the PostgreSQL schema that they are in")


def store_from(arguments: argparse.Namespace) -> "SqlStore":
    """Open a store that does not create or upgrade its tables until it is asked to."""
    return stores.SqlStore(
        arguments.database, prefix=arguments.prefix, schema=arguments.schema, migrate=False
    )


def run(arguments: argparse.Namespace) -> int:
    with closing(store_from(arguments)) as store:
        found = store.schema_version() if arguments.check else store.migrate()
    latest = store.SCHEMA_VERSION
    if found == latest:
        show(f"The tables are at version {latest}, the latest.")
    elif arguments.check:
        show(f"The tables are {f'at version {found}' if found else 'missing'}: {latest} is needed.")
        return 1
    elif found:
        show(f"Upgraded version {found} to version {latest}.")
    else:
        show(f"Created the tables at version {latest}.")
    return 0
