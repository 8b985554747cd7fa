"""Loads a `Course` from a path, from text or from Python objects."""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs

from graspkit.course.building import Layout, build
from graspkit.course.document import Document, Place
from graspkit.course.findings import CourseError, Finding
from graspkit.course.model import Course
from graspkit.course.objects import document_from
from graspkit.course.sources import CourseLocation, Sources, gather
from graspkit.course.specs import AcademyFile, CourseFile
from graspkit.course.yaml_reader import read_file, read_text
from graspkit.errors import InputError


@attrs.frozen
class LoadAttempt:
    """The findings of a file, and the part of its course that could still be built."""

    sources: Sources
    layout: Layout | None

    @property
    def findings(self) -> list[Finding]:
        return [found for document in self.sources.documents for found in document.findings]

    def course(self) -> Course:
        if self.findings or self.layout is None:
            raise CourseError(self.findings)
        return self.layout.course


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the garbage collector.

    Loading makes many long-lived objects, and scanning them would take a third of its time.
    """
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def load_course(path: str | os.PathLike[str]) -> Course:
    """Load a course file, or an academy from its manifest.

    Args:
        path: The YAML file.

    Returns:
        The course, with every reference resolved and every default filled in.

    Raises:
        CourseError: The course has structural faults. Its `findings` hold every one.
        InputError: The file cannot be read.
    """
    with _collector_paused():
        return read(open_document(path), Path(path).parent).course()


def parse_course(text: str, *, name: str = "<text>") -> Course:
    """Load a single course from YAML text.

    Args:
        text: What a course file would hold.
        name: What findings call the text, in place of a file's name.

    Returns:
        The course.

    Raises:
        CourseError: The course has structural faults. Its `findings` hold every one.
        InputError: `text` is not text.
    """
    if not isinstance(text, str):
        raise InputError(f"parse_course takes text, not {type(text).__name__}. See load_course.")
    with _collector_paused():
        return read(read_text(text, name), None).course()


def build_course(
    top: CourseFile | AcademyFile | Mapping[str, Any], *courses: CourseFile | Mapping[str, Any]
) -> Course:
    """Build a course from `specs` objects, or from dicts with a file's keys.

    Args:
        top: The course, or an academy's manifest.
        *courses: For an academy, each course that the manifest lists.

    Returns:
        The course.

    Raises:
        CourseError: The course has structural faults. Findings give key paths in place of lines.
        InputError: An argument is of another type, or is a course that no manifest lists.
    """
    return read_objects(top, *courses).course()


def read_objects(top: object, *courses: object) -> LoadAttempt:
    """Like `read`, for the arguments of `build_course`."""
    document, by_id = document_from(top), {}
    for member in map(document_from, courses):
        name = Place(member, ("course", "id")).value
        if name is None or str(name) in by_id:
            raise InputError("Give each course of an academy once, with its course.id.")
        by_id[str(name)] = member
    attempt = read(document, by_id)
    unused = [name for name, member in by_id.items() if member not in attempt.sources.documents]
    if unused and not attempt.findings:
        raise InputError(f"No manifest lists the course {unused[0]!r}. List it, or leave it out.")
    return attempt


def open_document(path: str | os.PathLike[str], kind: str = "course or manifest") -> Document:
    """Read a YAML file.

    If the path is wrong, the error tells the caller to name a file of this `kind`.
    """
    if not isinstance(path, str | os.PathLike) or ("\n" in str(path) and not os.path.exists(path)):
        raise InputError("Give the path of a course file. For YAML text, use parse_course.")
    try:
        return read_file(Path(path))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {path}: {reason}. Name a {kind} file.") from error


def read(
    document: Document, location: CourseLocation | None, *, is_whole: bool = True
) -> LoadAttempt:
    """Build the course that a document describes.

    If `is_whole` is false, references to other courses are allowed.
    """
    sources = gather(document, location)
    sources.is_whole &= is_whole
    return LoadAttempt(sources, build(sources) if sources.courses else None)
