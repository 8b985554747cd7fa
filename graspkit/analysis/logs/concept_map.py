"""Each problem's concepts, for a log that names only problems."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from graspkit.analysis.logs.columns import NAMES
from graspkit.analysis.logs.concepts import split
from graspkit.errors import DataError
from graspkit.tables import Cells, Spelling, Table, TableSource, listed, open_table

ConceptMap: TypeAlias = "Mapping[str, str | Iterable[str]] | TableSource"
_PROBLEM = (*NAMES["problem"], "activity", "activity_id")


def read_concept_map(source: ConceptMap, encoding: str) -> dict[str, list[str]]:
    """Read the concepts of each problem.

    A table can list them in one cell, give each its own row, or be a Q-matrix.
    """
    if isinstance(source, Mapping):
        return {str(problem): _names(concepts) for problem, concepts in source.items()}
    table = open_table(source, (*_PROBLEM, *NAMES["concept"]), Spelling(encoding=encoding))
    problem, concept = table.find(*_PROBLEM), table.find(*NAMES["concept"])
    if problem is None or concept is None:
        return _matrix(table, problem or table.columns[0])
    cells = Cells(table, (problem, concept))
    found: dict[str, list[str]] = {}
    for name, concepts in zip(cells.ids(problem), cells.ids(concept), strict=True):
        if name and concepts:
            found.setdefault(name, []).extend(split(concepts, "~~"))
    return found


def _matrix(table: Table, problem: str) -> dict[str, list[str]]:
    """Read a Q-matrix: each concept has a column, with 1 for the problems that need it."""
    found = {}
    for _, _, cells in table.rows():
        name = cells.pop(problem)
        if not cells or not set(cells.values()) <= {"1", "0", ""}:
            raise DataError(
                f"{table.name} needs the columns 'problem' and 'concept', or a column of 1 and 0 "
                f"for each concept. It has {listed(table.columns)}."
            )
        found[name] = [concept for concept, needed in cells.items() if needed == "1"]
    return found


def _names(concepts: object) -> list[str]:
    if isinstance(concepts, Iterable) and not isinstance(concepts, str):
        return [str(name) for name in concepts]
    return [] if concepts is None else [str(concepts)]
