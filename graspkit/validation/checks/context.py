"""What a check is given, and what it gives back."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from graspkit.course.building import Layout
from graspkit.course.document import Place
from graspkit.course.model import Concept, KnowledgePoint, Problem, Step
from graspkit.course.question_types.base import KeyFault
from graspkit.course.sources import Sources
from graspkit.errors import GraspkitError
from graspkit.grading.templates import variant_of


class Fault(NamedTuple):
    """A finding that has no level yet."""

    rule: str
    place: Place
    message: str
    fix: str


class KeyedStep(NamedTuple):
    """A step with its key, or with the reason why the key does not fit."""

    problem: Problem
    step: Step
    place: Place
    key: Hashable | None  # as `QuestionType.key` gives it
    misfit: KeyFault | None


class CheckContext:
    """A course with the places of its parts, and the views of it that checks share."""

    def __init__(self, sources: Sources, layout: Layout) -> None:
        self.sources = sources
        self.layout = layout
        self.course = layout.course
        self.top = Place(sources.documents[0])
        self.files = {source.id: source.place for source in sources.courses}

    def lost(self, *keys: str) -> bool:
        """Whether a faulty value was left out under any of these keys."""
        return any(document.lost.intersection(keys) for document in self.sources.documents)

    def has_fault(self, *rules: str) -> bool:
        """Whether loading found a fault under any of these rules."""
        documents = self.sources.documents
        return any(found.rule in rules for document in documents for found in document.findings)

    def points(self) -> Iterator[tuple[Concept, KnowledgePoint, Place]]:
        for name, concept in self.course.concepts.items():
            for index, point in enumerate(concept.knowledge_points):
                yield concept, point, self.layout.concepts[name].at("knowledgePoints", index)

    @cached_property
    def questions(self) -> list[KeyedStep]:
        """Every step of every problem, in file order. One variant stands for each template."""
        questions = []
        for name, written in self.course.problems.items():
            whole = self.layout.problems[name]
            try:
                problem = variant_of(written, 0)
            except GraspkitError:  # `faulty_variants` reports it
                continue
            for index, step in enumerate(problem.steps):
                has_steps = whole.at("steps").value is not None
                place = whole.at("steps", index) if has_steps else whole
                questions.append(_question(problem, step, place))
        return questions

    @cached_property
    def inputs(self) -> list[KeyedStep]:
        """Everything that has its own key: every step, and every blank of a step."""
        inputs = []
        for question in self.questions:
            inputs.append(question)
            for index, blank in enumerate(question.step.blanks):
                place = self.field(question, "blanks").at(index)
                inputs.append(_question(question.problem, blank, place))
        return inputs

    @cached_property
    def problems_of(self) -> dict[str, list[Problem]]:
        """By concept, for those that have any."""
        problems: dict[str, list[Problem]] = {}
        for problem in self.course.problems.values():
            for name in problem.concepts:
                problems.setdefault(name, []).append(problem)
        return problems

    def field(self, question: KeyedStep, key: str) -> Place:
        """Where a step's field is written: a last step may take it from its problem."""
        own = question.place.at(key)
        inherited = self.layout.problems[question.problem.id].at(key)
        return inherited if own.value is None and inherited.value is not None else own


def _question(problem: Problem, step: Step, place: Place) -> KeyedStep:
    asked = step.question_type
    try:
        return KeyedStep(problem, step, place, asked.key() if asked.has_key else None, None)
    except KeyFault as misfit:
        return KeyedStep(problem, step, place, None, misfit)
