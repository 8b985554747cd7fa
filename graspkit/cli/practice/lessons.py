"""Which lessons go with a task, and their text for a terminal."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from graspkit.course.lessons import lesson_file
from graspkit.course.model import Concept, Course, KnowledgePoint
from graspkit.events.types import Event, TaskKind
from graspkit.practice.tasks import Task


class Lessons:
    """`folder` is that of the course file or manifest. `events` tell which were taught before."""

    def __init__(self, course: Course, folder: Path, events: Iterable[Event]) -> None:
        self._course, self._folder = course, folder.resolve()
        learned_from = {(e.course, e.problem) for e in events if e.kind is TaskKind.LEARN}
        self._taught = {
            (problem.concepts[0], problem.knowledge_point)
            for problem in course.problems.values()
            if (problem.course, problem.local_id) in learned_from
        }

    def new_for(self, task: Task) -> list[str]:
        """The paragraphs of the task's lessons that have not been taught, which now have."""
        paragraphs: list[str] = []
        for concept, point in self._points(task):
            if (concept.id, point.id) not in self._taught:
                self._taught.add((concept.id, point.id))
                paragraphs += self._paragraphs(concept, point)
        return paragraphs

    def all_for(self, task: Task) -> list[str]:
        return [text for pair in self._points(task) for text in self._paragraphs(*pair)]

    def _points(self, task: Task) -> Iterator[tuple[Concept, KnowledgePoint]]:
        """The problem's own knowledge point, and those that no problem would bring up."""
        own = task.problem and task.problem.knowledge_point
        for concept in map(self._course.concepts.__getitem__, task.concepts):
            for point in concept.knowledge_points:
                if own is None or point.id == own or not point.problems:
                    yield concept, point

    def _paragraphs(self, concept: Concept, point: KnowledgePoint) -> Iterator[str]:
        if point.instruction:
            yield f"Lesson: {self._text(concept, point.instruction)}"
        yield from map(_block, point.instruction_content)
        if point.worked_example:
            yield f"Example: {self._text(concept, point.worked_example)}"
        yield from map(_block, point.worked_example_content)

    def _text(self, concept: Concept, written: str) -> str:
        """The text itself, or that of the file it names, if that is within the course's folder."""
        if (name := lesson_file(written)) is None:
            return written
        entries = self._course.manifest.courses if self._course.manifest else ()
        folders = [Path(entry.file).parent for entry in entries if entry.id == concept.course]
        for folder in (*folders, Path()):
            path = self._folder / folder / name
            # Unlike Path.is_file, isfile takes a name that no file could have.
            if os.path.isfile(path) and path.resolve().is_relative_to(self._folder):
                return path.read_text(encoding="utf-8-sig", errors="replace")
        return f"({name} is not in the course's folder.)"


def _block(block: Mapping[str, Any]) -> str:
    parts = (block.get(key) for key in ("title", "alt", "body", "caption", "description", "url"))
    return f"[{block['type']}] " + "\n".join(filter(None, parts))
