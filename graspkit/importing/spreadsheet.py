"""Reads a curriculum table: a row for each concept with its prerequisites, or for each link."""

import re
from pathlib import Path
from typing import Any

from graspkit.core import quoted
from graspkit.core.marking import read_quantity, same_unit
from graspkit.errors import DataError, UnreadableError, suggestion
from graspkit.importing.concept_names import NOTHING, ConceptNames, may_be_list, parts, spelling
from graspkit.importing.conversion import Conversion, FreeIds, filled, refuse_cycles, slug
from graspkit.tables import Row, Table, folded, listed
from graspkit.tables.roles import ChosenColumns, Roles, column_option, find_roles

_NOUNS = ("concept", "skill", "kc", "standard", "objective", "competency", "topic", "lesson")
_IDS = ("id", *(f"{noun} {end}" for noun in _NOUNS for end in ("id", "code")), "code", "key", "no")
_NAMES = (
    "name",
    *(f"{noun} {end}" for noun in _NOUNS for end in ("name", "title", "label")),
    "title",
    "label",
)
_SECTIONS = ("section", "unit", "module", "chapter", "strand", "domain")
USUAL_HEADERS = {
    "id": (*_IDS, *_NOUNS, *_NAMES),
    "name": (*_NAMES, *_NOUNS, "description", "statement"),
    "prerequisites": (),  # may be several columns, which `_IS_PREREQUISITE` finds
    "section": _SECTIONS,
    "difficulty": ("difficulty",),
    "minutes": ("estimated minutes", "minutes"),
    "tags": ("tags",),
    "from": (),  # these two come as a pair, from `_LINK_ENDS`
    "to": (),
}
_LARGEST = {"difficulty": 10, "estimatedMinutes": 10**9}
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
    r"(prereq(uisite)?s?|requires|dependson|dependency|dependencies|deps|needs|buildson|prior)"
    rf"(knowledge|{'|'.join(_NOUNS)})?s?(id|code|name|list)?s?\d*"
).fullmatch
EXPECTED_HEADERS = (
    *(*_IDS, *_NAMES, *_NOUNS, *_SECTIONS),
    *(*_PREREQUISITES, "dependencies", *sum(_LINK_ENDS, ())),
)
_IS_TOTAL = re.compile(r"(?i)(grand |sub-?)?totals?:?").fullmatch
_IS_FIGURE = re.compile(r"[\d\W]+(?: \w+)?").fullmatch
_IS_UNIT = re.compile(r"\(.*\)|\[.*\]|-+").fullmatch
_SUGGESTIONS = 20  # each compares a name with every concept's


def read_spreadsheet(path: Path, table: Table, chosen: ChosenColumns) -> Conversion:
    """The table's concepts, in the order in which it first names them."""
    curriculum = _Curriculum(table)
    rows = curriculum.rows()
    roles = find_roles(table, USUAL_HEADERS, chosen)
    if not (table.find(*_IDS) or table.find(*_NAMES) or chosen.get("id") or chosen.get("name")):
        # the description is not needed as a name, because the id is the name
        roles.pop("name", None)
    concept, prerequisites = roles.get("id"), prerequisite_columns(table, roles, chosen)
    if "from" in chosen or "to" in chosen:
        roles = find_roles(table, USUAL_HEADERS, chosen, required=("from", "to"))
        curriculum.read_links(rows, roles["from"], roles["to"])
    elif prerequisites and concept and _lists_links(rows, roles, prerequisites):
        if "id" not in chosen:
            _ask_about_unread_ids(table, rows, concept, prerequisites[0])
        curriculum.read_links(rows, prerequisites[0], concept)
    elif not prerequisites and (ends := _link_columns(table)):
        curriculum.read_links(rows, *ends)
    elif concept:
        curriculum.read_concepts(rows, roles, prerequisites)
        if not prerequisites and "prerequisites" not in chosen:
            curriculum.ask_about_unread_links(rows, roles)
            curriculum.conversion.note("Tables with no column named 'prerequisites'", table.name)
    elif ends := _link_columns(table):
        curriculum.read_links(rows, *ends)
    else:
        raise DataError(
            f"{table.name} has no column of concepts or questions with a known header. Its columns "
            f"are {listed(table.columns)}. Rename them in the file:\n"
            "- If each row is a question: 'question', 'answer' and 'topic'.\n"
            "- If each row is a concept: 'id', 'name' and 'prerequisites'.\n"
            "- If each row is a link between concepts: 'from' and 'to'.\n"
            f"Or give each column its role, as with {column_option('question', 'NAME')}."
        )
    return curriculum.finish(path)


def prerequisite_columns(table: Table, roles: Roles, chosen: ChosenColumns) -> list[str]:
    if "prerequisites" in chosen:
        return [roles["prerequisites"]] if chosen["prerequisites"] else []
    return [column for column in table.columns if _IS_PREREQUISITE(folded(column))]


def _link_columns(table: Table) -> tuple[str, str] | None:
    for ends in _LINK_ENDS:
        for tail in ("id", "", *_NOUNS, *(f"{noun} id" for noun in _NOUNS)):
            before, after = (table.find(f"{end} {tail}") for end in ends)
            if before and after:
                return before, after
    return None


