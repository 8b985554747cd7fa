"""Reads a post-test as one row for each mark, and matches its names to the log's concepts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import polars as pl

from graspkit.analysis.logs.columns import NAMES
from graspkit.analysis.logs.gradebooks import LEARNER_NAMES
from graspkit.errors import DataError, InputError, suggestion
from graspkit.tables.cells import Cells
from graspkit.tables.marks import (
    SCORE_WORDS,
    SheetRows,
    holds_scores,
    is_total,
    read_points,
    stated_marks,
    without_marks,
    words,
)
from graspkit.tables.opening import open_table
from graspkit.tables.roles import column_option, find_roles
from graspkit.tables.table import Spelling, Table, folded, listed
from graspkit.tables.times import TIME

# A test's name for a skill or an item, and the concept or concepts that it tests.
NameMap = Mapping[str, str | Sequence[str]]

# Words that only say what kind of column this is. "Q1" and "pre_a" are not concepts 1 and a.
_SKILL_WORDS = {"kc", "skill", "concept"}
# The log's concepts. This is None if there is no log, and the test's own names are then used.
_Concepts = Sequence[str] | None

_FLAG = "--test-column"
_SCORE_OPTION = column_option("score", "NAME", _FLAG)
_COUNTS = ("correct", "n_correct", "num_correct", "number_correct", "items_correct")
_ASKED = ("total", "n_items", "num_items", "items", "n_questions", "num_questions", "questions")
# For each role, the best name first. Case, spaces and punctuation do not count.
ROLES: Mapping[str, Sequence[str]] = {
    "learner": LEARNER_NAMES,
    "concept": (*NAMES["concept"], "topic", "standard", "objective"),
    "item": NAMES["problem"],
    "score": (
        *("posttest_score", "post_score", "posttest", "score", "points_earned"),
        *(*_COUNTS, "is_correct"),
    ),
    "max": ("max_score", "max_points", "max_marks", "out_of", "points_possible", "possible", "max"),
    "time": (
        *("test_date", "posttest_date", "exam_date", "assessment_date", "date_taken", "taken_on"),
        *("taken_at", "tested_at", "tested_on", "test_time", "test_timestamp", "posttest_time"),
        *("date_administered", "administered_at", "completed_at", *NAMES["time"]),
    ),
}


class Marks(NamedTuple):
    """`frame` has learner, name (null for a total), item, arm, cluster, points, out_of and at."""

    frame: pl.DataFrame
    learners: tuple[str, ...]
    concepts: dict[str, tuple[str, ...]]  # by name
    unmatched: tuple[str, ...]
    total: str | None = None  # the name that was read as the whole test's score


def read_marks(
    table: Table,
    concepts: _Concepts,
    mapping: NameMap,
    columns: Mapping[str, str | None],
    max_score: float | None,
    groups: Mapping[str, str | None],
) -> Marks:
    """`groups` names the columns of the `arm` and the `cluster`, which the test need not have."""
    roles = _roles(table, columns, concepts or ())
    roles |= {role: found for role, name in groups.items() if name and (found := table.find(name))}
    others = [column for column in table.columns if column not in roles.values()]
    cells = Cells(table, table.columns)
    if not len(cells):
        raise DataError(f"{table.name} has a header but no scores.")
    reader = _PosttestReader(cells, roles, max_score)
    if "concept" in roles or "item" in roles:
        marks = _long(reader, others, concepts, mapping)
    else:
        marks = _wide(reader, others, concepts, mapping)
    if marks.frame.is_empty():
        raise DataError(
            f"{table.name} has no score that fits the log: it names {listed(marks.unmatched)}, and "
            f"the log's concepts are {listed(concepts or ())}. Match them with --map "
            f"NAME=CONCEPT (mapping= in Python), or name an overall score with {_SCORE_OPTION}."
        )
    return marks


class _PosttestReader:
    def __init__(self, cells: Cells, roles: Mapping[str, str], max_score: float | None) -> None:
        self.cells, self.roles, self._max_score = cells, roles, max_score
        self._sheet = SheetRows(cells, roles["learner"])
        cells.in_use = ~self._sheet.is_summary
        self.learner = self.text(roles["learner"]).set(self._sheet.is_summary, None)
        labels = {
            role: self.text(roles[role]) if role in roles else pl.lit(None, pl.String)
            for role in ("item", "arm", "cluster")
        }
        at = self._dates(roles["time"]) if "time" in roles else pl.lit(None, TIME)
        self._rows = self.learner.to_frame("learner").with_columns(**labels, at=at)

    def text(self, column: str) -> pl.Series:
        return self.cells.ids(column).cast(pl.String)

    def learners(self) -> tuple[str, ...]:
        return tuple(self.learner.drop_nulls().unique().sort())

    def score_columns(self, columns: Sequence[str]) -> list[str]:
        """The column in the score's role, or else those of `columns` that could be."""
        if "score" in self.roles:
            return [self.roles["score"]]
        totals = list(filter(is_total, columns))
        if len(columns) == 1:
            return totals
        # Among other columns, "grade" may be a year group and "test" a test's name.
        return [
            name for name in totals if folded(name) != "grade" and holds_scores(self.cells, name)
        ]

    def marks(self, column: str, max_column: str | None, full_marks: float | None) -> pl.DataFrame:
        full_marks = self._sheet.full_marks(column) or full_marks
        points, out_of = read_points(self.cells, column, max_column, full_marks)
        self.cells.refuse(points.is_not_null() & self.learner.is_null(), column, "has no learner.")
        points = points.set(self._sheet.is_summary, None)
        return self._rows.with_columns(points=points, out_of=out_of, name=pl.lit(None, pl.String))

    def skill_marks(self, column: str, concepts: Sequence[str]) -> pl.DataFrame:
        """A wide test's column. In a concept's own name, "(max 10)" is not full marks."""
        stated = None if any(map(stated_marks, concepts)) else stated_marks(column)
        marks = self.marks(self.cells.table.require(column), None, stated or self._max_score)
        return marks.with_columns(name=pl.lit(column))

    def score_marks(self, column: str, *, beside_skills: bool = False) -> pl.DataFrame:
        """Read the column of scores. If skills have columns too, `max_score` is only for those."""
        full_marks = stated_marks(column) or (None if beside_skills else self._max_score)
        return self.marks(column, self.roles.get("max"), full_marks)

    def _dates(self, column: str) -> pl.Series:
        when = self.cells.when(column)
        if when.dtype.is_numeric():
            ignoring = column_option("time", None, _FLAG)
            why = f"is not a date. Write it as 2026-03-22, or ignore the column with {ignoring}."
            self.cells.refuse(when.is_not_null(), column, why)
        return self.cells.times(column)


