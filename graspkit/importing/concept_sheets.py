"""Writes a course's concepts as a sheet, and merges an edited sheet's prerequisites back."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import attrs

from graspkit.core import Concept, Course, load_course, quoted
from graspkit.errors import DataError, InputError, needs_extra, suggestion
from graspkit.importing.conversion import Conversion, ImportNote, refuse_cycles
from graspkit.importing.editing import set_prerequisites
from graspkit.values import Value


@attrs.frozen
class MergeResult(Value):
    """What a merge changed.

    Attributes:
        added: The new links, each as a prerequisite and the concept that needs it.
        removed: The links that the sheet no longer has, in the same form.
        notes: The sheet's other changes, which were not merged.
    """

    added: tuple[tuple[str, str], ...]
    removed: tuple[tuple[str, str], ...]
    notes: tuple[ImportNote, ...]


def export_concepts(
    course: str | os.PathLike[str], output: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """Write a CSV file with a row for each concept of a course.

    Args:
        course: The course file.
        output: The file to write. Its columns are `id`, `name`, `section`, `problems` (how many)
            and `prerequisites`.
        overwrite: Whether to replace a file that exists.

    Raises:
        InputError: `output` exists or is not named `.csv`, or the course is an academy.
        CourseError: The course has faults.
        MissingExtraError: The `analysis` extra is not installed.
    """
    with needs_extra("analysis", "Writing a sheet"):
        import polars as pl

        from graspkit.tables import write_csv
    if Path(output).suffix.lower() != ".csv":
        raise InputError(f"The sheet is written as CSV, so end the name {output} with .csv.")
    if os.path.exists(output) and not overwrite:
        raise InputError(
            f"{output} exists, and may hold edits. Name another file, or replace it with "
            "--overwrite (in Python, overwrite=True)."
        )
    loaded = _single_course(course)
    problems = Counter(id for problem in loaded.problems.values() for id in problem.concepts)
    concepts = loaded.concepts.values()
    columns = {
        "\ufeffid": [concept.id for concept in concepts],  # Excel needs the mark to read UTF-8
        "name": [concept.name for concept in concepts],
        "section": [concept.section for concept in concepts],
        "problems": [problems[concept.id] for concept in concepts],
        "prerequisites": [_cell(concept) or None for concept in concepts],
    }
    write_csv(pl.DataFrame(columns), output)


def merge_prerequisites(
    source: str | os.PathLike[str],
    course: str | os.PathLike[str],
    *,
    columns: Mapping[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> MergeResult:
    """Give each concept that has a row in a sheet the prerequisites of that row.

    Only those lists change in the course's files. Problems, comments and layout stay.

    Args:
        source: A table with the columns `id` and `prerequisites`, as `export_concepts` writes.
        course: The course file to change.
        columns: The column for `id` or `prerequisites`, if its header does not tell.
        sheet: The sheet of a workbook, if its header does not tell.
        encoding: The encoding of a CSV file.

    Returns:
        The links that were added and removed.

    Raises:
        DataError: A cell names no concept, or the links form a cycle. Nothing was changed.
        InputError: A file cannot be read or changed, or the course is an academy.
        CourseError: The course has faults.
        MissingExtraError: The `analysis` extra is not installed.
    """
    with needs_extra("analysis", "Reading a sheet"):
        from graspkit.importing.concept_names import ConceptNames, spelling
        from graspkit.importing.tables import read_concept_rows
    loaded, names, notes = _single_course(course), ConceptNames(), Conversion()
    for concept in loaded.concepts.values():
        names.add(concept.id, concept.id)
        names.add(concept.id, concept.name)

    def concept_named(written: str, place: str) -> str:
        # `export_concepts` puts ' before a cell that a spreadsheet would take for a formula.
        if id := names.one(written, place) or names.one(written.removeprefix("'"), place):
            return id
        raise DataError(
            f"{place}: {quoted(written)} is not a concept of {course}."
            + (suggestion(written[:200], loaded.concepts) or " Add it to the course first.")
        )

    needs = {id: dict.fromkeys(c.prerequisites, str(course)) for id, c in loaded.concepts.items()}
    places: dict[str, str] = {}
    for row in read_concept_rows(Path(source), columns or {}, encoding=encoding, sheet=sheet):
        concept = loaded.concepts[concept_named(row.id, row.place)]
        if places.setdefault(concept.id, row.place) != row.place:
            raise DataError(
                f"{row.place} is a second row for {quoted(concept.id)}, after "
                f"{places[concept.id]}. Keep one, and check that no id was turned into a number."
            )
        if spelling(row.name.removeprefix("'")) not in ("", spelling(concept.name)):
            notes.note("New names, which are not merged", f"{quoted(row.name)} ({row.place})")
        if row.section.removeprefix("'") not in ("", concept.section):
            notes.note("New sections, which are not merged", f"{quoted(row.section)} ({row.place})")
        written = list(concept.prerequisites)
        if row.prerequisites != [_cell(concept)]:  # an id may itself hold a separator
            written = [item for cell in row.prerequisites for item in names.references(cell)]
        needs[concept.id] = {concept_named(item, row.place): row.place for item in written}
    refuse_cycles(Path(source), needs)
    before = [(need, id) for id, c in loaded.concepts.items() for need in c.prerequisites]
    after = [(need, id) for id in needs for need in needs[id]]
    added, removed = _without(after, before), _without(before, after)
    changes = {id: list(needs[id]) for _, id in (*added, *removed)}
    # A later import keeps the prerequisites. So a merge does not mark the file as edited.
    set_prerequisites(Path(course), changes, keep_stamp=bool(loaded.problems))
    return MergeResult(added, removed, notes.notes())


def _single_course(path: str | os.PathLike[str]) -> Course:
    course = load_course(path)
    if course.is_academy:
        raise InputError(f"{path} is an academy. Name the file of one course.")
    return course


def _cell(concept: Concept) -> str:
    return "; ".join(concept.prerequisites)


def _without(
    links: list[tuple[str, str]], others: list[tuple[str, str]]
) -> tuple[tuple[str, str], ...]:
    known = set(others)
    return tuple(link for link in links if link not in known)
