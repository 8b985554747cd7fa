"""A course's section exams: what they lock, and when a learner may sit one."""

from collections.abc import Collection, Iterable
from math import ceil, inf

import attrs

from graspkit.assessment.state import AssessmentState, Outcome
from graspkit.bits import mask_of
from graspkit.course.catalog import Catalog
from graspkit.course.indexes import ConceptSet, ProblemIndex
from graspkit.course.model import Exam
from graspkit.values import Value

# After this many failed sittings, an exam waits until there is no other open work.
SITTINGS_IN_A_TURN = 3


@attrs.frozen
class ExamStanding(Value):
    """Where a learner stands on a section's exam. A sitting that is under way is not part of it.

    Attributes:
        passed: Whether any result is a pass.
        score: That of the last pass, or of the last result if none passed.
        sittings: The number of results, those of exams taken elsewhere included.
    """

    passed: bool = False
    score: float | None = None
    sittings: int = 0


class Exams:
    """A course's exams. Concepts, problems and sections are `Catalog` positions."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        # The concepts of each section that has an exam, as a mask.
        self.sections = {
            number: mask_of(catalog.numbers(section.concepts))
            for number, section in enumerate(catalog.sections)
            if section.exam
        }

    def exam(self, section: int) -> Exam:
        exam = self.catalog.sections[section].exam
        assert exam is not None
        return exam

    def locking(self, section: int, passed: Collection[int]) -> list[int]:
        """The earlier sections of the same course whose exams are still to be passed."""
        sections = self.catalog.sections
        return [
            earlier
            for earlier in self.sections
            if earlier < section
            and earlier not in passed
            and sections[earlier].course == sections[section].course
        ]

    def of_goal(self, goal: ConceptSet) -> frozenset[int]:
        """The sections whose exams are part of a goal, because it holds all their concepts."""
        return frozenset(
            section
            for section, concepts in self.sections.items()
            if concepts and goal.mask & concepts == concepts
        )

    def ready(self, state: AssessmentState, mastered: int, now: float) -> list[int]:
        """The sections whose exams the learner may begin now, the least failed first."""
        ready = [
            section
            for section, concepts in self.sections.items()
            if section not in state.passed
            and mastered & concepts == concepts
            and not self.locking(section, state.passed)
            and self.opens_at(state, section) <= now
        ]
        return sorted(ready, key=lambda section: state.failed.count(section) // SITTINGS_IN_A_TURN)

    def opens_at(self, state: AssessmentState, section: int) -> float:
        """When the limits on retakes let the learner begin a sitting. Infinity means never."""
        exam = self.exam(section)
        ends = [outcome.at for outcome in state.outcomes if outcome.section == section]
        if exam.max_sittings is not None and len(ends) >= exam.max_sittings:
            return inf
        if ends and exam.retake_after_hours:
            return ceil(max(ends) + 3600 * exam.retake_after_hours)
        return -inf

    def standings(self, outcomes: Iterable[Outcome]) -> dict[str, ExamStanding]:
        """By section id, for the exams that have a result."""
        standings: dict[str, ExamStanding] = {}
        for outcome in outcomes:
            section = self.catalog.sections[outcome.section].id
            before = standings.get(section, ExamStanding())
            counts = before if before.passed and not outcome.passed else outcome
            standings[section] = ExamStanding(counts.passed, counts.score, before.sittings + 1)
        return standings

    def find(self, course: str, stored_id: str) -> int | None:
        """The section that an event of `course` names, if it still has an exam."""
        section = self.catalog.find(self.catalog.section_at, course, stored_id)
        return section if section in self.sections else None

    def problems(self, questions: Iterable[str]) -> list[ProblemIndex]:
        """The problems of those of a paper's questions that this course has."""
        found = (self.catalog.find(self.catalog.problem_at, "", name) for name in questions)
        return [problem for problem in found if problem is not None]