def _wide(
    reader: _PosttestReader, others: list[str], concepts: _Concepts, mapping: NameMap
) -> Marks:
    if concepts is None:
        concepts = [column for column in others if holds_scores(reader.cells, column)]
    matched = match(others, concepts, mapping)
    # A spreadsheet's empty columns are no loss.
    rest = [column for column in others if column not in matched and reader.text(column).count()]
    parts = [reader.skill_marks(column, found) for column, found in matched.items()]
    totals = reader.score_columns(rest)
    total = None
    if len(totals) == 1 or (totals and not matched):
        total = _only(reader.cells.table, totals)
        parts.append(reader.score_marks(total, beside_skills=bool(matched)))
    unmatched = tuple(column for column in rest if column != total)
    frame = pl.concat(parts) if parts else pl.DataFrame()
    return Marks(frame, reader.learners(), matched, unmatched, total)


def _long(
    reader: _PosttestReader, others: list[str], concepts: _Concepts, mapping: NameMap
) -> Marks:
    marks = reader.score_marks(_only(reader.cells.table, reader.score_columns(others)))
    by_item = "concept" not in reader.roles
    if by_item and not mapping:
        return Marks(marks, reader.learners(), {}, ())
    column = reader.roles["item" if by_item else "concept"]
    names = reader.text(column)
    reader.cells.refuse(
        names.is_null() & marks["points"].is_not_null(), column, "is blank, but has a score."
    )
    distinct = names.drop_nulls().unique().sort().to_list()
    matched = match(distinct, concepts or distinct, mapping)
    if by_item:  # item 1 is not concept 1
        matched = {str(name): matched[str(name)] for name in mapping}
    rest = [name for name in distinct if name not in matched]
    total = next(filter(is_total, rest), None)
    of_concept = names.is_in(list(matched))
    marks = marks.with_columns(name=pl.when(of_concept).then(names))
    kept = marks.filter(of_concept | names.is_in([total] if total else []))
    return Marks(kept, reader.learners(), matched, tuple(n for n in rest if n != total), total)


def _roles(
    table: Table, columns: Mapping[str, str | None], concepts: Collection[str]
) -> dict[str, str]:
    """The column for each role that has one: the caller's choice, or else a usual name."""
    skills = set(map(folded, concepts))  # a skill may well be called "time"
    usual = {
        role: [name for name in names if role == "learner" or folded(name) not in skills]
        for role, names in ROLES.items()
    }
    roles = find_roles(table, usual, columns, required=["learner"], flag=_FLAG)
    # Beside a count of right answers, a total is how many were asked.
    is_count = folded(roles.get("score", "")) in map(folded, _COUNTS)
    if is_count and "max" not in {*roles, *columns} and (asked := table.find(*_ASKED)):
        roles["max"] = asked
    return roles


def _only(table: Table, scores: Sequence[str]) -> str:
    if len(scores) != 1:
        raise DataError(
            f"{table.name} has {'several columns' if scores else 'no column'} that could hold the "
            f"score: it has {listed(scores or table.columns)}. Name one with {_SCORE_OPTION}."
        )
    return table.require(scores[0])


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
