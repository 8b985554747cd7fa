"""Collects the questions of any format, and makes a course of them."""

import json
from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any

import attrs

from graspkit.core import CourseError, build_course, quoted, validate
from graspkit.importing.banks.keys import CannotHold, Keys
from graspkit.importing.conversion import IDENTIFIER, Conversion, FreeIds, filled, slug

LEFT_OUT = "Questions that a course cannot hold, left out"
MISSING_PICTURE = "Questions with a picture that the source does not hold"
_PICTURES_FOLDER = "pictures"
# A picture's kind is told by its first bytes, since Canvas may store it with no suffix.
_PICTURE_STARTS = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"GIF8": ".gif"}
_PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp"}


@attrs.frozen
class Topic:
    """A category, a bank or a cell that groups questions. It becomes a concept."""

    name: str
    section: str = ""
    identifier: str = ""  # identifies it among topics with the same name, and survives a rename
    wanted_id: str = attrs.field(default="", eq=False)
    description: str = attrs.field(default="", eq=False)


@attrs.define
class BankQuestion:
    """A question as its source has it. `keys` is filled in when it has been read."""

    topic: Topic
    file: str
    place: str  # for notes, as in "bank.xml, line 7"
    name: str = ""
    identifier: str = ""  # the source's own id for it
    keys: Keys = attrs.Factory(dict)
    losses: list[str] = attrs.Factory(list)  # the headings of the notes that name it

    @property
    def label(self) -> str:
        name = self.name or self.identifier
        return f"{quoted(name)} ({self.place})" if name else self.place


class Bank:
    """The questions that were read so far, and notes on all that was lost."""

    def __init__(self, name: str, text_format: str) -> None:
        self.conversion = Conversion()
        self.note = self.conversion.note
        self._header = {"id": slug(name), "name": name, "textFormat": text_format}
        self._questions: list[BankQuestion] = []
        self._first_files: dict[tuple[Topic, str], str] = {}

    def add(self, question: BankQuestion, read: Callable[[], Keys]) -> None:
        """Keep a question, or note why `read` says that it cannot be kept."""
        try:
            question.keys = filled(read())
            if not question.keys.get("question"):
                raise CannotHold("it has no text")
        except CannotHold as reason:
            self.note(LEFT_OUT, f"{question.label}: {reason}")
            return
        content = (question.topic, _digest(question.keys))
        if self._first_files.setdefault(content, question.file) != question.file:
            self.note("Questions that another file has too, kept once", question.label)
            return
        self._questions.append(question)

    def picture(self, name: str, content: bytes) -> str | None:
        """Store a picture, and return its address in the course.

        Return None if it is not a picture.

        Its name is made from its content. So equal pictures are stored once, and names never clash.
        """
        suffixes = (end for start, end in _PICTURE_STARTS.items() if content.startswith(start))
        suffix = next(suffixes, PurePosixPath(name).suffix.lower())
        if suffix not in _PICTURE_SUFFIXES or not content:
            return None
        url = f"{_PICTURES_FOLDER}/{sha256(content).hexdigest()[:16]}{suffix}"
        self.conversion.figures[url] = content
        return url

    def finish(self) -> Conversion:
        """The course, without any question in which `validate` would find an error."""
        file = self._course_file()
        while faults := _faults_by_problem(file):
            for index, fault in faults.items():
                self.note(LEFT_OUT, f"{self._questions[index].label}: {fault}")
            self._questions = [q for index, q in enumerate(self._questions) if index not in faults]
            file = self._course_file()
        for question in self._questions:
            for loss in question.losses:
                self.note(loss, question.label)
        text = json.dumps(file)
        figures = self.conversion.figures
        used = {part[:16] for part in text.split(f"{_PICTURES_FOLDER}/")}
        self.conversion.figures = {u: figures[u] for u in figures if PurePosixPath(u).stem in used}
        self.conversion.file = file
        return self.conversion

    def _course_file(self) -> dict[str, Any]:
        topics = list(dict.fromkeys(question.topic for question in self._questions))
        taken = FreeIds()  # a concept and a section are both goals, so they share no id
        names = Counter(topic.name for topic in topics)
        concepts = {}
        for topic in topics:
            if names[topic.name] == 1:
                concepts[topic] = taken.take(topic.wanted_id or slug(topic.name))
            else:
                concepts[topic] = taken.take(slug(f"{topic.section} {topic.name}"))
        titles = dict.fromkeys(topic.section for topic in topics if topic.section)
        sections = {title: taken.take(slug(title)) for title in titles}
        file = {
            "course": self._header,
            "sections": [{"id": id, "name": title} for title, id in sections.items()],
            "concepts": [
                filled(
                    {
                        "id": id,
                        "name": topic.name,
                        "section": sections.get(topic.section),
                        "x-description": topic.description,
                        IDENTIFIER: topic.identifier,
                    }
                )
                for topic, id in concepts.items()
            ],
            "problems": self._problems(concepts),
        }
        return filled(file)

    def _problems(self, concepts: dict[Topic, str]) -> list[Keys]:
        """Make the problems and their ids.

        An id does not depend on the question's position, so adding or moving a question changes no
        other id.
        """
        names = Counter((question.topic, question.name) for question in self._questions)
        taken, problems = FreeIds(), []
        for question in self._questions:
            concept, name = concepts[question.topic], question.name
            has_own_name = name and names[question.topic, name] == 1
            made_up = f"q-{_digest([concept, name if has_own_name else question.keys])[:10]}"
            id = taken.take(question.identifier or made_up)
            origin = filled({"x-name": name, IDENTIFIER: question.identifier})
            problems.append({"id": id, "concepts": [concept]} | question.keys | origin)
        return problems


def _digest(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()


def _faults_by_problem(file: dict[str, Any]) -> dict[int, str]:
    """The message of an error in each problem that has one, by the problem's index."""
    try:
        errors = validate(build_course(file)).errors
    except CourseError as error:
        errors = error.findings
    return {
        int(found.path[1]): found.message
        for found in errors
        if found.path[:1] == ("problems",) and found.rule != "unknown-plugin"
    }
