"""Writes a course back to YAML. Every value is kept; comments, anchors and layout are not."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

from graspkit.course.model import Course
from graspkit.course.objects import file_data
from graspkit.course.scalars import is_literal
from graspkit.course.sources import entry_path
from graspkit.course.specs import Spec
from graspkit.course.yaml_reader import size_fault
from graspkit.errors import InputError
from graspkit.files import replacing

_Base: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class _Dumper(_Base):  # type: ignore[misc]
    def represent_text(self, text: str) -> Any:
        # PyYAML leaves 1e3 and 08 bare, as they are text in YAML 1.1.
        style = "'" if is_literal(text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def dump_course(course: Course) -> str:
    """Write a single course as YAML text that loads as the same course.

    Args:
        course: A course from `load_course`, `parse_course` or `build_course`.

    Returns:
        The text. It holds every value that was given, in any included file too, and no defaults.

    Raises:
        InputError: The course is an academy, or is past the limits on a file's size.
    """
    if _written(course).is_academy:
        raise InputError(f"The academy {course.id!r} is several files. Use save_course.")
    return file_text(course.files[0])


def save_course(course: Course, path: str | os.PathLike[str]) -> None:
    """Write a course file, or an academy's manifest and each course file that it lists.

    Args:
        course: A course from `load_course`, `parse_course` or `build_course`.
        path: Where the course file or the manifest goes.

    Raises:
        InputError: A file cannot be written, or would be too large to load. None is replaced.
    """
    top, manifest = Path(path), _written(course).manifest
    texts = {top.resolve(): file_text(manifest or course.files[0])}
    for entry, spec in zip(manifest.courses, course.files, strict=True) if manifest else ():
        target = entry_path(top.parent, entry.file).resolve()
        if target in texts or not target.is_relative_to(top.parent.resolve()):
            raise InputError(
                f"Cannot write the course {entry.id!r} to {entry.file!r}. "
                "Give each course a file of its own within the manifest's folder."
            )
        texts[target] = file_text(spec)
    try:
        with ExitStack() as drafts:  # no file is replaced until all are written
            for target, text in texts.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                drafts.enter_context(replacing(target)).write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error}. Choose another place.") from error


def _written(course: Course) -> Course:
    if not isinstance(course, Course) or not course.files:
        raise InputError("Give a course from load_course, parse_course or build_course.")
    return course


def file_text(spec: Spec | dict[str, Any]) -> str:
    """One file of a course as YAML."""
    data = file_data(spec)
    text: str = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    if fault := size_fault(text):
        raise InputError(
            f"The course cannot be written, as it could not be loaded again. {fault.rstrip('.')}. "
            "Split it into an academy of smaller files."
        )
    return text
