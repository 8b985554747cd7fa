"""Picks the reader for a source, checks what it gives, and writes the course and its figures."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Literal, TypeAlias

import attrs

from graspkit.core import Course, CourseError, build_course, file_data, file_text, load_course
from graspkit.errors import DataError, InputError, needs_extra
from graspkit.importing.case import read_case
from graspkit.importing.conversion import IDENTIFIER, Conversion, ImportNote, filled
from graspkit.importing.kept_ids import with_earlier_ids
from graspkit.importing.outputs import split_by_section, write_course
from graspkit.importing.source_kinds import source_kind
from graspkit.values import NOT_IN_JSON, Value

Kind: TypeAlias = Literal["oatutor", "case", "spreadsheet", "questions", "moodle", "qti"]


@attrs.frozen
class ImportResult(Value):
    """What an import gave.

    Attributes:
        kind: What the source was found to be. A `spreadsheet` lists concepts, and `questions`
            is a spreadsheet of questions.
        course: The course.
        counts: How many concepts, prerequisites, sections, goals, problems, steps, hints and
            figures it has.
        notes: All that was left out or changed on the way.
    """

    kind: Kind
    course: Course = attrs.field(metadata=NOT_IN_JSON)
    counts: Mapping[str, int] = attrs.field(hash=False)
    notes: tuple[ImportNote, ...]


def import_course(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    split: bool = False,
    only: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    progress: Callable[[float], object] = lambda share: None,
) -> ImportResult:
    """Make a course of a question bank, a table of concepts, a CASE package or OATutor content.

    Args:
        source: The file, archive or folder. Its content tells what it is. A bank is a table with
            a row for each question, Moodle XML, or QTI 1.2 from Canvas.
        output: The course file to write, with any figures in a folder beside it.
            If it holds an earlier import, that one's ids are kept. If None, nothing is written.
        overwrite: Whether to replace a course file or figure that someone may have edited.
            A course file that is as an import left it is always replaced.
        split: Whether to write a file for each section, which `output` includes.
        only: The name of one OATutor course, or a part of the name that no other has.
        columns: The column of a table for each role that its header does not tell, such as
            `{"concept": "Topic"}`. None reads a role from no column.
        sheet: The sheet of a workbook, if its header does not tell.
        encoding: The encoding of a CSV file.
        progress: Called with the share of the work that is done, from 0 to 1.

    Returns:
        The course, and notes on all that could not be carried over as it was.

    Raises:
        InputError: A path or `only` is wrong, or edits would be lost. Nothing was written.
        DataError: The source cannot be read, or its prerequisites form a cycle.
            Nothing was written.
        MissingExtraError: OATutor content needs the `math` extra, a table `analysis`, and
            Moodle XML and QTI `xml`.
    """
    path = Path(source)
    if not (os.path.isdir(path) or os.path.isfile(path)):
        raise InputError(f"{source} is not a file or folder. Name the content to import.")
    if output is not None and os.path.realpath(output) == os.path.realpath(path):
        raise InputError(f"Writing {output} would overwrite the source. Name another file.")
    found = source_kind(path)
    if only is not None and found != "oatutor":
        raise InputError(f"Only an OATutor folder has courses to pick from, and {path} is none.")
    if columns and found != "table":
        raise InputError(f"Only a table has columns to name, and {path} is none.")
    kind: Kind
    if found == "oatutor":
        with needs_extra("math", "Importing OATutor content"):
            from graspkit.importing.oatutor import read_oatutor
        kind, conversion = "oatutor", read_oatutor(path, only, lambda done: progress(0.7 * done))
    elif found == "case":
        kind, conversion = "case", read_case(path)
    elif found == "xml":
        with needs_extra("xml", "Importing Moodle XML or QTI"):
            from graspkit.importing.banks.packages import read_package
        kind, conversion = read_package(path)
    else:
        with needs_extra("analysis", "Importing a spreadsheet"):
            from graspkit.importing.tables import read_table
        kind, conversion = read_table(path, columns or {}, encoding=encoding, sheet=sheet)
    course = _built(path, conversion)
    if output is not None:
        progress(0.8)
        target = Path(output)
        if earlier := _earlier_course(target, conversion):
            _carry_over(conversion, kind, course, earlier)
            course = _built(path, conversion)
        figures = {target.parent / url: figure for url, figure in conversion.figures.items()}
        file = file_data(course.files[0])
        files = split_by_section(file, target) if split else {target: file}
        write_course(
            {p: file_text(data) for p, data in files.items()}, figures, overwrite=overwrite
        )
        if split:  # the files may hold things in another order than the source
            course = load_course(target)
    progress(1.0)
    return ImportResult(kind, course, _counts(course, len(conversion.figures)), conversion.notes())


def _built(source: Path, conversion: Conversion) -> Course:
    try:
        course = build_course(conversion.file)
    except CourseError as error:
        raise DataError(f"{source} does not make a course: {error.findings[0].message}") from error
    if not course.concepts:
        raise DataError(
            f"{source} holds no concept or question that can be imported.{conversion.losses()}"
        )
    return course


def _earlier_course(output: Path, conversion: Conversion) -> Course | None:
    if not os.path.isfile(output) or not output.stat().st_size:
        return None
    try:
        return load_course(output)
    except CourseError:
        conversion.note("Replaced files with errors, whose ids could not be kept", str(output))
        return None


def _carry_over(conversion: Conversion, kind: Kind, new: Course, earlier: Course) -> None:
    """Keep the earlier course's ids. A bank has no prerequisites, so keep those too."""
    has_own_ids = kind == "questions" and any(IDENTIFIER in p.extra for p in new.problems.values())
    if kind != "oatutor":  # its ids never change
        conversion.file = with_earlier_ids(
            conversion.file, new, earlier, problems_have_ids=has_own_ids
        )
    file = conversion.file
    if file["course"]["id"] != earlier.id:
        return
    concepts = {concept["id"]: concept for concept in file["concepts"]}
    for id, concept in earlier.concepts.items():
        if id not in concepts:
            conversion.note("Concepts of the earlier import that are gone", id)
        elif new.problems:
            needs = [need for need in concept.prerequisites if need in concepts]
            concepts[id] |= filled({"prerequisites": needs})


def _counts(course: Course, figures: int) -> Mapping[str, int]:
    steps = [step for problem in course.problems.values() for step in problem.steps]
    return MappingProxyType(
        {
            "concepts": len(course.concepts),
            "prerequisites": sum(len(each.prerequisites) for each in course.concepts.values()),
            "sections": len(course.sections),
            "goals": len(course.goals),
            "problems": len(course.problems),
            "steps": len(steps),
            "hints": sum(len(step.hints) for step in steps),
            "figures": figures,
        }
    )
