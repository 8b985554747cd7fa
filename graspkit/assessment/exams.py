"""Section exams: what they lock, their papers, and their marks.

A mark follows from the paper and the answers alone, so it is the same whichever workers recorded
them, and in whatever order they arrived.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import inf, isclose
from random import Random
from typing import NamedTuple

from graspkit.assessment.state import AssessmentState, Reply, Sitting
from graspkit.bits import mask_of, members
from graspkit.course.catalog import Catalog
from graspkit.course.model import Exam
from graspkit.events.assistance import ASSISTED
from graspkit.events.opportunities import effective, voided_ids
from graspkit.events.types import Answer, Event, ExamResult, ExamStart, TaskKind, TaskSkip

# After this many failed sittings, an exam waits until there is no other open work.
SITTINGS_IN_A_TURN = 3

# A concept, and the problem to ask on it. With no problem, the app must ask one of its own.
Question = tuple[int, int | None]


class Mark(NamedTuple):
    sitting: Sitting
    passed: bool
    score: float
    missed: tuple[int, ...]  # the concepts to review before a retake
    ended_at: float


def question_name(course: str, stored_id: str) -> str:
    return stored_id if stored_id.startswith(":") else f":{course}:{stored_id}"


class Exams:
    """A course's exams. Concepts, problems and sections are `Catalog` positions."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # The concepts of each section that has an exam, as a mask.
        self.sections = {
            number: mask_of(catalog.numbers(section.concepts))
            for number, section in enumerate(catalog.sections)
            if section.exam
        }

    def locking(self, section: int, passed: Collection[int]) -> list[int]:
        """The earlier sections of the same course whose exams are still to be passed."""
        sections = self._catalog.sections
        return [
            earlier
            for earlier in self.sections
            if earlier < section
            and earlier not in passed
            and sections[earlier].course == sections[section].course
        ]

    def ready(self, state: AssessmentState, mastered: int) -> list[int]:
        """Unlocked sections that are wholly mastered and not passed, the least failed first."""
        ready = [
            section
            for section, concepts in self.sections.items()
            if section not in state.passed
            and mastered & concepts == concepts
            and not self.locking(section, state.passed)
        ]
        return sorted(ready, key=lambda section: state.failed.count(section) // SITTINGS_IN_A_TURN)

    def paper(self, state: AssessmentState, section: int, seen: int, rng: Random) -> list[int]:
        """The blueprint's questions, then others spread evenly over the section's concepts.

        Problems that were not on the last paper are preferred, then those not among `seen`.
        """
        catalog, exam = self._catalog, self.exam(section)
        pool = [catalog.problem_at[name] for name in exam.problems]
        rng.shuffle(pool)
        last = set(map(self._problem, state.last_paper))
        pool.sort(key=lambda problem: (problem in last, seen >> problem & 1))

        paper: list[int] = []
        asked: Counter[int] = Counter()

        def take(problem: int) -> None:
            pool.remove(problem)
            paper.append(problem)
            asked.update(catalog.concepts_of[problem])

        for name, least in exam.blueprint.items():
            concept = catalog.concept_at[name]
            own = [problem for problem in pool if concept in catalog.concepts_of[problem]]
            for problem in own[: max(0, least - asked[concept])]:
                take(problem)
        while pool and len(paper) < exam.question_count:
            take(min(pool, key=lambda p: (p in last, asked[catalog.concepts_of[p][0]])))
        rng.shuffle(paper)
        return paper

    def exam(self, section: int) -> Exam:
        exam = self._catalog.sections[section].exam
        assert exam is not None
        return exam

    def first_question(self, section: int, paper: list[int], avoided: int) -> Question:
        return self._question(section, paper, (), avoided)

    def next_question(self, sitting: Sitting, avoided: int) -> Question:
        paper = [problem for problem in map(self._problem, sitting.paper) if problem is not None]
        return self._question(sitting.section, paper, sitting.answers, avoided)

    def _question(
        self, section: int, paper: list[int], answers: Sequence[Reply], avoided: int
    ) -> Question:
        """The paper's next question, or a stand-in where that is avoided or unknown here."""
        catalog, concepts_of = self._catalog, self._catalog.concepts_of
        gone = avoided | mask_of(reply.problem for reply in answers if reply.problem is not None)
        problem = next((problem for problem in paper if not gone >> problem & 1), None)
        if problem is None:
            wanted = Counter(concepts_of[each][0] for each in paper)
            wanted.subtract(reply.concepts[0] for reply in answers if reply.concepts)
            bank = (catalog.problem_at[name] for name in self.exam(section).problems)
            spare = (each for each in bank if not gone >> each & 1)
            problem = max(spare, key=lambda each: wanted[concepts_of[each][0]], default=None)
            if problem is None:
                return max(members(self.sections[section]), key=wanted.__getitem__), None
        return concepts_of[problem][0], problem

    def reply(self, event: Answer | TaskSkip) -> Reply:
        concepts, problem = self._catalog.locate(event.course, event.concepts, event.problem)
        assert event.kind is not None
        unnamed = event.task or event.id
        return Reply(
            id=event.id,
            kind=event.kind,
            question=question_name(event.course, event.problem) if event.problem else unnamed,
            concepts=concepts,
            problem=problem,
            passed=bool(event.correct) and event.assistance not in ASSISTED,
            at=event.at.timestamp(),
            happened=event.happened_at.timestamp(),
            arrived=event.arrived_at.timestamp(),
        )

    def start(self, state: AssessmentState, start: ExamStart) -> None:
        section = self.section_of(start)
        if section is None or section in state.passed:
            return
        terms = self.exam(section) if start.passing_score is None else start
        state.exam = Sitting(
            id=start.id,
            section=section,
            paper=tuple(question_name(start.course, name) for name in start.problems),
            passing_score=terms.passing_score or 0.0,
            started_at=start.at.timestamp(),
            deadline=start.happened_at.timestamp() + 60.0 * (terms.time_limit_minutes or inf),
        )
        state.sittings, state.last_paper = state.sittings + 1, state.exam.paper
        for reply in state.release(start, TaskKind.EXAM):
            self.answer(state, reply)

    def answer(self, state: AssessmentState, reply: Reply) -> None:
        """Count the first answer to each question, if it is in time.

        One that is not on the paper, but is on the section's concepts, stands in for one that is.
        """
        if (sitting := state.exam) is None:
            state.hold(reply)
            return
        concepts = self.sections[sitting.section]
        belongs = reply.question in sitting.paper or any(concepts >> c & 1 for c in reply.concepts)
        repeats = any(reply.question == earlier.question for earlier in sitting.answers)
        if belongs and not repeats and not sitting.is_over(reply.happened):
            state.exam = replace(sitting, answers=(*sitting.answers, reply))

    def end(self, state: AssessmentState, result: ExamResult, missed: Collection[int]) -> None:
        """`missed` are those of the result's concepts that can be reviewed."""
        if (section := self.section_of(result)) is None:
            return
        running = state.exam if state.exam and state.exam.section == section else None
        if running and (result.passed or result.sitting in (None, running.id)):
            state.exam = None
        if result.passed:
            state.passed |= {section}
            state.owed = tuple(c for c in state.owed if not self.sections[section] >> c & 1)
        elif result.sitting is None or section not in state.passed:
            state.failed += (section,)
            state.owed = tuple(sorted({*state.owed, *missed}))

    def mark(self, sitting: Sitting, voided: Collection[str] = ()) -> Mark:
        """An unanswered question is wrong, unless it is among the `voided`, which are left out."""
        answers, concepts_of = sitting.answers, self._catalog.concepts_of
        size = len(sitting.paper) - len(voided)
        score = sum(reply.passed for reply in answers) / size if size > 0 else 0.0
        missed = {concept for reply in answers if not reply.passed for concept in reply.concepts}
        ended_at = max([sitting.started_at, *(reply.at for reply in answers)])
        if len(answers) < size:
            unanswered = [self._problem(name) for name in sitting.unanswered if name not in voided]
            missed.update(c for p in unanswered if p is not None for c in concepts_of[p])
            ended_at = max(ended_at, sitting.deadline)
        passed = score >= sitting.passing_score
        return Mark(sitting, passed, score, () if passed else tuple(sorted(missed)), ended_at)

    def sittings(self, events: Sequence[Event]) -> Iterator[tuple[Sitting, ExamResult | None]]:
        """Each sitting in a learner's log, with the result that ended it, if one has."""
        state = AssessmentState()
        for event in effective(events):
            sitting = state.exam
            match event:
                case ExamStart():
                    self.start(state, event)
                case Answer(kind=TaskKind.EXAM) | TaskSkip(kind=TaskKind.EXAM):
                    self.answer(state, self.reply(event))
                case ExamResult():
                    self.end(state, event, ())
                    if sitting and not state.exam:
                        yield sitting, event
        if state.exam:
            yield state.exam, None

    def corrections(self, events: Sequence[Event]) -> Iterator[tuple[ExamResult, Mark]]:
        """The stored results that late or voided answers have made wrong, with the right marks."""
        ids = voided_ids(events)
        taken_out = [
            self.reply(event)
            for event in events
            if event.id in ids
            and isinstance(event, Answer | TaskSkip)
            and event.kind is TaskKind.EXAM
        ]
        for sitting, result in self.sittings(events):
            if result is None:
                continue
            ended_at = result.at.timestamp()
            voided = {r.question for r in taken_out if sitting.started_at <= r.at <= ended_at}
            voided -= {reply.question for reply in sitting.answers}
            left = len(sitting.paper) - len(sitting.answers)
            mark = self.mark(sitting, sorted(voided)[:left])
            # A version 1 result does not name its sitting, but came exactly when that was over.
            was_over = len(voided) >= left or isclose(ended_at, sitting.deadline, rel_tol=1e-14)
            is_ours = result.sitting == sitting.id or (result.version == 1 and was_over)
            keeps_its_pass = bool(voided) and result.passed and not mark.passed
            if is_ours and sitting.answers and mark.score != result.score and not keeps_its_pass:
                yield result, mark

    def section_of(self, event: ExamStart | ExamResult) -> int | None:
        """None if the course no longer has that section's exam."""
        section = self._catalog.find(self._catalog.section_at, event.course, event.section)
        return section if section in self.sections else None

    def _problem(self, question: str) -> int | None:
        return self._catalog.find(self._catalog.problem_at, "", question)
