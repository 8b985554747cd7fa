"""The ways into a `Course`: a path, text, or Python objects."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from graspkit.course.building import Layout, build
from graspkit.course.document import Document, Place
from graspkit.course.findings import CourseError, Finding
from graspkit.course.model import Course
from graspkit.course.objects import document_from
from graspkit.course.sources import Shelf, Sources, gather
from graspkit.course.specs import AcademyFile, CourseFile
from graspkit.course.yaml_reader import read_file, read_text
from graspkit.errors import InputError


@attrs.frozen
class Reading:
    """All that could be made of a file, faulty or not."""

    sources: Sources
    layout: Layout | None

    @property
    def findings(self) -> list[Finding]:
        return [found for document in self.sources.documents for found in document.findings]

    def course(self) -> Course:
        if self.findings or self.layout is None:
            raise CourseError(self.findings)
        return self.layout.course


def load_course(path: str | os.PathLike[str]) -> Course:
    """Load a course file or an academy manifest. `CourseError` lists every structural fault."""
    return read(open_document(path), Path(path).parent).course()


def parse_course(text: str, *, name: str = "<text>") -> Course:
    """Load a course from YAML text. `name` stands for the file in error messages."""
    if not isinstance(text, str):
        raise InputError(f"parse_course takes text, not {type(text).__name__}. See load_course.")
    return read(read_text(text, name), None).course()


def build_course(
    top: CourseFile | AcademyFile | Mapping[str, Any], *courses: CourseFile | Mapping[str, Any]
) -> Course:
    """Build a course from `specs` objects, or from dicts with a file's keys.

    For an academy, give the manifest and then each of its courses.
    """
    return read_objects(top, *courses).course()


def read_objects(top: object, *courses: object) -> Reading:
    document, shelf = document_from(top), {}
    for member in map(document_from, courses):
        name = Place(member, ("course", "id")).value
        if name is None or str(name) in shelf:
            raise InputError("Give each course of an academy once, with its course.id.")
        shelf[str(name)] = member
    reading = read(document, shelf)
    unused = [name for name, member in shelf.items() if member not in reading.sources.documents]
    if unused and not reading.findings:
        raise InputError(f"No manifest lists the course {unused[0]!r}. List it, or leave it out.")
    return reading


def open_document(path: str | os.PathLike[str], kind: str = "course or manifest") -> Document:
    if not isinstance(path, str | os.PathLike) or ("\n" in str(path) and not os.path.exists(path)):
        raise InputError("Give the path of a course file. For YAML text, use parse_course.")
    try:
        return read_file(Path(path))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {path}: {reason}. Name a {kind} file.") from error


def read(document: Document, shelf: Shelf | None, *, is_whole: bool = True) -> Reading:
    """With `is_whole` false, references to courses that are not at hand are left unjudged."""
    sources = gather(document, shelf)
    sources.is_whole &= is_whole
    return Reading(sources, build(sources) if sources.courses else None)
