"""A course's prerequisite graph as Mermaid or Graphviz DOT text."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from graspkit.course.model import Concept, Course
from graspkit.errors import InputError, NotFoundError, suggestion
from graspkit.mastery.machine import MasteryState
from graspkit.validation.subgraphs import Edge, Subgraph, subgraph

# Light fills from the Okabe-Ito palette. The state is spelt out too, for print and screen readers.
_FILLS = {
    MasteryState.UNSTARTED: "#f2f2f2",
    MasteryState.IN_PROGRESS: "#bbe1f6",
    MasteryState.MASTERED: "#99d8c7",
    MasteryState.NEEDS_REVIEW: "#f5d999",
}
_LABEL_WIDTH = 28
_ID_LINE = re.compile(r".{1,36}$|.{1,36}[-_/. ]|.+")  # a long id is broken between its words
_WIDEST_ROW = 8  # a graph with a wider row is drawn from left to right, which takes less room
# All that Mermaid could read as syntax, Markdown or HTML.
_MERMAID_SYNTAX = re.compile(
    r"(?![\w ,?'/().-])[\x00-\x7f]"
    r"|(?<![^\W_])[-_.]|[-_.](?![^\W_])"  # these are harmless inside a word
    r"|(?<=direction)\s"  # "direction TB" is a statement even within quotes
)
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")

States = Mapping[str, MasteryState]


class _Box(NamedTuple):
    """A course or a section. The box with no title is the whole picture."""

    title: str | None
    concepts: list[Concept]
    boxes: list["_Box"]


class _Picture(NamedTuple):
    """What to draw. Concepts in `context` are there only because of their edges to the others."""

    box: _Box
    nodes: Mapping[str, str]  # for each concept's id, its name in the diagram
    edges: list[Edge]
    context: frozenset[str]
    states: States
    is_wide: bool


def diagram(
    course: Course,
    format: str = "mermaid",
    *,
    states: Any = None,
    goal: str | None = None,
    section: str | None = None,
    around: str | None = None,
    depth: int | None = None,
) -> str:
    """Draw the prerequisite graph, or one part of it, grouped by course and section.

    Args:
        course: A loaded course.
        format: `mermaid` or `dot`.
        states: What to colour the concepts by: `tutor.progress(learner)`, or a mapping of concept
            id to mastery state.
        goal: Draw only this goal's concepts, and all that they need.
        section: Draw only this section's concepts, and their direct prerequisites.
        around: Draw only this concept, what it needs and what needs it.
        depth: How many edges to follow from the goal, section or concept.

    Returns:
        The diagram's source text.

    Raises:
        InputError: The format is unknown, `states` cannot be read, or two parts are named.
        NotFoundError: The course lacks a concept, goal or section that is named.
    """
    if not isinstance(course, Course):
        raise InputError(f"diagram takes a loaded course, not {type(course).__name__}.")
    if format not in ("mermaid", "dot"):
        raise InputError(f"There is no diagram format {format!r}. Use 'mermaid' or 'dot'.")
    part = subgraph(course, goal=goal, section=section, around=around, depth=depth)
    picture = _Picture(
        _boxes(course, part.concepts),
        {name: f"n{number}" for number, name in enumerate(part.concepts)},
        part.edges,
        part.context,
        {} if states is None else _states(course, states),
        _widest_row(course, part) > _WIDEST_ROW,
    )
    draw = _mermaid if format == "mermaid" else _dot
    return "\n".join(draw(picture)) + "\n"


def _widest_row(course: Course, part: Subgraph) -> int:
    """How many concepts would stand side by side, if each were just below its prerequisites."""
    rows: dict[str, int] = {}
    for name in filter(part.concepts.__contains__, course.order):
        needs = course.concepts[name].prerequisites
        rows[name] = 1 + max((rows.get(need, 0) for need in needs), default=0)
    return max(Counter(rows.values()).values(), default=0)


def _spacers(box: _Box, picture: _Picture) -> Iterator[Edge]:
    """Invisible edges that fold many unlinked concepts into a grid, in place of one long column.

    Graphviz's `pack` setting is meant for this, but it crashes `dot` on some large graphs.
    """
    linked = {name for edge in picture.edges for name in edge}
    unlinked = [concept.id for concept in box.concepts if concept.id not in linked]
    # A node is about three times as wide as it is high, so this makes the whole about square.
    columns = round(math.sqrt(len(picture.nodes) / 3))
    if len(unlinked) > _WIDEST_ROW:
        yield from (edge for index, edge in enumerate(pairwise(unlinked), 1) if index % columns)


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


def _boxes(course: Course, shown: Mapping[str, Concept]) -> _Box:
    entries = course.manifest.courses if course.manifest else ()
    titles = {file.course.id: file.course.name for file in course.files}
    titles |= {entry.id: entry.name for entry in entries if entry.name}
    courses = {name: _Box(titles.get(name) or name, [], []) for name in course.courses}
    for section in course.sections.values():
        if members := [shown[name] for name in section.concepts if name in shown]:
            title = f"{section.name} (exam)" if section.exam else section.name
            courses[section.course].boxes.append(_Box(title, members, []))
    for concept in shown.values():
        if concept.section is None:
            courses[concept.course].concepts.append(concept)
    if course.is_academy:
        return _Box(None, [], [box for box in courses.values() if box.concepts or box.boxes])
    return courses[course.courses[0]]._replace(title=None)


def _label(concept: Concept, states: States) -> list[str]:
    """The name, and below it the state for a learner or the id for an author."""
    lines = textwrap.wrap(_visible(concept.name), _LABEL_WIDTH, break_on_hyphens=False)
    if states:
        return [*lines, f"({states[concept.id].replace('_', ' ')})"]
    id_lines = _ID_LINE.findall(_visible(concept.local_id))
    return [*(lines if concept.name != concept.local_id else ()), *id_lines]


def _visible(text: str) -> str:
    return _INVISIBLE.sub(" ", text)


def _mermaid(picture: _Picture) -> Iterator[str]:
    nodes, states = picture.nodes, picture.states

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

    yield f"flowchart {'LR' if picture.is_wide else 'TB'}"
    yield from contents(picture.box, "group", "  ")
    yield from (f"  {nodes[need]} --> {nodes[name]}" for need, name in picture.edges)
    for name in filter(picture.context.__contains__, nodes):
        yield f"  style {nodes[name]} stroke-dasharray:4"
    for state, fill in _FILLS.items() if states else ():
        yield f"  classDef {state} fill:{fill},stroke:#555,color:#000"


def _dot(picture: _Picture) -> Iterator[str]:
    nodes, states = picture.nodes, picture.states

    def text(*lines: str) -> str:
        # Graphviz reads HTML entities in plain labels too.
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
        return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'

    def contents(box: _Box, name: str, indent: str) -> Iterator[str]:
        for concept in box.concepts:
            fill = f', fillcolor="{_FILLS[states[concept.id]]}"' if states else ""
            dashes = ', style="rounded,filled,dashed"' if concept.id in picture.context else ""
            label = text(*_label(concept, states))
            yield f"{indent}{nodes[concept.id]} [label={label}{fill}{dashes}];"
        for left, right in _spacers(box, picture):
            yield f"{indent}{nodes[left]} -> {nodes[right]} [style=invis];"
        for number, inner in enumerate(box.boxes):
            yield f"{indent}subgraph {name}_{number} {{"
            yield f"{indent}  label={text(_visible(inner.title or ''))};"
            yield from contents(inner, f"{name}_{number}", indent + "  ")
            yield f"{indent}}}"

    yield "digraph course {"
    yield '  graph [fontname="Helvetica", style=rounded, color="#999999", newrank=true];'
    yield '  node [fontname="Helvetica", shape=box, style="rounded,filled", fillcolor=white];'
    yield '  edge [color="#555555"];'
    if picture.is_wide:
        yield "  graph [rankdir=LR, nodesep=0.12];"
    yield from contents(picture.box, "cluster", "  ")
    yield from (f"  {nodes[need]} -> {nodes[name]};" for need, name in picture.edges)
    yield "}"
