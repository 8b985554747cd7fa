"""Gathers the files that a course is made of: itself or a manifest, and the files they name."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from graspkit.course.document import Document, Place
from graspkit.course.findings import quoted
from graspkit.course.including import LISTS, CoursePart, Includer, merged
from graspkit.course.spec_reader import read_spec
from graspkit.course.specs import AcademyFile, CourseEntry, CourseFile
from graspkit.course.text_formats import TextFormat
from graspkit.course.yaml_reader import read_file


@attrs.frozen
class CourseSource:
    """One course, with its included files.

    Attributes:
        spec: What all of its files hold, as if they were one.
        place: The top of its main file.
        parts: Each of its files, the main one first.
        entry: Where the manifest lists it.
    """

    id: str
    spec: CourseFile
    place: Place
    parts: tuple[CoursePart, ...]
    entry: Place | None = None

    def items(self, key: str) -> Iterator[tuple[Any, Place]]:
        """Each item of one of its lists, such as `concepts`, and where it is written."""
        for part in self.parts:
            for index, spec in enumerate(getattr(part.spec, key)):
                yield spec, part.place.at(key, index)

    @property
    def text_format(self) -> TextFormat:
        return self.spec.course.text_format or TextFormat.TEXT


@attrs.define
class Sources:
    """All documents that were read, and the courses found in them.

    The first document is the one that the caller named.
    """

    documents: list[Document]
    courses: list[CourseSource] = attrs.Factory(list)
    manifest: AcademyFile | None = None
    # False if a course of the academy could not be read, so references to it cannot be judged.
    is_whole: bool = True


# Where a manifest's courses are: in a folder, or already in memory by their ids.
CourseLocation = Path | Mapping[str, Document]


def gather(document: Document, location: CourseLocation | None) -> Sources:
    """Read a course, or a manifest and its courses."""
    sources = Sources([document])
    if not is_manifest(document):
        if spec := _course_spec(document):
            _add_course(sources, spec.course.id, spec, document, location)
    elif location is None:
        Place(document, ("academy",)).report(
            "academy-file", "A manifest needs its folder.", "Load it with load_course(path)."
        )
    elif manifest := read_spec(document, AcademyFile):
        sources.manifest = manifest
        _gather_courses(sources, manifest, location)
    return sources


def is_manifest(document: Document) -> bool:
    """Whether a document is meant as a manifest, even with `academy` misspelt."""
    data = document.data
    return isinstance(data, dict) and (
        "academy" in data or ("courses" in data and document.nearest("academy", data) is not None)
    )


def first_uses(noun: str, named: Iterable[tuple[str, Place]]) -> dict[str, Place]:
    """Where each id is first given. Later uses are reported."""
    first: dict[str, Place] = {}
    for name, place in named:
        register_id(first, noun, name, place)
    return first


def register_id(taken: dict[str, Place], noun: str, name: str, place: Place) -> bool:
    """Register an id for the object at this location, unless another object already has it."""
    first = taken.setdefault(name, place)
    if first is not place:
        where = first if first.document is place.document else f"{first.document.file}, {first}"
        message = f"The {noun} id {quoted(name)} is already used ({where})."
        place.at("id").report("duplicate-id", message, "Give each its own id.")
    return first is place


def _course_spec(document: Document) -> CourseFile | None:
    if isinstance(document.data, dict):
        return read_spec(document, CourseFile)
    if document.data is not None:
        what = "is empty" if document.data == "" else "is not a mapping of keys to values"
        Place(document).report(
            "missing-key", f"The file {what}.", "Start it with 'course: {id: ...}'."
        )
    return None


def _add_course(
    sources: Sources,
    name: str,
    spec: CourseFile,
    document: Document,
    location: CourseLocation | None,
    entry: Place | None = None,
) -> None:
    top = Place(document)
    parts = [CoursePart(spec, top)]
    if spec.include and isinstance(location, Path):
        included = Includer(parts[0])
        sources.documents += included.documents
        parts, spec = included.parts, merged(included.parts, spec)
    elif spec.include:
        message = "A course that includes files needs its folder."
        top.at("include").report("include", message, "Load it with load_course(path).")
        document.lost.update(LISTS)
    if "include" in document.lost:
        document.lost.update(LISTS)
    sources.courses.append(CourseSource(name, spec, top, tuple(parts), entry))


def _gather_courses(sources: Sources, manifest: AcademyFile, location: CourseLocation) -> None:
    top = Place(sources.documents[0])
    parts = first_uses(
        "part", ((part.id, top.at("parts", n)) for n, part in enumerate(manifest.parts))
    )
    ids: dict[str, Place] = {}
    paths = {Path(top.document.file).resolve()}
    for index, entry in enumerate(manifest.courses):
        place = top.at("courses", index)
        if entry.part is not None and entry.part not in parts and "parts" not in top.document.lost:
            fix = top.document.suggestion(entry.part, parts) or "Declare it under 'parts'."
            place.at("part").report(
                "dangling-reference", f"No part is named {quoted(entry.part)}.", fix
            )
        if not register_id(ids, "course", entry.id, place):
            continue
        if isinstance(location, Path):
            document = _open(entry, place.at("file"), location, paths)
        elif (document := location.get(entry.id)) is None:
            message = f"No course {quoted(entry.id)} was given."
            place.at("id").report("academy-file", message, "Pass it after the manifest.")
        if document is None:
            continue
        sources.documents.append(document)
        if spec := _course_spec(document):
            if spec.course.id != entry.id:
                message = f"{quoted(entry.file)} calls its course {quoted(spec.course.id)}."
                place.at("id").report("academy-file", message, "Use the same id in both files.")
                sources.is_whole = False
            _add_course(sources, entry.id, spec, document, location, place)
    if len(sources.courses) < len(manifest.courses) or "courses" in top.document.lost:
        sources.is_whole = False


def entry_path(folder: Path, file: str) -> Path:
    """Where a manifest's `file` leads, whichever slash it is written with."""
    return folder / file.replace("\\", "/")


def _open(entry: CourseEntry, place: Place, folder: Path, seen: set[Path]) -> Document | None:
    path = entry_path(folder, entry.file)
    try:
        real = path.resolve()
        if not real.is_relative_to(folder.resolve()):
            fault, fix = "is outside the manifest's folder", "Move it into that folder."
        elif real in seen:
            fault, fix = "is already part of the academy", "List each course file once."
        elif not real.is_file():
            fault, fix = "is not a file", "Give its path from the manifest's folder."
        else:
            seen.add(real)
            return read_file(path)
    except (OSError, ValueError, RuntimeError) as error:  # the last two: a NUL, a link loop
        fault, fix = f"cannot be read ({getattr(error, 'strerror', error)})", "Check the path."
    place.report("academy-file", f"{quoted(entry.file)} {fault}.", fix)
    return None
