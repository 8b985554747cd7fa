"""Finds lessons and pictures that a course names, but that are not there."""

import html
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from graspkit.course.document import Place
from graspkit.course.findings import quoted
from graspkit.course.model import TextFormat, lesson_file
from graspkit.validation.checks.context import CheckContext, Fault
from graspkit.validation.checks.texts import texts_below

_PICTURE = {
    TextFormat.MARKDOWN: re.compile(
        r"(?<!\\)!\[[^][]*\]\(\s*(?:<([^<>]+)>|((?:[^\s()]|\([^\s()]*\))+))"
    ),
    TextFormat.HTML: re.compile(r"""(?i)<img\b[^<>]*?\ssrc\s*=\s*(?:"([^"]+)"|'([^']+)')"""),
}
_CODE_OR_FORMULA = re.compile(r"```.*?```|`[^`]*`|\$\$.*?\$\$", re.S)
# An address on the web, a path from the root of the app's site, or one that a template fills in.
_NOT_A_FILE = re.compile(r"^[a-zA-Z][\w+.-]*:|^/|\{\{")


def missing_lessons(context: CheckContext) -> Iterator[Fault]:
    if not context.top.document.text:  # built from objects, so it has no folder
        return
    for concept, point, place in context.points():
        for key, text in (
            ("instruction", point.instruction),
            ("workedExample", point.worked_example),
        ):
            path = lesson_file(text)
            if path and not _exists(path, concept.course, context):
                message = f"The lesson file {quoted(path)} does not exist."
                fix = "Add it, relative to the course file, or write the lesson here."
                yield Fault("missing-lesson", place.at(key), message, fix)


def missing_images(context: CheckContext) -> Iterator[Fault]:
    """Each missing file is reported once, however often it is used."""
    if not context.top.document.text:
        return
    checked: set[tuple[str, str]] = set()
    for course, url, place in _pictures(context):
        if _NOT_A_FILE.search(url) or (course, url) in checked:
            continue
        checked.add((course, url))
        spellings = (url, unquote(re.split("[?#]", url)[0]))
        if not any(_exists(path, course, context) for path in spellings):
            message = f"The picture {quoted(url)} does not exist."
            fix = "Add it, relative to the course file, or give its full address."
            yield Fault("missing-image", place, message, fix)


def _exists(path: str, course: str, context: CheckContext) -> bool:
    """Whether the path leads to a file, from the course file's folder or from its manifest's."""
    folders = (os.path.dirname(top.document.file) for top in (context.files[course], context.top))
    return any(os.path.isfile(os.path.join(folder, path)) for folder in folders)


def _pictures(context: CheckContext) -> Iterator[tuple[str, str, Place]]:
    """The course, address and place of each picture in a problem or a lesson."""
    found: list[tuple[str, Iterator[tuple[str, Place]]]] = []
    for name, problem in context.course.problems.items():
        place = context.layout.problems[name]
        found.append((problem.course, _in_blocks(problem.content, place.at("content"))))
        found.append((problem.course, _in_text(place, problem.text_format)))
    for problem, step, place, *_ in context.questions:
        found.append((problem.course, _in_blocks(step.content, place.at("content"))))
    for concept, point, place in context.points():
        lessons = {
            "instructionContent": point.instruction_content,
            "workedExampleContent": point.worked_example_content,
        }
        found += [(concept.course, _in_blocks(each, place.at(k))) for k, each in lessons.items()]
        found.append((concept.course, _in_text(place, point.text_format, without="problems")))
    for course, pictures in found:
        for url, place in pictures:
            yield course, url, place


def _in_blocks(blocks: Sequence[Mapping[str, Any]], place: Place) -> Iterator[tuple[str, Place]]:
    for index, block in enumerate(blocks):
        if block["type"] == "image":
            yield block["url"], place.at(index, "url")


def _in_text(
    place: Place, text_format: TextFormat, without: str = ""
) -> Iterator[tuple[str, Place]]:
    if text_format not in _PICTURE:
        return
    for text in texts_below(place):
        is_shown = text.key not in ("correct", "accept")
        if is_shown and text.place.path[len(place.path)] != without:
            for groups in _PICTURE[text_format].findall(_CODE_OR_FORMULA.sub("", text.value)):
                yield html.unescape("".join(groups)), text.place