def _lists_links(rows: list[Row], roles: Roles, prerequisites: list[str]) -> bool:
    """Whether a row is a link, so that a prerequisite needs no row of its own to be a concept."""
    if "name" in roles or "section" in roles or len(prerequisites) > 1:
        return False
    concepts = [row.cells[roles["id"]] for row in rows]
    is_singular = not re.search(r"(s|list|knowledge)$", folded(prerequisites[0]))
    return is_singular or len(set(concepts)) < len(concepts)


def _ask_about_unread_ids(table: Table, rows: list[Row], concept: str, prerequisites: str) -> None:
    """Stop if the prerequisites are ids from an unread column, as each would become a concept."""
    needs = {item for row in rows for item in parts(row.cells[prerequisites].replace(",", ";"))}

    def known_in(column: str) -> int:
        return len(needs & {row.cells[column] for row in rows})

    for column in table.columns:
        is_unread = column not in (concept, prerequisites)
        if is_unread and known_in(column) > max(known_in(concept), len(needs) / 2):
            raise DataError(
                f"{table.name}: the cells of {prerequisites!r} name those of {column!r}. If these "
                f"are the concepts' ids, give {column_option('id', column)}. If not, give "
                f"{column_option('id', concept)}."
            )


class _Curriculum:
    def __init__(self, table: Table) -> None:
        self.conversion = Conversion()
        self._table, self._note = table, self.conversion.note
        self._concepts: dict[str, dict[str, Any]] = {}
        self._first_rows: dict[str, str] = {}
        self._needs: dict[str, dict[str, str]] = {}
        self._names = ConceptNames()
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

    def read_concepts(self, rows: list[Row], roles: Roles, prerequisites: list[str]) -> None:
        """Columns that mean nothing here are kept, under `x-` keys."""
        concept, name = roles["id"], roles.get("name")
        keys = {column: f"x-{slug(column)}" for column in self._table.columns}
        for role, column in roles.items():
            keys[column] = "estimatedMinutes" if role == "minutes" else role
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
                for reference in self._names.references(row.cells[column]):
                    self._require(identifier, reference, row)

    def ask_about_unread_links(self, rows: list[Row], roles: Roles) -> None:
        """Stop if a column with no role names concepts, as its links would be lost unnoticed."""
        for column in self._table.columns:
            if column in roles.values():
                continue
            cells = [(row, list(self._names.references(row.cells[column]))) for row in rows[:500]]
            others = [
                bool(self._names.named(item) - {row.cells[roles["id"]]})
                for row, items in cells
                for item in items
            ]
            # A column of numbers, such as levels, can also look like ids. But such a column has no
            # empty cells and no lists.
            are_numbers = all(len(items) == 1 and items[0].isdigit() for _, items in cells)
            if others and sum(others) >= 0.8 * len(others) and not are_numbers:
                raise DataError(
                    f"{self._table.name}: the cells of {column!r} name concepts. If they are "
                    f"prerequisites, give {column_option('prerequisites', column)}. If not, give "
                    f"{column_option('prerequisites', None)}."
                )

    def read_links(self, rows: list[Row], before: str, after: str) -> None:
        """Read a table of links, in which every name is a concept.

        Cells with a single name are read first. That helps to tell a list from a name with a comma.
        """
        for column in self._table.columns:
            if column not in (before, after) and any(row.cells[column] for row in rows):
                self._note("Columns of a table of links, left out", column)
        for row in rows:
            for cell in (row.cells[before], row.cells[after]):
                if not may_be_list(cell) and folded(cell) not in NOTHING:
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
            self._names.add(identifier, identifier)

    def _set(self, identifier: str, key: str, text: str, row: Row) -> None:
        value: Any = text
        if key == "name":
            self._names.add(identifier, text)
        elif key == "tags":
            value = parts(text.replace(",", ";"))
        elif key == "section":
            if spelling(text) not in self._sections:
                section = {"id": self._section_ids.take(slug(text)), "name": text}
                self._sections[spelling(text)] = section
            value = self._sections[spelling(text)]["id"]
        elif key in _LARGEST and not 1 <= (value := _whole(text)) <= _LARGEST[key]:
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
        if not may_be_list(cell):
            return sorted(self._names.named(cell))
        items = list(self._names.references(cell))
        if not all(map(self._names.named, items)):
            items = parts(cell) if any(map(self._names.named, parts(cell))) else [cell]
        for item in items:
            if may_be_list(item) and not self._names.named(item):
                self._note("Names that may be lists, each read as one concept", item)
        return [self._concept_named(item, row) for item in items]

    def _concept_named(self, name: str, row: Row) -> str:
        if not self._names.named(name):
            self._add(name, row)
        return min(self._names.named(name))

    def _require(self, identifier: str, reference: str, row: Row) -> None:
        if found := self._names.one(reference, row.place):
            self._needs[identifier].setdefault(found, self._where(row))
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
    return int(value) if value.denominator == 1 and (not unit or same_unit(unit, "min")) else 0
