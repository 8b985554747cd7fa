"""The ways into a `Course`: a path, text, or Python objects."""

import os
from pathlib import Path

import attrs

from graspkit.course.building import Layout, build
from graspkit.course.document import Document
from graspkit.course.findings import CourseError, Finding
from graspkit.course.model import Course
from graspkit.course.sources import Sources, gather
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


def open_document(path: str | os.PathLike[str]) -> Document:
    if not isinstance(path, str | os.PathLike) or "\n" in str(path):
        raise InputError("Give the path of a course file. For YAML text, use parse_course.")
    try:
        return read_file(Path(path))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(
            f"Cannot read {path}: {reason}. Name a course or manifest file."
        ) from error


def read(document: Document, folder: Path | None) -> Reading:
    sources = gather(document, folder)
    return Reading(sources, build(sources) if sources.courses else None)
