"""Reads a 1EdTech CASE package, version 1.0 or 1.1.

An item is a concept if no item is its child, or if `precedes` links it to such an item. The other
items are headings: a concept's nearest heading is its section, and each heading over other
headings is a goal, as sections do not nest. A `precedes` link to a heading orders its concepts.
"""

import json
import math
import re
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import Field, TypeAdapter

from graspkit.errors import DataError
from graspkit.importing.conversion import (
    IDENTIFIER,
    MAX_JSON_BYTES,
    Conversion,
    FreeIds,
    SourceRecord,
    filled,
    read_json,
    refuse_cycles,
    slug,
)

MAX_LEVELS = 50
# How many prerequisites one link between headings may stand for.
_MOST_LINKS = 2_500

# Some exports spell them as a person would, such as "Is Child Of".
_KINDS = {"ischildof": "isChildOf", "precedes": "precedes"}
_PACKAGE_KEY = re.compile(r'"CF(?:Document|Items)"\s*:')


class _Link(SourceRecord):
    identifier: str = ""
    uri: str = ""
    title: str | None = None


class _Document(SourceRecord):
    identifier: str = ""
    uri: str = ""
    title: str | None = None
    version: str | None = None
    description: str | None = None
    official_source: str | None = Field(None, alias="officialSourceURL")
    license: _Link | str | None = Field(None, alias="licenseURI")


class _Item(SourceRecord):
    identifier: str = Field(pattern=r"\S")
    uri: str = ""
    full_statement: str = ""
    abbreviated_statement: str | None = None
    human_coding_scheme: str | None = None
    type: str | None = Field(None, alias="CFItemType")
    education_level: list[str] | str | None = None
    notes: str | None = None


class _Association(SourceRecord):
    identifier: str = ""
    association_type: str
    origin: _Link = Field(alias="originNodeURI")
    destination: _Link = Field(alias="destinationNodeURI")
    sequence_number: float | None = None


class _Package(SourceRecord):
    document: _Document = Field(alias="CFDocument")
    items: list[_Item] = Field(alias="CFItems")
    associations: list[_Association] | None = Field(None, alias="CFAssociations")
    rubrics: list[_Link] | None = Field(None, alias="CFRubrics")


def is_case_package(path: Path) -> bool:
    """Whether a file is meant as a CASE package, even a faulty one."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_JSON_BYTES)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    return _PACKAGE_KEY.search(content.decode(json.detect_encoding(content), "replace")) is not None


def read_case(path: Path) -> Conversion:
    """The framework's concepts, sections and goals."""
    return _Framework(path, read_json(path, TypeAdapter(_Package))).convert()


