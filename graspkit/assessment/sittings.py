"""What each event does to a sitting, and the sittings that a learner's log holds."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from math import inf, isclose

from graspkit.assessment.exams import Exams
from graspkit.assessment.state import AssessmentState, Outcome, Reply, Sitting
from graspkit.course.catalog import full_name
from graspkit.course.indexes import ConceptIndex, ConceptSet
from graspkit.events.assistance import is_unaided_right
from graspkit.events.opportunities import attempt_key, effective
from graspkit.events.types import (
    Answer,
    Event,
    ExamExtension,
    ExamResult,
    ExamStart,
    ExamStrike,
    TaskKind,
    TaskSkip,
)


class Sittings:
    def __init__(self, exams: Exams) -> None:
        self._exams, self._catalog = exams, exams.catalog

    def reply(self, event: Answer | TaskSkip) -> Reply:
        concepts, problem = self._catalog.locate(event.course, event.concepts, event.problem)
        assert event.kind is not None
        if event.problem and event.step is not None:
            question = full_name(event.course, event.problem)
        else:  # an app may ask one template twice, so its name does not tell questions apart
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
        section = self._exams.find(start.course, start.section)
        if section is None or section in state.passed:
            return
        terms = self._exams.exam(section) if start.passing_score is None else start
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
            is_invigilated=bool(start.is_invigilated),
        )
        state.sittings, state.last_paper = state.sittings + 1, state.exam.paper
        for reply in state.release(start, TaskKind.EXAM):
            self.answer(state, reply)

    def answer(self, state: AssessmentState, reply: Reply) -> None:
        """Count the first answer to each question, if it is in time.

        An answer to a question that is not on the paper also counts, if it is on the section's
        concepts. It replaces one of the paper's questions.
        """
        if (sitting := state.exam) is None:
            state.hold(reply)
            return
        concepts = self._exams.sections[sitting.section]
        belongs = reply.question in sitting.paper or any(concepts >> c & 1 for c in reply.concepts)
        has_room = len(sitting.answers) < sitting.size and reply.question not in sitting.closed
        if belongs and has_room and sitting.is_in_time(reply):
            state.exam = replace(sitting, answers=(*sitting.answers, reply))

    def end(
        self, state: AssessmentState, result: ExamResult, missed: Collection[ConceptIndex]
    ) -> None:
        """Apply an exam result. `missed` are those of its concepts that can be reviewed."""
        if (section := self._exams.find(result.course, result.section)) is None:
            return
        running = state.exam if state.exam and state.exam.section == section else None
        number = None
        if running and (result.passed or result.sitting in (None, running.id)):
            state.exam, number = None, state.sittings
        outcome = Outcome(section, number, result.passed, result.score, result.at.timestamp())
        state.outcomes += (outcome,)
        if result.passed:
            state.passed |= {section}
            state.owed = tuple(c for c in state.owed if not self._exams.sections[section] >> c & 1)
        elif result.sitting is None or section not in state.passed:
            state.failed += (section,)
            state.owed = tuple(sorted({*state.owed, *missed}))

    def extend(self, state: AssessmentState, extension: ExamExtension) -> None:
        """Give the sitting its new time limit, and any earlier start that the invigilator gave."""
        if not (sitting := state.exam) or sitting.id != extension.sitting:
            return
        stated = (extension.stated_at or extension.at).timestamp()
        sitting = replace(
            sitting,
            time_limit=60.0 * (extension.time_limit_minutes or inf),
            time_used=max(sitting.time_used, sitting.started_at - stated),
            is_invigilated=True,
        )
        kept = (
            r for r in sitting.answers if r.question in sitting.credited or sitting.is_in_time(r)
        )
        state.exam = replace(sitting, answers=tuple(kept))

    def strike(self, state: AssessmentState, strike: ExamStrike) -> None:
        """Take a question off the paper, or count it as right.

        With no question left, it is as if the sitting never began.
        """
        sitting, question = state.exam, strike.question
        if not sitting or sitting.id != strike.sitting or question in sitting.credited:
            return
        answers = tuple(reply for reply in sitting.answers if reply.question != question)
        struck = tuple(each for each in sitting.struck if each != question)
        if strike.gives_credit:
            answers += (self._credit(sitting, strike),)
            sitting = replace(sitting, credited=(*sitting.credited, question))
        else:
            struck += (question,)
        sitting = replace(sitting, answers=answers, struck=struck)
        state.exam = sitting if sitting.size else None

    def in_log(self, events: Sequence[Event]) -> list[tuple[Sitting, list[ExamResult]]]:
        """Each sitting in a learner's log, with the results that were stored for it."""
        standing = effective(events)
        # Extensions and strikes apply from a sitting's start, even if they came after its result.
        extensions = [event for event in standing if isinstance(event, ExamExtension)]
        strikes = [event for event in standing if isinstance(event, ExamStrike)]
        strikes.sort(key=lambda strike: not strike.gives_credit)  # credit wins, whenever it came
        state, found = AssessmentState(), dict[str, Sitting]()
        results: defaultdict[str, list[ExamResult]] = defaultdict(list)
        for event in standing:
            match event:
                case ExamStart():
                    self.start(state, event)
                    if state.exam and state.exam.id == event.id:
                        # If every question is struck, this empty sitting remains, so that its
                        # result gets voided.
                        found[event.id] = replace(
                            state.exam, paper=(), own_questions=(), answers=()
                        )
                    for extension in extensions:
                        self.extend(state, extension)
                    for strike in strikes:
                        self.strike(state, strike)
                case Answer(kind=TaskKind.EXAM) | TaskSkip(kind=TaskKind.EXAM):
                    self.answer(state, self.reply(event))
                case ExamResult():
                    if own := event.sitting or _sitting_ended_by(event, state.exam):
                        results[own].append(event)
                    if not (state.exam and state.exam.was_extended_past(event)):
                        self.end(state, event, ())
            if state.exam:
                found[state.exam.id] = state.exam
        return [(sitting, results[name]) for name, sitting in found.items()]

    def _credit(self, sitting: Sitting, strike: ExamStrike) -> Reply:
        """A right answer, which takes the place of whatever the learner gave."""
        concepts, problem = self._catalog.locate(strike.course, strike.concepts, strike.question)
        at = sitting.started_at
        return Reply(
            id=strike.id,
            kind=TaskKind.EXAM,
            question=strike.question,
            concepts=concepts,
            problem=problem,
            passed=True,
            at=at,
            happened=at,
            arrived=at,
            at_given=False,
        )

    def _concept_or_any(self, section: int, course: str, name: str) -> ConceptIndex:
        """A paper keeps its size if one of its concepts leaves the course."""
        concept = self._catalog.find(self._catalog.concept_at, course, name)
        return ConceptSet(self._exams.sections[section]).lowest() if concept is None else concept


def _sitting_ended_by(result: ExamResult, sitting: Sitting | None) -> str | None:
    """The id of the sitting that a result of format version 1 belongs to.

    Such a result does not name its sitting, but it was stored at the moment when that ended.
    """
    if result.version == 1 and sitting:
        is_complete = len(sitting.answers) >= sitting.size
        deadline = sitting.started_at + sitting.time_limit
        if is_complete or isclose(result.at.timestamp(), deadline, rel_tol=1e-14):
            return sitting.id
    return None
