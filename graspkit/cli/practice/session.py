"""The tutor's loop, with a learner at the keyboard and their progress in a file."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from graspkit.cli.output import table
from graspkit.cli.practice.material import Material
from graspkit.cli.practice.question import COMMANDS, QuestionDialogue
from graspkit.cli.practice.terminal import Terminal
from graspkit.course.model import Concept, Goal, Section
from graspkit.errors import DataError, GraspkitError, InputError, shortened
from graspkit.events.exports import write_export
from graspkit.events.types import Answer, DiagnosticResult, Event, ExamResult, TaskKind
from graspkit.files import replacing
from graspkit.mastery.machine import Basis, MasteryState
from graspkit.practice.tasks import Task
from graspkit.tutor import RecordResult, Tutor

_PLAN_MINUTES = 30
_LONGEST_NAME = 50


class SavedProgress:
    """Loads saved events into the tutor, and appends new ones to the file.

    With no path, nothing is saved.
    """

    def __init__(self, tutor: Tutor, learner: str, path: Path | None) -> None:
        self._tutor, self._learner, self._path = tutor, learner, path
        if path and (not path.parent.is_dir() or (path.exists() and not path.is_file())):
            raise InputError(
                f"Cannot keep progress in {path}: name a file in a folder that exists."
            )
        try:
            if text := self._text():
                tutor.import_events(text)
        except (GraspkitError, UnicodeError) as error:
            raise DataError(
                f"{path} is not saved progress that can be used: {error} "
                "Name another file with --state, or pass --no-save."
            ) from None
        self._count = len(tutor.store.events(learner))

    def save(self) -> None:
        """Add the events that are new since the last call."""
        new = self._tutor.store.events(self._learner)[self._count :]
        if new and self._path:
            # Read the file again, to keep what a session in another terminal has added.
            text = f"{self._text()}\n{write_export(self._learner, new)}".lstrip()
            with replacing(self._path) as draft:
                draft.write_text(text, encoding="utf-8")
        self._count += len(new)

    def _text(self) -> str:
        if self._path is None or not self._path.exists():
            return ""
        return self._path.read_text(encoding="utf-8").strip()


class PracticeSession:
    """`goals` are ids of goals or concepts. With none, it works through the whole course."""

    def __init__(
        self,
        tutor: Tutor,
        learner: str,
        goals: list[str] | None,
        terminal: Terminal,
        material: Material,
        saved: SavedProgress,
    ) -> None:
        self._tutor, self._learner, self._goals, self._course = tutor, learner, goals, tutor.course
        self._terminal, self._say = terminal, terminal.say
        self._material, self._saved = material, saved

    def run(self) -> None:
        course, summary = self._course, self._summary()
        named: dict[str, Section | Concept | Goal] = {
            **course.sections,
            **course.concepts,
            **course.goals,
        }
        aims = [named[name].name if name in named else name for name in self._goals or ()]
        self._say(f"{', '.join(aims) or course.name}: {summary}")
        if course.goals and not aims:
            first = next(iter(course.goals))
            self._say(f"To work towards one goal, name it, as in --goal {first}.")
        self._say(f"At any question you can type: {', '.join(COMMANDS)}.")
        self._saved.save()
        try:
            while (task := self._next()).kind is not TaskKind.DONE:
                self._work_on(task)
        except EOFError:
            self._say(f"\n{self._summary()}")
            return
        self._say(f"\n{task.reason}\n{self._summary()}")
        if task.next_review_at:
            self._say(f"The next review is due {task.next_review_at.astimezone():%Y-%m-%d %H:%M}.")

    def _next(self) -> Task:
        return self._tutor.next(self._learner, goal=self._goals)

    def _work_on(self, task: Task) -> None:
        self._introduce(task)
        reports = {"progress": self._progress, "plan": self._plan, "why": lambda: self._why(task)}
        tutor, learner = self._tutor, self._learner
        earlier = len(tutor.store.events(learner))
        question = QuestionDialogue(
            tutor, learner, task, self._terminal, self._material, reports, self._saved.save
        )
        question.ask()
        events = tutor.store.events(learner)[earlier:]
        self._report_tests(events)
        for result in question.results:
            self._report(result)
        was_right = any(isinstance(e, Answer) and e.correct and not e.is_secret for e in events)
        if task.kind is TaskKind.LEARN and was_right and len(task.concepts) == 1:
            needed = tutor.explain(learner, task.concepts[0]).right_answers_needed
            if needed:
                self._say(f"To master this: {needed} more in a row, right first time with no help.")

    def _introduce(self, task: Task) -> None:
        concept = self._course.concepts[task.concepts[0]]
        unnamed = task.problem is None and concept.name not in task.reason
        self._say(f"\n--- {task.reason}" + (f" ({concept.name})" if unnamed else ""))
        if task.expires_at:
            left = max(int((task.expires_at - datetime.now(UTC)).total_seconds()), 0)
            self._say(f"Time left: {left // 60}:{left % 60:02}.")

    def _report_tests(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, ExamResult):
                verdict = "passed" if event.passed else "not passed"
                self._say(f"The exam is over: {event.score or 0:.0%}, {verdict}.")
            elif isinstance(event, DiagnosticResult):
                placed = self._tutor.progress(self._learner).bases[Basis.PLACEMENT]
                self._say(f"The diagnostic is over. Concepts you can skip: {placed}.")

    def _report(self, result: RecordResult) -> None:
        for change in result.transitions:
            name = self._course.concepts[change.concept].name
            if change.to_state is MasteryState.MASTERED:
                self._say(f"Mastered: {name}.")
            elif change.to_state is MasteryState.NEEDS_REVIEW:
                self._say(f"{name} needs review.")
            elif change.from_state is not MasteryState.UNSTARTED:
                self._say(f"{name} is no longer mastered.")
        if result.skipped:
            self._say(f"Steps skipped, as you have mastered them: {len(result.skipped)}.")

    def _progress(self) -> str:
        rows = [
            (
                shortened(self._course.concepts[name].name, _LONGEST_NAME),
                "wheel-spinning" if state.wheel_spinning else state.mastery_state.replace("_", " "),
                f"{state.p_learned:.2f}",
            )
            for name, state in self._tutor.progress(
                self._learner, goal=self._goals
            ).concepts.items()
        ]
        return f"{table(('concept', 'state', 'P'), rows, left=2)}\n{self._summary()}"

    def _plan(self) -> str:
        planned = self._tutor.plan(
            self._learner, minutes=_PLAN_MINUTES, goal=self._goals
        ).activities
        rows = [
            (each.kind, shortened(each.name, _LONGEST_NAME), f"{each.minutes:g}")
            for each in planned
        ]
        return table(("to do", "", "minutes"), rows, left=2) if rows else "Nothing fits in that."

    def _why(self, task: Task) -> str:
        return "\n".join(str(self._tutor.explain(self._learner, name)) for name in task.concepts)

    def _summary(self) -> str:
        progress = self._tutor.progress(self._learner, goal=self._goals)
        mastered, exams = progress.states[MasteryState.MASTERED], progress.exams
        passed = f", {sum(exams.values())} of {len(exams)} exams passed" if exams else ""
        return f"{mastered} of {len(progress.concepts)} concepts mastered{passed}."
