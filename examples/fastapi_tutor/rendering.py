"""Turns the course text in what the tutor returns into safe HTML. The shapes stay the same."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

from attrs import evolve

import graspkit as gk
from graspkit.course import TextFormat
from graspkit.course.model import lesson_file
from graspkit.grading import readable, with_numbered_gaps
from graspkit.render import to_html

from .material import course_file

Block = Mapping[str, Any]

LESSON_FORMATS = {".html": "html", ".md": "markdown", ".txt": "text"}


def view_in_html(view: gk.TaskView) -> gk.TaskView:
    question, lesson, exam = view.question, view.lesson, view.exam
    hints = (evolve(hint, text=html(hint.text, question.text_format)) for hint in view.hints)
    return evolve(
        view,
        question=question and question_in_html(question),
        hints=tuple(hints),
        lesson=lesson and evolve(lesson, parts=tuple(map(lesson_part_in_html, lesson.parts))),
        exam=exam and exam_in_html(exam),
    )


def question_in_html(question: gk.ProblemView) -> gk.ProblemView:
    question, text_format = with_numbered_gaps(question), question.text_format
    return evolve(
        question,
        stem=html(question.stem, text_format),
        question=html(question.question, text_format),
        options=options_in_html(question.options, text_format),
        blanks=tuple(
            evolve(blank, options=options_in_html(blank.options, text_format))
            for blank in question.blanks
        ),
        left=options_in_html(question.left, text_format),
        content=blocks_in_html(question.content, text_format),
        text_format=TextFormat.HTML,
    )


def options_in_html(options: Iterable[str], text_format: str) -> tuple[str | None, ...]:
    return tuple(html(option, text_format, inline=True) for option in options)


def lesson_part_in_html(part: gk.LessonPart) -> gk.LessonPart:
    return evolve(
        part,
        instruction=lesson_in_html(part.instruction, part.text_format),
        instruction_content=blocks_in_html(part.instruction_content, part.text_format),
        worked_example=lesson_in_html(part.worked_example, part.text_format),
        worked_example_content=blocks_in_html(part.worked_example_content, part.text_format),
        text_format=TextFormat.HTML,
    )


def lesson_in_html(written: str | None, text_format: str) -> str | None:
    """A lesson is its text, or the name of a file that holds its text."""
    if not (name := lesson_file(written)):
        return html(written, text_format)
    if not (path := course_file(name, LESSON_FORMATS)):
        return html("This lesson is missing from the course.", "text")
    return html(path.read_text(encoding="utf-8-sig"), LESSON_FORMATS[path.suffix.lower()])


def exam_in_html(exam: gk.ExamView) -> gk.ExamView:
    return evolve(
        exam, instructions=html(exam.instructions, exam.text_format), text_format=TextFormat.HTML
    )


def result_in_html(result: gk.SubmitResult, question: gk.ProblemView) -> gk.SubmitResult:
    if result.grade is None:
        return result
    grade = evolve(
        result.grade,
        expected=expected_in_html(result.grade.expected, question),
        explanation=html(result.grade.explanation, question.text_format),
    )
    return evolve(result, grade=grade)


def expected_in_html(expected: Any, question: gk.ProblemView) -> Any:
    def option(text: str) -> str | None:
        return html(text, question.text_format, inline=True)

    match expected:
        case str() if question.type in ("number", "expression"):
            # A key may be LaTeX, or plain notation such as x^10, which LaTeX would get wrong.
            is_latex = "\\" in expected or "^{" in expected
            return html(f"$${expected}$$" if is_latex else readable(f"$${expected}$$"), "text")
        case str():
            return option(expected) if question.options else html(expected, "text")
        case tuple() if question.blanks:
            parts = (evolve(question, type=b.type, options=b.options) for b in question.blanks)
            return tuple(map(expected_in_html, expected, parts))
        case tuple():
            return tuple(map(option, expected))
        case Mapping():
            return {option(left): option(right) for left, right in expected.items()}
    return expected


def blocks_in_html(blocks: Iterable[Block], text_format: str) -> tuple[Block, ...]:
    def in_html(block: Block) -> Block:
        if block["type"] == "image":
            return {**block, "url": picture_url(block["url"])}
        if block["type"] == "callout":
            return {**block, "body": html(block["body"], text_format)}
        return block

    return tuple(map(in_html, blocks))


def html(text: str | None, text_format: str, *, inline: bool = False) -> str | None:
    return text and to_html(text, text_format, inline=inline, picture_url=picture_url)


def picture_url(name: str) -> str:
    if name.startswith(("https://", "http://")):
        return name
    return f"api/picture?{urlencode({'name': name})}"
