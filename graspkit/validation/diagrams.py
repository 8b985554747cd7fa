"""A course's prerequisite graph as Mermaid or Graphviz DOT text."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from graspkit.course.model import Concept, Course
from graspkit.errors import InputError, NotFoundError, suggestion
from graspkit.mastery.machine import MasteryState

# Light fills from the Okabe-Ito palette. The state is spelt out too, for print and screen readers.
_FILLS = {
    MasteryState.UNSTARTED: "#f2f2f2",
    MasteryState.IN_PROGRESS: "#bbe1f6",
    MasteryState.MASTERED: "#99d8c7",
    MasteryState.NEEDS_REVIEW: "#f5d999",
}
_LABEL_WIDTH = 28
# All that Mermaid could read as syntax, Markdown or HTML.
_MERMAID_SYNTAX = re.compile(
    r"(?![\w ,?'/().-])[\x00-\x7f]"
    r"|(?<![^\W_])[-_.]|[-_.](?![^\W_])"  # these are harmless inside a word
    r"|(?<=direction)\s"  # "direction TB" is a statement even within quotes
)
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")

States = Mapping[str, MasteryState]


class _Box(NamedTuple):
    """A course or a section, or with no title the whole picture."""

    title: str | None
    concepts: list[Concept]
    boxes: list["_Box"]


def diagram(course: Course, format: str = "mermaid", *, states: Any = None) -> str:
    """Draw the prerequisite graph, grouped by course and section.

    Args:
        course: A loaded course.
        format: `mermaid` or `dot`.
        states: What to colour the concepts by: `tutor.progress(learner)`, or a mapping of concept
            id to mastery state.

    Returns:
        The diagram's source text.

    Raises:
        InputError: The format is unknown, or `states` cannot be read.
        NotFoundError: `states` names a concept that the course lacks.
    """
    if not isinstance(course, Course):
        raise InputError(f"diagram takes a loaded course, not {type(course).__name__}.")
    if format not in ("mermaid", "dot"):
        raise InputError(f"There is no diagram format {format!r}. Use 'mermaid' or 'dot'.")
    draw = _mermaid if format == "mermaid" else _dot
    return "\n".join(draw(course, {} if states is None else _states(course, states))) + "\n"


def _states(course: Course, given: Any) -> States:
    listed = given if isinstance(given, Mapping) else getattr(given, "concepts", given)
    try:
        named: Any = listed if isinstance(listed, Mapping) else {s.concept: s for s in listed}
        states = {
            name: MasteryState(getattr(state, "mastery_state", state))
            for name, state in named.items()
        }
    except (TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"Cannot read `states` ({error}). Give tutor.progress(learner), or a mapping of "
            f"concept id to one of {', '.join(MasteryState)}."
        ) from None
    for name in states:
        if name not in course.concepts:
            hint = suggestion(str(name), course.concepts)
            raise NotFoundError(f"The course {course.id!r} has no concept {name!r}.{hint}")
    return dict.fromkeys(course.concepts, MasteryState.UNSTARTED) | states


def _boxes(course: Course) -> _Box:
    entries = course.manifest.courses if course.manifest else ()
    titles = {file.course.id: file.course.name for file in course.files}
    titles |= {entry.id: entry.name for entry in entries if entry.name}
    courses = {name: _Box(titles.get(name) or name, [], []) for name in course.courses}
    for section in course.sections.values():
        if members := [course.concepts[name] for name in section.concepts]:
            title = f"{section.name} (exam)" if section.exam else section.name
            courses[section.course].boxes.append(_Box(title, members, []))
    for concept in course.concepts.values():
        if concept.section is None:
            courses[concept.course].concepts.append(concept)
    if course.is_academy:
        return _Box(None, [], list(courses.values()))
    return courses[course.courses[0]]._replace(title=None)


def _label(concept: Concept, states: States) -> list[str]:
    """The name, and below it the state for a learner or the id for an author."""
    lines = textwrap.wrap(_visible(concept.name), _LABEL_WIDTH, break_on_hyphens=False)
    if states:
        return [*lines, f"({states[concept.id].replace('_', ' ')})"]
    return [*(lines if concept.name != concept.local_id else ()), _visible(concept.local_id)]


def _visible(text: str) -> str:
    return _INVISIBLE.sub(" ", text)


def _mermaid(course: Course, states: States) -> Iterator[str]:
    nodes = {name: f"n{number}" for number, name in enumerate(course.concepts)}

    def text(*lines: str) -> str:
        escaped = (_MERMAID_SYNTAX.sub(lambda mark: f"#{ord(mark[0])};", line) for line in lines)
        return '["' + ("<br>".join(escaped).strip() or "#32;") + '"]'

    def contents(box: _Box, name: str, indent: str) -> Iterator[str]:
        for concept in box.concepts:
            style = f":::{states[concept.id]}" if states else ""
            yield f"{indent}{nodes[concept.id]}{text(*_label(concept, states))}{style}"
        for number, inner in enumerate(box.boxes):
            yield f"{indent}subgraph {name}_{number}{text(_visible(inner.title or ''))}"
            yield from contents(inner, f"{name}_{number}", indent + "  ")
            yield f"{indent}end"

    yield "flowchart TB"
    yield from contents(_boxes(course), "group", "  ")
    for name, concept in course.concepts.items():
        yield from (f"  {nodes[need]} --> {nodes[name]}" for need in concept.prerequisites)
    for state, fill in _FILLS.items() if states else ():
        yield f"  classDef {state} fill:{fill},stroke:#555,color:#000"


def _dot(course: Course, states: States) -> Iterator[str]:
    nodes = {name: f"n{number}" for number, name in enumerate(course.concepts)}

    def text(*lines: str) -> str:
        # Graphviz reads HTML entities in plain labels too.
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
        return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'

    def contents(box: _Box, name: str, indent: str) -> Iterator[str]:
        for concept in box.concepts:
            fill = f', fillcolor="{_FILLS[states[concept.id]]}"' if states else ""
            yield f"{indent}{nodes[concept.id]} [label={text(*_label(concept, states))}{fill}];"
        for number, inner in enumerate(box.boxes):
            yield f"{indent}subgraph {name}_{number} {{"
            yield f"{indent}  label={text(_visible(inner.title or ''))};"
            yield from contents(inner, f"{name}_{number}", indent + "  ")
            yield f"{indent}}}"

    yield "digraph course {"
    yield '  graph [fontname="Helvetica", style=rounded, color="#999999", newrank=true];'
    yield '  node [fontname="Helvetica", shape=box, style="rounded,filled", fillcolor=white];'
    yield '  edge [color="#555555"];'
    yield from contents(_boxes(course), "cluster", "  ")
    for name, concept in course.concepts.items():
        yield from (f"  {nodes[need]} -> {nodes[name]};" for need in concept.prerequisites)
    yield "}"
