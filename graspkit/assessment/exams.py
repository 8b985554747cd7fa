"""Section exams: what they lock, their papers, and their marks.

A mark follows from the paper and the answers alone, so it is the same whichever workers recorded
them, and in whatever order they arrived.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf, isclose
from random import Random
from typing import NamedTuple

from graspkit.assessment.state import AssessmentState, Outcome, Reply, Sitting
from graspkit.bits import mask_of, members
from graspkit.course.catalog import Catalog, full_name
from graspkit.course.indexes import ConceptIndex, ConceptSet, ProblemIndex
from graspkit.course.model import Exam
from graspkit.events.assistance import is_unaided_right
from graspkit.events.opportunities import attempt_key, effective
from graspkit.events.types import (
    Answer,
    Event,
    ExamResult,
    ExamStart,
    ExamStrike,
    TaskKind,
    TaskSkip,
)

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

    def paper(
        self, state: AssessmentState, section: int, seen: int, helped: int, rng: Random
    ) -> list[int]:
        """The blueprint's questions, then others spread evenly over the section's concepts.

        The `helped` problems come last, as their next answer cannot count as unaided. Then those
        that were not on the last paper are preferred, and then those not among `seen`.
        """
        catalog, exam = self._catalog, self.exam(section)
        pool = [catalog.problem_at[name] for name in exam.problems]
        rng.shuffle(pool)
        last = set(self._problems(state.last_paper))
        pool.sort(key=lambda problem: (helped >> problem & 1, problem in last, seen >> problem & 1))

        paper: list[int] = []
        asked: Counter[int] = Counter()

        def take(problem: ProblemIndex) -> None:
            pool.remove(problem)
            paper.append(problem)
            asked.update(catalog.concepts_of[problem])

        def rank(problem: int) -> tuple[int, bool, int]:
            return helped >> problem & 1, problem in last, asked[catalog.concepts_of[problem][0]]

        for name, least in exam.blueprint.items():
            concept = catalog.concept_at[name]
            own = [problem for problem in pool if concept in catalog.concepts_of[problem]]
            for problem in own[: max(0, least - asked[concept])]:
                take(problem)
        left_to_vendor = sum(
            max(0, least - asked[catalog.concept_at[name]])
            for name, least in exam.blueprint.items()
        )
        while pool and len(paper) + left_to_vendor < exam.question_count:
            take(min(pool, key=rank))
        rng.shuffle(paper)
        return paper

    def own_questions(self, section: int, paper: Sequence[int]) -> list[ConceptIndex]:
        """A concept for each question that a paper lacks. The vendor asks those from their bank.

        The blueprint's come first. The rest go to the concepts that have been asked least.
        """
        catalog, exam = self._catalog, self.exam(section)
        asked = Counter(concept for problem in paper for concept in catalog.concepts_of[problem])
        least = Counter({catalog.concept_at[name]: n for name, n in exam.blueprint.items()})
        own = list((least - asked).elements())
        asked.update(own)
        while len(paper) + len(own) < exam.question_count:
            own.append(min(ConceptSet(self.sections[section]), key=asked.__getitem__))
            asked[own[-1]] += 1
        return own

    def exam(self, section: int) -> Exam:
        exam = self._catalog.sections[section].exam
        assert exam is not None
        return exam

    def first_question(self, section: int, paper: list[int], avoided: int) -> Question:
        return self._question(section, paper, self.own_questions(section, paper), (), avoided)

    def next_question(self, sitting: Sitting, avoided: int) -> Question:
        paper, closed = map(self._problems, (sitting.paper, sitting.closed))
        gone = avoided | mask_of(closed)
        return self._question(sitting.section, paper, sitting.own_questions, sitting.answers, gone)

    def _question(
        self,
        section: int,
        paper: list[int],
        own: Sequence[ConceptIndex],
        answers: Sequence[Reply],
        gone: int,
    ) -> Question:
        """The paper's next question, or a stand-in where that is avoided or unknown here."""
        catalog, concepts_of = self._catalog, self._catalog.concepts_of
        problem = next((problem for problem in paper if not gone >> problem & 1), None)
        if problem is None:
            if unasked := _unasked(own, answers):
                return unasked[0], None
            wanted = Counter([*(concepts_of[each][0] for each in paper), *own])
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
        if event.problem and event.step is not None:
            question = full_name(event.course, event.problem)
        else:  # a vendor may ask one template twice, so its name does not tell questions apart
            question = attempt_key(event.task) if event.task else event.id
        return Reply(
            id=event.id,
            kind=event.kind,
            question=question,
            concepts=concepts,
            problem=None if event.step is None else problem,
            passed=isinstance(event, Answer) and is_unaided_right(event.correct, event.assistance),
            at=event.at.timestamp(),
            happened=event.happened_at.timestamp(),
            arrived=event.arrived_at.timestamp(),
            at_given=event.at_given,
        )

    def start(self, state: AssessmentState, start: ExamStart) -> None:
        section = self.section_of(start)
        if section is None or section in state.passed:
            return
        terms = self.exam(section) if start.passing_score is None else start
        state.exam = Sitting(
            id=start.id,
            section=section,
            paper=tuple(full_name(start.course, name) for name in start.problems),
            passing_score=terms.passing_score or 0.0,
            time_limit=60.0 * (terms.time_limit_minutes or inf),
            started_at=start.at.timestamp(),
            received_at=(start.arrived_at if start.is_live else start.at).timestamp(),
            own_questions=tuple(
                self._concept_or_any(section, start.course, name)
                for name in start.own_questions or ()
            ),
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
        has_room = len(sitting.answers) < sitting.size and reply.question not in sitting.closed
        if belongs and has_room and sitting.is_in_time(reply):
            state.exam = replace(sitting, answers=(*sitting.answers, reply))

    def end(
        self, state: AssessmentState, result: ExamResult, missed: Collection[ConceptIndex]
    ) -> None:
        """`missed` are those of the result's concepts that can be reviewed."""
        if (section := self.section_of(result)) is None:
            return
        running = state.exam if state.exam and state.exam.section == section else None
        number = None
        if running and (result.passed or result.sitting in (None, running.id)):
            state.exam, number = None, state.sittings
        outcome = Outcome(section, number, result.passed, result.score, result.at.timestamp())
        state.outcomes += (outcome,)
        if result.passed:
            state.passed |= {section}
            state.owed = tuple(c for c in state.owed if not self.sections[section] >> c & 1)
        elif result.sitting is None or section not in state.passed:
            state.failed += (section,)
            state.owed = tuple(sorted({*state.owed, *missed}))

    def strike(self, state: AssessmentState, strike: ExamStrike) -> None:
        """With no question left, it is as if the sitting never began."""
        sitting = state.exam
        if sitting and sitting.id == strike.sitting and strike.question not in sitting.struck:
            answers = tuple(reply for reply in sitting.answers if reply.question != strike.question)
            sitting = replace(sitting, answers=answers, struck=(*sitting.struck, strike.question))
            state.exam = sitting if sitting.size else None

    def mark(self, sitting: Sitting) -> Mark:
        """An unanswered question is wrong."""
        answers = sitting.answers
        score = sum(reply.passed for reply in answers) / sitting.size if sitting.size else 0.0
        missed = {concept for reply in answers if not reply.passed for concept in reply.concepts}
        ended_at = max([sitting.started_at, *(reply.at for reply in answers)])
        if len(answers) < sitting.size:
            for problem in self._problems(set(sitting.paper) - sitting.closed):
                missed.update(self._catalog.concepts_of[problem])
            missed.update(_unasked(sitting.own_questions, answers))
            began = min(sitting.started_at, sitting.received_at)
            ended_at = max(ended_at, began + sitting.time_limit)
        passed = score >= sitting.passing_score
        return Mark(sitting, passed, score, () if passed else tuple(sorted(missed)), ended_at)

    def sittings(self, events: Sequence[Event]) -> list[tuple[Sitting, list[ExamResult]]]:
        """Each sitting in a learner's log, with the stored results that claim to be its own."""
        standing = effective(events)
        strikes = [event for event in standing if isinstance(event, ExamStrike)]
        state, found = AssessmentState(), dict[str, Sitting]()
        results: defaultdict[str, list[ExamResult]] = defaultdict(list)
        for event in standing:
            match event:
                case ExamStart():
                    self.start(state, event)
                    if state.exam and state.exam.id == event.id:
                        # One that loses every question is kept as this, so its result is voided.
                        found[event.id] = replace(
                            state.exam, paper=(), own_questions=(), answers=()
                        )
                    for strike in strikes:
                        self.strike(state, strike)
                case Answer(kind=TaskKind.EXAM) | TaskSkip(kind=TaskKind.EXAM):
                    self.answer(state, self.reply(event))
                case ExamResult():
                    if own := event.sitting or _sitting_ended_by(event, state.exam):
                        results[own].append(event)
                    self.end(state, event, ())
            if state.exam:
                found[state.exam.id] = state.exam
        return [(sitting, results[name]) for name, sitting in found.items()]

    def corrections(
        self, events: Sequence[Event]
    ) -> Iterator[tuple[list[ExamResult], Mark | None]]:
        """Results that late or voided answers have made wrong, and any mark to take their place."""
        for sitting, results in self.sittings(events):
            mark = self.mark(sitting)
            right = [
                result
                for result in results
                if (sitting.size and result.score == mark.score)
                # Striking a question takes no pass away.
                or (result.passed and not mark.passed and (sitting.struck or not sitting.size))
            ]
            if wrong := [result for result in results if result not in right[:1]]:
                yield wrong, mark if sitting.size and not right else None

    def section_of(self, event: ExamStart | ExamResult) -> int | None:
        """None if the course no longer has that section's exam."""
        section = self._catalog.find(self._catalog.section_at, event.course, event.section)
        return section if section in self.sections else None

    def _concept_or_any(self, section: int, course: str, name: str) -> ConceptIndex:
        """A paper keeps its size if one of its concepts leaves the course."""
        concept = self._catalog.find(self._catalog.concept_at, course, name)
        return ConceptSet(self.sections[section]).lowest() if concept is None else concept

    def _problems(self, questions: Iterable[str]) -> list[int]:
        """Those of these questions that this course has."""
        found = (self._catalog.find(self._catalog.problem_at, "", name) for name in questions)
        return [problem for problem in found if problem is not None]


def _unasked(own_questions: Sequence[ConceptIndex], answers: Sequence[Reply]) -> list[ConceptIndex]:
    """The concepts of the vendor's questions that are still to come, in order."""
    left = list(own_questions)
    for reply in answers:
        if reply.problem is None and reply.concepts and reply.concepts[0] in left:
            left.remove(reply.concepts[0])
    return left


def _sitting_ended_by(result: ExamResult, sitting: Sitting | None) -> str | None:
    """A result of format version 1 does not name its sitting, but came just as that was over."""
    if result.version == 1 and sitting:
        is_complete = len(sitting.answers) >= sitting.size
        deadline = sitting.started_at + sitting.time_limit
        if is_complete or isclose(result.at.timestamp(), deadline, rel_tol=1e-14):
            return sitting.id
    return None
