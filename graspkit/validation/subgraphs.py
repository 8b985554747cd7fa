"""Chooses the part of a prerequisite graph to draw: a goal, a section or a neighbourhood."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from graspkit.course.model import Concept, Course
from graspkit.errors import InputError, NotFoundError, suggestion

Edge = tuple[str, str]  # a prerequisite, and the concept that needs it
T = TypeVar("T")


class Subgraph(NamedTuple):
    """Concepts in file order. Those in `context` were not asked for, but are linked to the rest."""

    concepts: Mapping[str, Concept]
    edges: list[Edge]
    context: frozenset[str]


def subgraph(
    course: Course,
    *,
    goal: str | None = None,
    section: str | None = None,
    around: str | None = None,
    depth: int | None = None,
) -> Subgraph:
    """The part that the arguments of `diagram` describe. With none, it is the whole graph."""
    parts_named = sum(name is not None for name in (goal, section, around))
    if parts_named > 1:
        raise InputError("Name only one goal, section or concept to draw.")
    if depth is not None and (not parts_named or type(depth) is not int or depth < 0):
        raise InputError("A depth is a whole number from 0, for a goal, a section or a concept.")
    needs = {name: concept.prerequisites for name, concept in course.concepts.items()}
    steps = 1 if depth is None else depth
    if goal is not None:
        chosen = _named("goal", goal, _goals(course))
        shown = _reached(chosen, needs, len(needs) if depth is None else depth)
    elif section is not None:
        chosen = _named("section", section, course.sections).concepts
        shown = _reached(chosen, needs, steps)
    elif around is not None:
        chosen = (_named("concept", around, course.concepts).id,)
        shown = _reached(chosen, needs, steps) | _reached(chosen, course.graph.succ, steps)
    else:
        chosen, shown = tuple(needs), set(needs)
    concepts = {name: concept for name, concept in course.concepts.items() if name in shown}
    edges = [(need, name) for name in concepts for need in needs[name] if need in shown]
    return Subgraph(concepts, edges, frozenset(shown.difference(chosen)))


def _goals(course: Course) -> dict[str, tuple[str, ...]]:
    """The concepts of each goal. A section is a goal too, and so is a course of an academy."""
    courses = {
        name: tuple(concept.id for concept in course.concepts.values() if concept.course == name)
        for name in (course.courses if course.is_academy else ())
    }
    sections = {name: section.concepts for name, section in course.sections.items()}
    return courses | sections | {name: goal.concepts for name, goal in course.goals.items()}


def _named(noun: str, name: str, known: Mapping[str, T]) -> T:
    if not isinstance(name, str) or name not in known:
        raise NotFoundError(f"The course has no {noun} {name!r}.{suggestion(str(name), known)}")
    return known[name]


def _reached(start: Iterable[str], links: Mapping[str, Iterable[str]], steps: int) -> set[str]:
    """The start, and all that is at most this many links away from it."""
    reached = set(start)
    latest = reached.copy()
    while latest and steps:
        latest = {other for name in latest for other in links[name]} - reached
        reached |= latest
        steps -= 1
    return reached
