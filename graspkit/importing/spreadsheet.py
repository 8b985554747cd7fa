"""Reads a curriculum table: a row for each concept with its prerequisites, or for each link."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graspkit.course.findings import quoted
from graspkit.errors import DataError, UnreadableError, suggestion
from graspkit.grading.numbers import read_quantity
from graspkit.importing.conversion import Conversion, FreeIds, filled, refuse_cycles, slug
from graspkit.tables import Row, Spelling, Table, folded, listed, open_table

_NOUNS = ("concept", "skill", "kc", "standard", "objective", "competency", "topic", "lesson")
_IDS = ("id", *(f"{noun} {end}" for noun in _NOUNS for end in ("id", "code")), "code", "key", "no")
_NAMES = (
    "name",
    *(f"{noun} {end}" for noun in _NOUNS for end in ("name", "title")),
    "title",
    "label",
)
_SECTIONS = ("section", "unit", "module", "chapter", "strand", "domain")
_NUMBERS = {
    "difficulty": (("difficulty",), 10),
    "estimatedMinutes": (("estimated minutes", "minutes"), 10**9),
}
# The two columns of a table of links, the prerequisite's first.
_LINK_ENDS = (
    ("from", "to"),
    ("source", "target"),
    ("before", "after"),
    ("predecessor", "successor"),
    ("parent", "child"),
    ("prerequisite", "dependent"),
)
_PREREQUISITES = ("prerequisites", "prerequisite", "prereqs", "requires", "depends on", "needs")
_IS_PREREQUISITE = re.compile(
    rf"(prereq(uisite)?s?|requires|dependson|needs|buildson)({'|'.join(_NOUNS)})?s?(id|code|name)?s?\d*"
).fullmatch
_EXPECTED = (*_IDS, *_NAMES, *_NOUNS, *_SECTIONS, *_PREREQUISITES, *sum(_LINK_ENDS, ()))
_SEPARATOR = re.compile(r"[;|\r\n\x1f]")  # a list in a Parquet or JSON cell comes joined by \x1f
_MAY_BE_LIST = re.compile(rf",|{_SEPARATOR.pattern}").search
_NOTHING = {"", "none", "na", "null"}  # folded, so also "-" and "N/A"
_IS_TOTAL = re.compile(r"(?i)(grand |sub-?)?totals?:?").fullmatch
_IS_FIGURE = re.compile(r"[\d\W]+(?: \w+)?").fullmatch
_IS_UNIT = re.compile(r"\(.*\)|\[.*\]|-+").fullmatch
_MOST_COMMAS = 10  # within one name
_SUGGESTIONS = 20  # each compares a name with every concept's


def read_spreadsheet(path: Path, *, encoding: str, sheet: str | None) -> Conversion:
    """The table's concepts, in the order in which it first names them."""
    table = open_table(path, _EXPECTED, Spelling(encoding=encoding, sheet=sheet))
    curriculum = _Curriculum(table)
    rows = curriculum.rows()
    prerequisites = [column for column in table.columns if _IS_PREREQUISITE(folded(column))]
    concept, name = _concept_columns(table)
    if prerequisites and concept and not _lists_links(table, rows, concept, name, prerequisites):
        curriculum.read_concepts(rows, concept, name, prerequisites)
    elif prerequisites and concept:
        curriculum.read_links(rows, prerequisites[0], concept)
    elif ends := _link_columns(table):
        curriculum.read_links(rows, *ends)
    elif concept:
        curriculum.conversion.note("Tables with no column named 'prerequisites'", table.name)
        curriculum.read_concepts(rows, concept, name, [])
    else:
        raise DataError(
            f"{table.name} has no column of concepts. It has {listed(table.columns)}. Name them "
            "'id', 'name' and 'prerequisites', or for a row for each link, 'from' and 'to'."
        )
    return curriculum.finish(path)


def _concept_columns(table: Table) -> tuple[str | None, str | None]:
    """The column that identifies a concept, and the one that names it, if that is another."""
    name, noun = table.find(*_NAMES), table.find(*_NOUNS)
    if identifier := table.find(*_IDS):
        return identifier, name or noun or table.find("description", "statement")
    return (noun, name) if noun else (name, None)


