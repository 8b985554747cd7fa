"""A course's lessons, pictures and maths, as text for a terminal."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from graspkit.cli.practice.html_text import html_as_text
from graspkit.course.model import Concept, Course, TextFormat, lesson_file
from graspkit.grading.latex import readable
from graspkit.tutor import Lesson

_BOLD_LINE = re.compile(r"^\*\*([^*\n]+)\*\*$", re.M)  # such as the title of a hint
_IMAGE = re.compile(r"!\[([^][]*)\]\(([^()\s]+)\)")


class Material:
    """Shows a course's material. `folder` is the folder of the course file or manifest."""

    def __init__(self, course: Course, folder: Path) -> None:
        self.course, self._folder = course, folder.resolve()

    def paragraphs(self, lesson: Lesson) -> Iterator[str]:
        for part in lesson.parts:
            concept = self.course.concepts[part.concept]
            for label, written, blocks in (
                ("Lesson", part.instruction, part.instruction_content),
                ("Example", part.worked_example, part.worked_example_content),
            ):
                if written:
                    text = self.text(concept, *self._lesson(concept, written, part.text_format))
                    yield f"{label}: {text}"
                yield from (self.block(concept, block) for block in blocks)

    def text(self, concept: Concept, written: str, text_format: TextFormat) -> str:
        """Return the text with readable maths, no HTML tags, and a link for each picture."""
        if text_format is TextFormat.HTML:
            written = html_as_text(written)
        written = _BOLD_LINE.sub(r"\1", written)
        return _IMAGE.sub(
            lambda found: f"[image] {found[1]} {self._link(concept, found[2])}", readable(written)
        )

    def block(self, concept: Concept, block: Mapping[str, Any]) -> str:
        parts = [block.get(key) for key in ("title", "alt", "body", "caption", "description")]
        parts = [readable(part) for part in parts if isinstance(part, str)]
        if isinstance(url := block.get("url"), str):
            parts.append(self._link(concept, url))
        return f"[{block['type']}] " + "\n".join(filter(None, parts))

    def _lesson(
        self, concept: Concept, written: str, text_format: TextFormat
    ) -> tuple[str, TextFormat]:
        """The text itself, or that of the file it names, with the format that it is in."""
        if (name := lesson_file(written)) is None:
            return written, text_format
        if path := self._file(concept, name):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            return text, TextFormat.HTML if path.suffix.lower() == ".html" else TextFormat.TEXT
        return f"({name} is not in the course's folder.)", TextFormat.TEXT

    def _link(self, concept: Concept, url: str) -> str:
        """A file of the course becomes a link that a terminal can open."""
        path = self._file(concept, url)
        return path.as_uri() if path else url

    def _file(self, concept: Concept, name: str) -> Path | None:
        """The file of that name, if it is within the course's folder."""
        entries = self.course.manifest.courses if self.course.manifest else ()
        folders = [Path(entry.file).parent for entry in entries if entry.id == concept.course]
        for folder in (*folders, Path()):
            path = self._folder / folder / name
            # Unlike Path.is_file, isfile takes a name that no file could have.
            if os.path.isfile(path) and path.resolve().is_relative_to(self._folder):
                return path
        return None
