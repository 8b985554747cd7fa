"""Works out how a table names the right option: by its letter, its text or its number.

A cell cannot tell, as `2` may be the second option, the third, or the one whose text is 2. So
each reading is tried on the whole column, and the one that fits the most rows is used.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from graspkit.errors import DataError
from graspkit.importing.banks.keys import CannotHold
from graspkit.tables import Table

_BETWEEN_KEYS = re.compile(r"\s*(?:[,;|&\x1f]|\band\b)\s*|\s+")
_LABEL = re.compile(r"(?:(?:option|choice|answer)[ _]?)?\(?([a-z]|\d{1,2})[.)]?", re.I)


class Choices(NamedTuple):
    """A row's cells, and its options. An option keeps its position even if its cell is empty."""

    cells: dict[str, str]
    options: list[str]


# Gives the positions that a cell names, or none if the cell cannot be read this way.
Reading = Callable[[str, list[str]], list[int]]


def _by_text(cell: str, options: list[str]) -> list[int]:
    for spelling in (str.strip, lambda text: " ".join(text.casefold().split())):
        known = [spelling(option) for option in options]
        for parts in ([cell], re.split(r"[;|\n\x1f]", cell)):
            if all(part.strip() and spelling(part) in known for part in parts):
                return sorted({known.index(spelling(part)) for part in parts})
    return []


def _by_label(labels: Sequence[str]) -> Reading:
    def read(cell: str, options: list[str]) -> list[int]:
        usable = [label if text else "" for label, text in zip(labels, options, strict=False)]
        parts = [cell] if _LABEL.fullmatch(cell) else filter(None, _BETWEEN_KEYS.split(cell))
        named = [found[1].lower() if (found := _LABEL.fullmatch(part)) else "?" for part in parts]
        return sorted(set(map(usable.index, named))) if set(named) <= set(usable) else []

    return read


_READINGS: dict[str, Reading] = {
    "letters": _by_label("abcdefghijklmnopqrstuvwxyz"),
    "the options' texts": _by_text,
    "numbers from 1": _by_label([str(n) for n in range(1, 27)]),
    "numbers from 0": _by_label([str(n) for n in range(26)]),
}


class KeyColumns:
    """The columns that name the right option. If there are several, they must agree."""

    def __init__(
        self, table: Table, columns: list[str], rows: list[Choices], *, numbered_from_1: bool
    ) -> None:
        self._readings: dict[str, Reading] = {}
        unclear = {}
        for column in columns:
            names = _best_readings(column, rows)
            if numbered_from_1 and "numbers from 1" in names and "numbers from 0" in names:
                names.remove("numbers from 0")  # the headers say which option is number 1
            if len(names) > 1:
                unclear[column] = names
            elif names:
                self._readings[column] = _READINGS[names[0]]
        if unclear and not self._readings:
            column, names = next(iter(unclear.items()))
            raise DataError(
                f"{table.name}: the column {column!r} could hold {' or '.join(names)}. Write "
                "each right answer as its letter, with A for the first option."
            )

    def right(self, row: Choices) -> list[int]:
        """The positions of a row's right options."""
        named = {
            tuple(reading(cell, row.options) or _in_words(cell, row.options))
            for column, reading in self._readings.items()
            if (cell := row.cells[column])
        }
        if len(named) > 1:
            raise CannotHold("its columns name different right answers")
        if not any(named):
            raise CannotHold("its right answer is none of its options")
        return list(named.pop())


def _best_readings(column: str, rows: list[Choices]) -> list[str]:
    """The readings that fit the most rows.

    If several give the same keys, only the first is kept.
    """
    results: dict[str, list[list[int]]] = {}
    for name, reading in _READINGS.items():
        result = [reading(row.cells[column], row.options) for row in rows]
        if any(result) and result not in results.values():
            results[name] = result
    fits = {name: sum(map(bool, result)) for name, result in results.items()}
    best = [name for name, count in fits.items() if count == max(fits.values())]
    # These two can be mixed in one column, as `_in_words` reads whichever a row has.
    if best == ["letters", "the options' texts"]:
        pairs = zip(*(results[name] for name in best), strict=True)
        if not any(a and b and a != b for a, b in pairs):
            return best[:1]
    return best


def _in_words(cell: str, options: list[str]) -> list[int]:
    """Read a cell as a letter or a text.

    One row may do this even if the others do not. A number in just one row is not trusted.
    """
    by_letter, by_text = _READINGS["letters"](cell, options), _by_text(cell, options)
    if cell.isdigit() or (by_letter and by_text and by_letter != by_text):
        return []
    return by_letter or by_text
