"""Each problem's concepts, for a log that names only problems."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from graspkit.analysis.logs.roles import NAMES
from graspkit.analysis.logs.tags import split
from graspkit.errors import DataError
from graspkit.tables.cells import Cells
from graspkit.tables.opening import TableSource, open_table
from graspkit.tables.table import Spelling, listed

ConceptMap: TypeAlias = "Mapping[str, str | Iterable[str]] | TableSource"
_PROBLEM = (*NAMES["problem"], "activity", "activity_id")


def read_concept_map(source: ConceptMap, encoding: str) -> dict[str, list[str]]:
    """A table gives a problem its concepts in one cell, or in a row each."""
    if isinstance(source, Mapping):
        return {str(problem): _names(concepts) for problem, concepts in source.items()}
    table = open_table(source, (*_PROBLEM, *NAMES["concept"]), Spelling(encoding=encoding))
    problem, concept = table.find(*_PROBLEM), table.find(*NAMES["concept"])
    if problem is None or concept is None:
        raise DataError(
            f"{table.name} needs the columns 'problem' and 'concept'. "
            f"It has {listed(table.columns)}."
        )
    cells = Cells(table, (problem, concept))
    found: dict[str, list[str]] = {}
    for name, concepts in zip(cells.ids(problem), cells.ids(concept), strict=True):
        if name and concepts:
            found.setdefault(name, []).extend(split(concepts, "~~"))
    return found


def _names(concepts: object) -> list[str]:
    if isinstance(concepts, Iterable) and not isinstance(concepts, str):
        return [str(name) for name in concepts]
    return [] if concepts is None else [str(concepts)]