def _link_columns(table: Table) -> tuple[str, str] | None:
    for ends in _LINK_ENDS:
        for tail in ("id", "", *_NOUNS, *(f"{noun} id" for noun in _NOUNS)):
            before, after = (table.find(f"{end} {tail}") for end in ends)
            if before and after:
                return before, after
    return None


def _lists_links(
    table: Table, rows: list[Row], concept: str, name: str | None, prerequisites: list[str]
) -> bool:
    """Whether a row is a link, so that a prerequisite needs no row of its own to be a concept."""
    if name or table.find(*_SECTIONS) or len(prerequisites) > 1:
        return False
    concepts = [row.cells[concept] for row in rows]
    is_singular = not folded(prerequisites[0]).endswith("s")
    return is_singular or len(set(concepts)) < len(concepts)


class _Curriculum:
    def __init__(self, table: Table) -> None:
        self.conversion = Conversion()
        self._table, self._note = table, self.conversion.note
        self._concepts: dict[str, dict[str, Any]] = {}
        self._first_rows: dict[str, str] = {}
        self._needs: dict[str, dict[str, str]] = {}
        self._by_spelling: dict[str, set[str]] = {}  # the concepts with this id or name
        self._sections: dict[str, dict[str, str]] = {}
        self._section_ids = FreeIds()
        self._unknown = 0

    def rows(self) -> list[Row]:
        """The table's rows, less those that describe or sum up the others."""
        rows: list[Row] = []
        for row in self._table.rows():
            cells = [text for text in row.cells.values() if text]
            is_total = cells and _IS_TOTAL(cells[0]) and all(map(_IS_FIGURE, cells[1:]))
            if is_total or (not rows and len(cells) > 1 and all(map(_IS_UNIT, cells))):
                self._note("Rows of totals or units, left out", self._where(row))
            elif cells != ["```"]:  # the end of a Markdown fence
                rows.append(row)
        return rows

    def read_concepts(
        self, rows: list[Row], concept: str, name: str | None, prerequisites: list[str]
    ) -> None:
        """Columns that mean nothing here are kept, under `x-` keys."""
        table = self._table
        keys = {column: f"x-{slug(column)}" for column in table.columns}
        known = {"name": name, "section": table.find(*_SECTIONS), "tags": table.find("tags")}
        known |= {key: table.find(*names) for key, (names, _) in _NUMBERS.items()}
        keys |= {column: key for key, column in known.items() if column}
        named = []
        for row in rows:
            if identifier := row.cells[concept] or (row.cells[name] if name else ""):
                named.append((identifier, row))
                self._add(identifier, row)
                for column, text in row.cells.items():
                    if text and column != concept and column not in prerequisites:
                        self._set(identifier, keys[column], text, row)
            else:
                self._note("Rows that name no concept, left out", self._where(row))
        for identifier, row in named:
            for column in prerequisites:
                for reference in self._references(row.cells[column]):
                    self._require(identifier, reference, row)

    def read_links(self, rows: list[Row], before: str, after: str) -> None:
        """Every name is a concept. Those alone in a cell go first, to tell lists from names."""
        for column in self._table.columns:
            if column not in (before, after) and any(row.cells[column] for row in rows):
                self._note("Columns of a table of links, left out", column)
        for row in rows:
            for cell in (row.cells[before], row.cells[after]):
                if not _MAY_BE_LIST(cell) and folded(cell) not in _NOTHING:
                    self._concept_named(cell, row)
        for row in rows:
            needs, dependents = (self._link_end(row.cells[end], row) for end in (before, after))
            if len(needs) > 1 and len(dependents) > 1:
                raise DataError(f"{row.place} has a list on both sides. Give each link a row.")
            for dependent in dependents:
                for need in needs:
                    self._require(dependent, need, row)

    def finish(self, path: Path) -> Conversion:
        refuse_cycles(path, self._needs)
        concepts = [
            concept | filled({"prerequisites": list(self._needs[name])})
            for name, concept in self._concepts.items()
        ]
        sections = list(self._sections.values())
        header = {"id": slug(path.stem), "name": path.stem, "textFormat": "text"}
        self.conversion.file = filled(
            {"course": header, "sections": sections, "concepts": concepts}
        )
        return self.conversion

    def _add(self, identifier: str, row: Row) -> None:
        if identifier not in self._concepts:
            self._concepts[identifier], self._needs[identifier] = {"id": identifier}, {}
            self._first_rows[identifier] = self._where(row)
            self._by_spelling.setdefault(_spelling(identifier), set()).add(identifier)

    def _set(self, identifier: str, key: str, text: str, row: Row) -> None:
        value: Any = text
        if key == "name":
            self._by_spelling.setdefault(_spelling(text), set()).add(identifier)
        elif key == "tags":
            value = _parts(text.replace(",", ";"))
        elif key == "section":
            if _spelling(text) not in self._sections:
                section = {"id": self._section_ids.take(slug(text)), "name": text}
                self._sections[_spelling(text)] = section
            value = self._sections[_spelling(text)]["id"]
        elif key in _NUMBERS and not 1 <= (value := _whole(text)) <= _NUMBERS[key][1]:
            what = "Difficulties and minutes that are no whole number in range, left out"
            self._note(what, f"{quoted(text)} ({self._where(row)})")
            return
        if self._concepts[identifier].setdefault(key, value) != value:
            if key in ("name", "section"):
                raise DataError(
                    f"{row.place} gives {quoted(identifier)} another {key} than "
                    f"{self._first_rows[identifier]} does. Give each concept its own id."
                )
            what = "Cells that differ from an earlier row of the concept, left out"
            self._note(what, f"{quoted(text)} ({self._where(row)})")

    def _link_end(self, cell: str, row: Row) -> list[str]:
        """The concepts in a cell. A name may hold commas, so a list must hold known names."""
        if not _MAY_BE_LIST(cell):
            return sorted(self._named(cell))
        items = list(self._references(cell))
        if not all(map(self._named, items)):
            items = _parts(cell) if any(map(self._named, _parts(cell))) else [cell]
        for item in items:
            if _MAY_BE_LIST(item) and not self._named(item):
                self._note("Names that may be lists, each read as one concept", item)
        return [self._concept_named(item, row) for item in items]

    def _concept_named(self, name: str, row: Row) -> str:
        if not self._named(name):
            self._add(name, row)
        return min(self._named(name))

    def _named(self, reference: str) -> set[str]:
        """The concepts that a reference may mean: by id, or by id or name in any letter case."""
        if reference in self._concepts:
            return {reference}
        return self._by_spelling.get(_spelling(reference), set())

    def _references(self, cell: str) -> Iterator[str]:
        """The items of a list. A name may hold a comma, so the longest known name goes first."""
        for part in [cell] if self._named(cell) else _parts(cell):
            pieces, start = part.split(","), 0
            while start < len(pieces):
                ends = range(min(len(pieces), start + _MOST_COMMAS + 1), start, -1)
                known = (end for end in ends if self._named(",".join(pieces[start:end])))
                end = next(known, start + 1)
                item, start = ",".join(pieces[start:end]).strip(), end
                if self._named(item):
                    yield item
                elif all(map(self._named, item.split())):
                    yield from item.split()
                elif folded(item) not in _NOTHING:
                    yield item

    def _require(self, identifier: str, reference: str, row: Row) -> None:
        found = sorted(self._named(reference))
        if len(found) > 1:
            raise DataError(
                f"{row.place}: {quoted(reference)} could be any of {listed(found)}. Give its id."
            )
        if found:
            self._needs[identifier].setdefault(found[0], self._where(row))
            return
        self._unknown += 1
        hint = suggestion(reference[:200], self._concepts) if self._unknown <= _SUGGESTIONS else ""
        name = f"{quoted(reference)} ({self._where(row)}){hint and '.'}{hint}"
        self._note("Prerequisites that name no concept, left out", name)

    def _where(self, row: Row) -> str:
        return f"{self._table.unit} {row.number}"


def _whole(text: str) -> int:
    """A whole number in any notation, perhaps of minutes. 0 for all else."""
    try:
        value, _, unit, _ = read_quantity(text, None)
    except UnreadableError:
        return 0
    return int(value) if value.denominator == 1 and unit in ("", "min") else 0


def _parts(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, _SEPARATOR.split(cell))))


def _spelling(text: str) -> str:
    """A name without what differs when people type it twice. Symbols stay: C is not C++."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
