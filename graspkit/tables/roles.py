"""Finds which column of a table plays which role, such as "the learner" or "the answer key".

Logs, gradebooks, post-tests and imports all use this. The caller lists its roles and the headers
that each usually has. The user can overrule that list with `--column ROLE=NAME`.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from graspkit.errors import DataError, InputError, suggestion
from graspkit.tables.table import Table, listed, shell_word

# The usual headers of each role, the best first. Case, spaces and punctuation do not count.
UsualHeaders: TypeAlias = Mapping[str, Sequence[str]]
# The column that the user chose for a role. None means that the role is read from no column.
ChosenColumns: TypeAlias = Mapping[str, str | None]
# The column that each role is read from. A role with no column is left out.
Roles: TypeAlias = dict[str, str]


def find_roles(
    table: Table,
    usual: UsualHeaders,
    chosen: ChosenColumns,
    *,
    required: Sequence[str] = (),
    flag: str = "--column",
) -> Roles:
    """Give each role the column that the user chose, or else the first with a usual header.

    A column that already has a role is not given another, so list the roles in order of priority.
    `flag` is the command's option for choosing a column, which the messages name.

    Raises:
        InputError: `chosen` names a role that does not exist.
        DataError: A chosen or required column is missing, or two columns share a role's header.
    """
    for role in chosen:
        if role not in usual:
            raise InputError(
                f"{role!r} is not a column role in this kind of table. The roles are "
                f"{', '.join(usual)}.{suggestion(str(role), usual)}"
            )
    roles = {role: table.require(name) for role, name in chosen.items() if name}
    for role, headers in usual.items():
        if role in chosen:
            continue
        for header in headers:
            free = [column for column in table.all_named(header) if column not in roles.values()]
            if len(free) > 1:
                raise DataError(
                    f"{table.name} has {len(free)} columns named {header!r}: {listed(free)}. "
                    f"Rename all but one, or choose one with {column_option(role, free[-1], flag)}."
                )
            if free:
                roles[role] = free[0]
                break
    if missing := [role for role in required if role not in roles]:
        advice = f"Name one with {column_option(missing[0], 'NAME', flag)}"
        raise missing_columns(table, missing, advice)
    return {role: roles[role] for role in usual if role in roles}


def missing_columns(table: Table, roles: Sequence[str], advice: str) -> DataError:
    """The error for roles that no column has."""
    return DataError(
        f"{table.name} has no column for {' or '.join(roles)}. Its columns are "
        f"{listed(table.columns)}. {advice}."
    )


def expected_headers(usual: UsualHeaders, chosen: ChosenColumns) -> list[str]:
    """The headers by which `open_table` can tell the header row from titles above it."""
    return [*(name for names in usual.values() for name in names), *filter(None, chosen.values())]


def check_chosen(chosen: object) -> None:
    """Raise `InputError` unless a caller's `columns=` maps roles to column names."""
    if not isinstance(chosen, Mapping):
        raise InputError("columns maps roles to column names, as in {'learner': 'Pupil'}.")
    for role, column in chosen.items():
        if not isinstance(column, str | None):
            raise InputError(f"The column for {role!r} must be a name, not {column!r}.")


def column_option(role: str, column: str | None, flag: str = "--column") -> str:
    """How a message tells the user to give a role this column, or no column."""
    word = shell_word(f"{role}={column or ''}")
    return f"{flag} {word} (columns={{{role!r}: {column!r}}} in Python)"
