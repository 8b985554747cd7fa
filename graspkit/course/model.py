"""A loaded course: frozen, with every reference resolved and every default filled in.

In an academy each `id` is `course-id:local-id`; in a single course it is the local id.
A prerequisite edge points from the prerequisite to its dependent.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import attrs

from graspkit.course.policy import DiagnosticPolicy, PluginChoice, Policy, Profile
from graspkit.course.problem_types import QUESTION_TYPES
from graspkit.course.problem_types import ProblemType as ProblemType
from graspkit.course.question_types.base import QuestionType
from graspkit.course.question_types.choice import Untyped
from graspkit.course.text_formats import TextFormat as TextFormat
from graspkit.course.variables import Variable
from graspkit.values import NOT_IN_JSON, Value

if TYPE_CHECKING:
    import networkx as nx

    from graspkit.course.specs import AcademyFile, CourseFile

_IS_PATH = re.compile(r"[\w./-]+\.(?:md|txt|html)", re.IGNORECASE).fullmatch
_EMPTY: Mapping[str, Any] = MappingProxyType({})


@attrs.frozen
class Step(Value):
    """One thing to answer. `correct` is the key as the author wrote it.

    `case_sensitive` and `shuffle` are None where the author left them to the grader's default.
    `hint_levels` says how much help each of `hints` is: `hint`, `example` or `answer`.
    A key that was written as a list is joined with commas. Each of `blanks` is a step too, with
    only the fields that mark an answer.
    """

    concepts: tuple[str, ...]
    question: str | None = None
    type: ProblemType | None = None
    options: tuple[str, ...] = ()
    correct: str | None = None
    explanation: str | None = None
    hints: tuple[str, ...] = ()
    extra: Mapping[str, Any] = attrs.field(default=_EMPTY, hash=False)
    content: tuple[Mapping[str, Any], ...] = attrs.field(default=(), hash=False)
    accept: tuple[str, ...] = ()
    tolerance: float | None = None
    case_sensitive: bool | None = None
    shuffle: bool | None = None
    require_form: bool | str | None = None  # the one text it takes is "simplified"
    grader: PluginChoice | None = None
    hint_levels: tuple[str, ...] = ()
    ignore_accents: bool | None = None
    blanks: tuple["Step", ...] = ()
    pass_score: float = 1.0  # the policy's, on a step whose answer can be partly right

    def hint_level(self, index: int) -> str:
        """The assistance that `hints[index]` counts as. It is `hint` where none is stated."""
        return self.hint_levels[index] if index < len(self.hint_levels) else "hint"

    @property
    def question_type(self) -> QuestionType:
        """What checks, shows and marks this step."""
        return (QUESTION_TYPES[self.type] if self.type else Untyped)(self)

    @property
    def blind_chance(self) -> float:
        """The chance that a blind guess is right. 0 where the answer is typed, or is not known."""
        return self.question_type.blind_chance


@attrs.frozen
class Problem(Value):
    """A list of steps to take in order.

    A problem in a knowledge point has one step, which holds its question and content.

    A problem with `variables` is a template. A task's problem is one of its variants: the formulas
    are filled in, there are no `variables`, and `variant` names the values that were used.
    """

    id: str
    course: str
    local_id: str
    steps: tuple[Step, ...]
    concepts: tuple[str, ...]  # of all steps, once each, in order of first use
    question: str | None = None
    difficulty: int = 3
    knowledge_point: str | None = None
    extra: Mapping[str, Any] = attrs.field(default=_EMPTY, hash=False)
    content: tuple[Mapping[str, Any], ...] = attrs.field(default=(), hash=False)
    locale: str | None = None  # copied from its course, so that a problem can be marked by itself
    text_format: TextFormat = TextFormat.TEXT  # its own, or else its course's
    variables: tuple[Variable, ...] = ()
    variant: str | None = None


@attrs.frozen
class KnowledgePoint(Value):
    """A small lesson within a concept, and the problems that practise it."""

    id: str
    problems: tuple[Problem, ...] = ()
    instruction: str | None = None
    worked_example: str | None = None
    instruction_content: tuple[Mapping[str, Any], ...] = attrs.field(default=(), hash=False)
    worked_example_content: tuple[Mapping[str, Any], ...] = attrs.field(default=(), hash=False)
    extra: Mapping[str, Any] = attrs.field(default=_EMPTY, hash=False)
    text_format: TextFormat = TextFormat.TEXT  # copied from its course


def lesson_file(lesson: str | None) -> str | None:
    """The path of a lesson file, if an instruction or worked example consists only of that path."""
    text = (lesson or "").strip()
    return text if _IS_PATH(text) else None


@attrs.frozen
class Concept(Value):
    """What mastery is tracked for."""

    id: str
    course: str
    local_id: str
    name: str  # the local id, where the file gives no name
    policy: Policy
    # The `BktParameters` fields that this concept sets itself. They take priority over a fitted
    # model.
    own_bkt: Mapping[str, float] = attrs.field(default=_EMPTY, hash=False)
    prerequisites: tuple[str, ...] = ()
    encompassing: Mapping[str, float] = attrs.field(default=_EMPTY, hash=False)
    knowledge_points: tuple[KnowledgePoint, ...] = ()
    renamed_from: tuple[str, ...] = ()  # local ids
    section: str | None = None
    difficulty: int | None = None
    estimated_minutes: int | None = None
    tags: tuple[str, ...] = ()
    source_ref: str | None = None
    extra: Mapping[str, Any] = attrs.field(default=_EMPTY, hash=False)


@attrs.frozen
class Exam(Value):
    """An enabled section exam. `blueprint` maps a concept to its least number of questions."""

    passing_score: float = 0.75
    question_count: int = 10
    time_limit_minutes: int | None = None
    blueprint: Mapping[str, int] = attrs.field(default=_EMPTY, hash=False)
    instructions: str | None = None
    problems: tuple[str, ...] = ()  # the ids of those it may ask
    text_format: TextFormat = TextFormat.TEXT  # of the instructions: its course's
    max_sittings: int | None = None
    retake_after_hours: float | None = None


@attrs.frozen
class Section(Value):
    """A group of concepts. Its exam, if it has one, locks the later sections of its course."""

    id: str
    course: str
    local_id: str
    name: str
    concepts: tuple[str, ...] = ()
    exam: Exam | None = None
    description: str | None = None
    extra: Mapping[str, Any] = attrs.field(default=_EMPTY, hash=False)


@attrs.frozen
class Goal(Value):
    """A named set of concepts to work towards, such as a lesson or a syllabus."""

    id: str
    name: str
    concepts: tuple[str, ...]
    course: str
    local_id: str
    description: str | None = None
    extra: Mapping[str, Any] = attrs.field(default=_EMPTY, hash=False)


@attrs.frozen(slots=False, eq=False, repr=False)
class Course(Value):
    """One course, or an academy of several. The mappings are read-only and in file order."""

    id: str
    name: str
    courses: tuple[str, ...]  # the ids of the course files it is made of
    concepts: Mapping[str, Concept]
    problems: Mapping[str, Problem]
    order: tuple[str, ...]  # concept ids, prerequisites first and otherwise in file order
    sections: Mapping[str, Section] = _EMPTY
    policy: Policy = attrs.Factory(Policy)
    diagnostic: DiagnosticPolicy = attrs.Factory(DiagnosticPolicy)
    is_academy: bool = False
    version: str | None = None
    description: str | None = None
    extra: Mapping[str, Any] = _EMPTY
    goals: Mapping[str, Goal] = _EMPTY
    locale: str | None = None
    text_format: TextFormat = TextFormat.TEXT  # in an academy, the first course's
    profiles: Mapping[str, Profile] = _EMPTY
    # What the author wrote, from which the course is written back.
    manifest: "AcademyFile | None" = attrs.field(default=None, metadata=NOT_IN_JSON)
    files: "tuple[CourseFile, ...]" = attrs.field(default=(), metadata=NOT_IN_JSON)

    @cached_property
    def graph(self) -> "nx.DiGraph[str]":
        """The frozen prerequisite graph. Built on first use, as networkx is slow to import."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.concepts)
        graph.add_edges_from(
            (prerequisite, concept.id)
            for concept in self.concepts.values()
            for prerequisite in concept.prerequisites
        )
        nx.freeze(graph)
        return graph

    def __repr__(self) -> str:
        return f"<Course {self.id!r}: {len(self.concepts)} concepts, {len(self.problems)} problems>"
