"""Finds the concepts that a cell names, by id or by name, as people type them."""

import re
import unicodedata
from collections.abc import Iterator

from graspkit.core import quoted
from graspkit.errors import DataError
from graspkit.tables import folded, listed

_SEPARATOR = re.compile(r"[;|\r\n\x1f]")  # a list in a Parquet or JSON cell comes joined by \x1f
may_be_list = re.compile(rf",|{_SEPARATOR.pattern}").search
NOTHING = {"", "none", "na", "null"}  # folded, so also "-" and "N/A"
_BETWEEN_WORDS = re.compile(r"(?<=\w)[-_](?=\w)")  # as in linear-algebra and linear_algebra
_MOST_COMMAS = 10  # within one name


class ConceptNames:
    def __init__(self) -> None:
        self._concepts: set[str] = set()
        self._by_spelling: dict[str, set[str]] = {}  # the concepts with this id or name

    def add(self, concept: str, name: str) -> None:
        """Let a name, or the id itself, stand for a concept."""
        self._concepts.add(concept)
        self._by_spelling.setdefault(spelling(name), set()).add(concept)

    def one(self, reference: str, place: str) -> str | None:
        """The concept that a reference means, if any. It is an error if several fit."""
        found = sorted(self.named(reference))
        if len(found) > 1:
            raise DataError(
                f"{place}: {quoted(reference)} could be any of {listed(found)}. Give its id."
            )
        return found[0] if found else None

    def named(self, reference: str) -> set[str]:
        """The concepts that a reference may mean: by id, or by id or name in any letter case."""
        if reference in self._concepts:
            return {reference}
        return self._by_spelling.get(spelling(reference), set())

    def references(self, cell: str) -> Iterator[str]:
        """The items of a list. A name may hold a comma, so the longest known name goes first."""
        for part in [cell] if self.named(cell) else parts(cell):
            pieces, start = part.split(","), 0
            while start < len(pieces):
                ends = range(min(len(pieces), start + _MOST_COMMAS + 1), start, -1)
                known = (end for end in ends if self.named(",".join(pieces[start:end])))
                end = next(known, start + 1)
                item, start = ",".join(pieces[start:end]).strip(), end
                if self.named(item):
                    yield item
                elif all(map(self.named, item.split())):
                    yield from item.split()
                elif folded(item) not in NOTHING:
                    yield item


def parts(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, _SEPARATOR.split(cell))))


def spelling(text: str) -> str:
    """A name without what differs when people type it twice. Symbols stay: C is not C++."""
    words = _BETWEEN_WORDS.sub(" ", unicodedata.normalize("NFKC", text).casefold()).split()
    return " ".join(words).rstrip(".")
