"""Opens a table, and tells a table of questions from one of concepts."""

from pathlib import Path
from typing import Literal, NamedTuple

from graspkit.importing.banks import rows
from graspkit.importing.conversion import Conversion
from graspkit.importing.spreadsheet import (
    EXPECTED_HEADERS,
    USUAL_HEADERS,
    prerequisite_columns,
    read_spreadsheet,
)
from graspkit.tables import Spelling, open_table
from graspkit.tables.roles import (
    ChosenColumns,
    check_chosen,
    column_option,
    expected_headers,
    find_roles,
    missing_columns,
)


class ImportedConcept(NamedTuple):
    place: str
    id: str
    name: str
    section: str
    prerequisites: list[str]  # a cell for each such column


def read_table(
    path: Path, chosen: ChosenColumns, *, encoding: str, sheet: str | None
) -> tuple[Literal["questions", "spreadsheet"], Conversion]:
    check_chosen(chosen)
    expected = [*EXPECTED_HEADERS, *expected_headers(rows.USUAL_HEADERS, chosen)]
    table = open_table(path, expected, Spelling(encoding=encoding, sheet=sheet))
    if rows.holds_questions(table, chosen, is_graph=bool(prerequisite_columns(table, {}, {}))):
        return "questions", rows.read_rows(path, table, chosen)
    chosen = {role: column for role, column in chosen.items() if role != "question"}
    return "spreadsheet", read_spreadsheet(path, table, chosen)


def read_concept_rows(
    path: Path, chosen: ChosenColumns, *, encoding: str, sheet: str | None
) -> list[ImportedConcept]:
    """The rows of a sheet that gives prerequisites to concepts that exist."""
    check_chosen(chosen)
    expected = [*EXPECTED_HEADERS, *expected_headers({}, chosen)]
    table = open_table(path, expected, Spelling(encoding=encoding, sheet=sheet))
    roles = find_roles(table, USUAL_HEADERS, chosen, required=["id"])
    if not (columns := prerequisite_columns(table, roles, chosen)):
        advice = f"Name one with {column_option('prerequisites', 'NAME')}"
        raise missing_columns(table, ["prerequisites"], advice)
    found = []
    for row in table.rows():
        id, name, section = (row.cells.get(roles.get(r, ""), "") for r in ("id", "name", "section"))
        found.append(ImportedConcept(row.place, id, name, section, [row.cells[c] for c in columns]))
    return found
