"""Matches the names that a post-test uses to the concepts of a log."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import polars as pl

from graspkit.errors import DataError, InputError, suggestion
from graspkit.tables.cells import Cells
from graspkit.tables.marks import SCORE_WORDS, without_marks, words
from graspkit.tables.opening import open_table
from graspkit.tables.table import Spelling, listed

# A test's name for a skill or an item, and the concept or concepts that it tests.
NameMap = Mapping[str, str | Sequence[str]]

# Words that only say what kind of column this is. "Q1" and "pre_a" are not concepts 1 and a.
_SKILL_WORDS = {"kc", "skill", "concept"}


def match(
    names: Iterable[str], concepts: Sequence[str], mapping: NameMap
) -> dict[str, tuple[str, ...]]:
    """The concepts of each name that has any.

    A name takes its `mapping`, or else the concept of that name. Failing both, it takes the one
    concept that differs from it only in case, separators, a label or full marks, unless another
    name has it.
    """
    names, known = list(names), set(concepts)
    found = {name: (name,) for name in names if name in known} | _checked(mapping, names, concepts)
    taken = {concept for targets in found.values() for concept in targets}
    for trim, key in product((False, True), (_spelling, _unlabelled)):
        alike: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for name in names:
            if name not in found:
                alike[key(without_marks(name) if trim else name)][0].append(name)
        for concept in concepts:
            alike[key(concept)][1].append(concept)
        for shared, (ours, theirs) in alike.items():
            if shared and len(ours) == len(theirs) == 1 and theirs[0] not in taken:
                found[ours[0]] = (theirs[0],)
                taken.add(theirs[0])
    return {name: found[name] for name in names if name in found}


def read_name_map(path: str, spelling: Spelling) -> list[tuple[str, str]]:
    """The rows of a table with the columns `name` (the test's) and `concept` (the log's)."""
    table = open_table(path, ("name", "concept"), spelling)
    columns = table.require("name"), table.require("concept")
    cells = Cells(table, columns)
    names, concepts = (cells.ids(column).cast(pl.String) for column in columns)
    cells.refuse(names.is_null() != concepts.is_null(), columns[0], "needs a name and a concept.")
    return [pair for pair in zip(names, concepts, strict=True) if all(pair)]


def _spelling(name: str) -> str:
    return " ".join(words(name))


def _unlabelled(name: str) -> str:
    found = words(name)
    rest = " ".join(word for word in found if word not in _SKILL_WORDS | SCORE_WORDS)
    # "Test 2" is a second test, and no test of concept 2.
    is_serial = rest.isdigit() and len(found) > 1 and _SKILL_WORDS.isdisjoint(found)
    return "" if is_serial else rest


def _checked(
    mapping: NameMap, names: Sequence[str], concepts: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    if not isinstance(mapping, Mapping):
        raise InputError(f"mapping is {mapping!r}. Give a dict from the test's names to concepts.")
    checked, in_test, in_log = {}, set(names), set(concepts)
    for name, target in mapping.items():
        targets = target if isinstance(target, list | tuple | set) else [target]
        checked[str(name)] = tuple(sorted(set(map(str, targets))))
        if str(name) not in in_test:
            raise DataError(
                f"The mapping names {name!r}, which the test lacks.{suggestion(str(name), names)} "
                f"The test has {listed(names)}."
            )
        for concept in set(checked[str(name)]) - in_log:
            raise DataError(
                f"The mapping leads to {concept!r}, which the log lacks."
                f"{suggestion(concept, concepts)} The log has {listed(concepts)}."
            )
    return checked