class _Framework:
    """A package's items and links. Every item goes by the id that it will have in the course."""

    def __init__(self, path: Path, package: _Package) -> None:
        self._path, self._document = path, package.document
        self._conversion = Conversion()
        self._note = self._conversion.note
        self._items: dict[str, _Item] = {}
        self._ids: dict[str, str] = {}  # by identifier, and by URI
        self._add_items(package.items)
        self._parents: dict[str, str] = {}
        self._positions: dict[str, float] = {}  # among the children of one parent
        self._needs: dict[str, dict[str, str]] = {name: {} for name in self._items}
        for number, association in enumerate(package.associations or (), 1):
            self._add_link(association, f"association {association.identifier or number}")
        for rubric in package.rubrics or ():
            self._note("Rubrics, left out", rubric.title or rubric.identifier)

    def convert(self) -> Conversion:
        refuse_cycles(self._path, self._needs)
        parents = set(self._parents.values())
        links = [{name, need} for name, needs in self._needs.items() for need in needs]
        headings = parents.difference(*(ends for ends in links if not ends <= parents))
        above = {name: self._ancestors(name) for name in self._items}
        self._order_headings(headings, above)
        for name in self._items:
            if name in parents and name not in headings:
                self._note("Concepts with children, whose links do not order those children", name)
        rank = {
            name: (self._positions.get(name, math.inf), n) for n, name in enumerate(self._items)
        }
        concepts, sections = [], {}
        goals: dict[str, list[str]] = {}
        for name in sorted(self._items, key=lambda n: [rank[item] for item in (*above[n], n)]):
            if name not in headings:
                over = [item for item in above[name] if item in headings]
                concepts.append(self._concept(name, over[-1] if over else None))
                sections.update(dict.fromkeys(over[-1:]))
                for heading in over:
                    goals.setdefault(heading, []).append(name)
        outer = {item for name in headings for item in above[name]}
        self._conversion.file = filled(
            {
                "course": self._header(),
                "sections": list(map(self._heading, sections)),
                "goals": [self._heading(n) | {"concepts": goals[n]} for n in goals if n in outer],
                "concepts": concepts,
            }
        )
        return self._conversion

    def _order_headings(self, headings: set[str], above: dict[str, list[str]]) -> None:
        """If unit 1 precedes unit 2, the first concepts of unit 2 need the last ones of unit 1."""
        links = [
            (before, after)
            for after, needs in self._needs.items()
            for before in needs
            if before in headings or after in headings
        ]
        if not links:
            return
        import networkx as nx  # slow to import, and few packages have such links

        members: dict[str, list[str]] = {}
        graph: nx.DiGraph[str] = nx.DiGraph()
        for name in (name for name in self._items if name not in headings):
            self._needs[name] = {n: at for n, at in self._needs[name].items() if n not in headings}
            graph.add_node(name)
            graph.add_edges_from((need, name) for need in self._needs[name])
            for item in (name, *(item for item in above[name] if item in headings)):
                members.setdefault(item, []).append(name)
        # Inner links go first, as they decide which concepts are an outer heading's first and last.
        for before, after in sorted(links, key=lambda link: -len(above[link[1]])):
            earlier, later = set(members[before]), set(members[after])
            last = [name for name in members[before] if earlier.isdisjoint(graph.succ[name])]
            first = [name for name in members[after] if later.isdisjoint(graph.pred[name])]
            following = (name for layer in nx.bfs_layers(graph, members[after]) for name in layer)
            if len(last) * len(first) > _MOST_LINKS or not earlier.isdisjoint(following):
                what = "Links of headings that go against others or order too much, left out"
                self._note(what, f"{before} precedes {after}")
                continue
            for name in first:
                self._needs[name] |= dict.fromkeys(last, f"{before} precedes {after}")
                graph.add_edges_from((need, name) for need in last)

    def _add_items(self, items: list[_Item]) -> None:
        """People know an item by its code, so that is its id where no other item shares it."""
        codes = Counter((item.human_coding_scheme or "").strip() for item in items)
        ids = FreeIds()
        for item in items:
            code = (item.human_coding_scheme or "").strip()
            if item.identifier.lower() in self._ids:
                self._note("Items that repeat an identifier, left out", item.identifier)
                continue
            name = ids.take(code if code and codes[code] == 1 else item.identifier)
            self._items[name] = item
            self._ids[item.identifier.lower()] = self._ids[item.uri or item.identifier] = name

    def _add_link(self, association: _Association, where: str) -> None:
        ends = (association.origin, association.destination)
        origin, destination = (
            self._ids.get(end.identifier.lower()) or self._ids.get(end.uri) for end in ends
        )
        kind = _KINDS.get(slug(association.association_type).replace("-", ""))
        labels = [
            name or f"{end.title or ''} <{end.identifier or end.uri}>".lstrip()
            for name, end in zip((origin, destination), ends, strict=True)
        ]
        link = f" {association.association_type} ".join(labels)
        if kind is None:
            self._note("Links other than isChildOf and precedes, left out", link)
        elif not origin or not (destination or (kind == "isChildOf" and self._is_top(ends[1]))):
            self._note("Links to items outside the package, left out", link)
        elif destination and kind == "precedes":
            self._needs[destination].setdefault(origin, where)
        elif destination and self._parents.setdefault(origin, destination) != destination:
            self._note("Further parents of an item, left out", link)
        elif association.sequence_number is not None:
            self._positions[origin] = association.sequence_number

    def _is_top(self, link: _Link) -> bool:
        return bool(
            {link.identifier, link.uri} & {self._document.identifier, self._document.uri} - {""}
        )

    def _ancestors(self, name: str) -> list[str]:
        """The items above one, the outermost first."""
        chain = [name]
        while chain[-1] in self._parents:
            chain.append(self._parents[chain[-1]])
            if len(chain) > MAX_LEVELS:
                fault = "is its own ancestor" if chain[-1] in chain[:-1] else "is nested too deep"
                raise DataError(
                    f"{self._path}: by isChildOf, the item {chain[-1]!r} {fault}. "
                    f"Make the items a tree of at most {MAX_LEVELS} levels."
                )
        return chain[:0:-1]

    def _header(self) -> dict[str, Any]:
        document, license = self._document, self._document.license
        return filled(
            {
                "id": slug(document.title or self._path.stem),
                "name": document.title,
                "version": document.version,
                "description": document.description,
                "textFormat": "text",
                "sourceDocument": document.official_source or document.uri,
                "x-license": license.uri if isinstance(license, _Link) else license,
            }
        )

    def _heading(self, name: str) -> dict[str, Any]:
        return self._described(name, "description")

    def _concept(self, name: str, section: str | None) -> dict[str, Any]:
        item = self._items[name]
        levels = item.education_level or []
        tags = [item.type, *([levels] if isinstance(levels, str) else levels)]
        keys = {
            "section": section,
            "tags": list(filter(None, tags)),
            "sourceRef": item.uri,
            "prerequisites": list(self._needs[name]),
        }
        return self._described(name, "x-description") | filled(keys)

    def _described(self, name: str, description_key: str) -> dict[str, Any]:
        item = self._items[name]
        title = item.abbreviated_statement or item.full_statement
        return filled(
            {
                "id": name,
                "name": title,
                description_key: None if title == item.full_statement else item.full_statement,
                "x-notes": item.notes,
                IDENTIFIER: item.identifier,
            }
        )
