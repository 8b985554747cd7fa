"""Picks the reader for a source, checks what it gives, and writes the course and its figures."""

import filecmp
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from types import MappingProxyType
from typing import Literal

import attrs

from graspkit.course import Course, CourseError, build_course, dump_course
from graspkit.errors import DataError, InputError, needs_extra
from graspkit.files import replacing
from graspkit.importing.case import is_case_package, read_case
from graspkit.importing.conversion import Conversion, ImportNote
from graspkit.values import NOT_IN_JSON, Value


@attrs.frozen
class ImportResult(Value):
    """What an import gave.

    Attributes:
        kind: What the source was found to be.
        course: The course.
        counts: How many concepts, prerequisites, sections, goals, problems, steps, hints and
            figures it has.
        notes: All that was left out or changed on the way.
    """

    kind: Literal["oatutor", "case", "spreadsheet"]
    course: Course = attrs.field(metadata=NOT_IN_JSON)
    counts: Mapping[str, int] = attrs.field(hash=False)
    notes: tuple[ImportNote, ...]


def import_course(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    only: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    progress: Callable[[float], object] = lambda share: None,
) -> ImportResult:
    """Make a course of an OATutor content folder, a CASE package or a table of concepts.

    Args:
        source: The folder or file. Its content tells which of the three it is.
        output: The course file to write, with any figures in a folder beside it.
            If None, nothing is written.
        overwrite: Whether to replace a course file or figure that someone may have edited.
            A course file that is as an import left it is always replaced.
        only: The name of one OATutor course, or a part of the name that no other has.
        sheet: The sheet of a workbook, if its header does not tell.
        encoding: The encoding of a CSV file.
        progress: Called with the share of the work that is done, from 0 to 1.

    Returns:
        The course, and notes on all that could not be carried over as it was.

    Raises:
        InputError: A path or `only` is wrong, or edits would be lost. Nothing was written.
        DataError: The source cannot be read, or its prerequisites form a cycle.
            Nothing was written.
        MissingExtraError: OATutor content needs the `math` extra, and a table `analysis`.
    """
    path = Path(source)
    if not (os.path.isdir(path) or os.path.isfile(path)):
        raise InputError(f"{source} is no file or folder. Name the content to import.")
    if output is not None and os.path.realpath(output) == os.path.realpath(path):
        raise InputError(f"Writing {output} would overwrite the source. Name another file.")
    kind: Literal["oatutor", "case", "spreadsheet"]
    if path.is_dir():
        with needs_extra("math", "Importing OATutor content"):
            from graspkit.importing.oatutor import read_oatutor
        kind, conversion = "oatutor", read_oatutor(path, only, lambda done: progress(0.7 * done))
    elif only is not None:
        raise InputError(f"Only an OATutor folder has courses to pick from, and {path} is a file.")
    elif is_case_package(path):
        kind, conversion = "case", read_case(path)
    else:
        with needs_extra("analysis", "Importing a spreadsheet"):
            from graspkit.importing.spreadsheet import read_spreadsheet
        kind, conversion = "spreadsheet", read_spreadsheet(path, encoding=encoding, sheet=sheet)
    try:
        course = build_course(conversion.file)
    except CourseError as error:
        raise DataError(f"{path} does not make a course: {error.findings[0].message}") from error
    if not course.concepts:
        raise DataError(f"{path} holds no concept that can be imported.{conversion.first_note()}")
    if output is not None:
        progress(0.8)
        _write(course, conversion, Path(output), overwrite)
    progress(1.0)
    return ImportResult(kind, course, _counts(course, conversion), conversion.notes())


def _counts(course: Course, conversion: Conversion) -> Mapping[str, int]:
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
            "figures": len(conversion.figures),
        }
    )


def _stamped(text: str) -> str:
    """The text under a comment by which a later import can tell whether it was edited."""
    checksum = sha256(text.encode()).hexdigest()[:16]
    return f"# Imported by graspkit ({checksum}). Once edited, it is not replaced.\n{text}"


def _refuse_losing_edits(output: Path, conversion: Conversion) -> None:
    edited = [
        copy
        for url, figure in conversion.figures.items()
        if (copy := output.parent / url).is_file() and not filecmp.cmp(figure, copy, shallow=False)
    ]
    if output.is_file():
        text = output.read_text("utf-8", "replace")
        if text and text != _stamped(text.partition("\n")[2]):
            edited.insert(0, output)
    if edited:
        raise InputError(
            f"{edited[0]} exists, and is not as an import left it. Name another file, or lose "
            "what it holds with --overwrite (in Python, overwrite=True)."
        )


def _write(course: Course, conversion: Conversion, output: Path, overwrite: bool) -> None:
    """No file takes its place until all are written, and the course is the last to do so."""
    try:
        if not overwrite:
            _refuse_losing_edits(output, conversion)
        with ExitStack() as drafts:
            draft = drafts.enter_context(replacing(output))
            draft.write_text(_stamped(dump_course(course)), "utf-8", newline="\n")
            for url, figure in conversion.figures.items():
                copy = output.parent / url
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(figure, drafts.enter_context(replacing(copy)))
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error}. Choose another place.") from error
