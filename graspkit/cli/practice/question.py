"""One task as a dialogue: the question, tries, hints and the verdict."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from string import ascii_lowercase

import attrs

from graspkit.assessment.secrecy import SECRET_KINDS
from graspkit.cli.output import table
from graspkit.cli.practice.material import Material
from graspkit.cli.practice.terminal import Terminal
from graspkit.course.answers import TRUTHS, TYPED, answer_key
from graspkit.course.model import ProblemType, Step
from graspkit.errors import InputError, UnreadableError
from graspkit.events.assistance import Assistance
from graspkit.grading import Answer, ProblemView, grade
from graspkit.grading.latex import readable, readable_maths
from graspkit.grading.marking import Expected
from graspkit.tutor import Hint, Lesson, RecordResult, Task, Tutor
from graspkit.tutor.showing import lesson_for

COMMANDS = {
    "hint": "the next hint (or ?)",
    "lesson": "the lesson again; like a hint, it counts as help",
    "pass": "another question in place of this one; outside an exam, it does not count",
    "skip": "give up and see the answer; it counts as a miss",
    "progress": "every concept's state",
    "why": "what is known of this concept, and what is missing",
    "plan": "the next half hour",
    "help": "this list",
    "quit": "stop (or q); your progress is saved as you go",
}
_NOTATION = (
    "Type maths as in (x+1)/2, x^2, sqrt(x), root(x,3), |x|, pi, log_2(x), x>=1, (-inf,0]U[1,2) "
    "or, for a matrix, [1,2; 3,4]."
)
_SHORT = {"?": "hint", "q": "quit", "exit": "quit"}
_SEPARATORS = re.compile(r"[\s,;.)]+")
_YES_OR_NO = {**TRUTHS, "t": True, "y": True, "f": False, "n": False}
_MATHS = (ProblemType.NUMBER, ProblemType.EXPRESSION)


class Question:
    """Puts a task to the learner, and passes what they type to the tutor.

    `reports` are the commands that look beyond this question. `save` is called after each write,
    before the learner sees what came of it.
    """

    def __init__(
        self,
        tutor: Tutor,
        learner: str,
        task: Task,
        terminal: Terminal,
        material: Material,
        reports: Mapping[str, Callable[[], str]],
        save: Callable[[], None],
    ) -> None:
        self._tutor, self._learner, self._task = tutor, learner, task
        self._terminal, self._say = terminal, terminal.say
        self._material, self._reports, self._save = material, reports, save
        self._concept = tutor.course.concepts[task.concepts[0]]
        self._text = partial(material.text, self._concept)
        self._look = partial(tutor.show, learner, task.id)
        self._view = self._look().question
        self._step = task.problem.steps[task.step] if task.problem else Step(task.concepts)
        self._has_key = answer_key(self._step) is not None
        self.results: list[RecordResult] = []

    def ask(self) -> None:
        """Returns when the task is over. Raises EOFError if the learner leaves."""
        self._introduce()
        is_over = False
        while not is_over:
            line = self._terminal.ask()
            command = _SHORT.get(line.casefold(), line.casefold())
            if command in COMMANDS and not self._is_answer(line):
                is_over = self._obey(command)
            else:
                is_over = self._answer(line)

    def _introduce(self) -> None:
        shown = self._look()
        if (exam := shown.exam) and not exam.answered:
            limit = exam.time_limit_minutes
            timed = f" You have {limit} minutes from your first answer." if limit else ""
            self._say(f"Pass mark: {exam.passing_score:.0%}.{timed} {exam.instructions or ''}")
        if shown.lesson:
            self._say()
            self._teach(shown.lesson)
        self._say()
        self._show_question()
        for number, hint in enumerate(shown.hints, start=1):
            self._show_hint(hint, number, shown.hints_left + len(shown.hints))
        self._say(self._how_to_answer())

    def _show_question(self) -> None:
        view = self._view
        if view is None:
            self._say("The course has no question here, so set yourself one.")
        else:
            if view.stem:
                self._say(self._text(view.stem))
            for block in view.content:
                self._say(self._material.block(self._concept, block))
            label = f"Step {view.step + 1} of {view.step_count}. " if view.step_count > 1 else ""
            if view.question or label:
                self._say(self._text(view.question or ""), label)
            for number, side in enumerate(view.left, start=1):
                self._say(readable(side), f"  {number}. ")
            if view.left:
                self._say()
            if view.type is not ProblemType.TRUE_FALSE:
                for letter, option in zip(_letters(view), view.options, strict=True):
                    self._say(self._text(option), f"  {letter}) ")

    def _how_to_answer(self) -> str:
        if not (self._view and self._has_key):
            return "Did you get it right? Type yes or no."
        match self._view.type:
            case ProblemType.TRUE_FALSE:
                return "Type true or false."
            case ProblemType.FILL_BLANK:
                return "Type the answer."
            case ProblemType.NUMBER:
                return "Type a number or a fraction."
            case ProblemType.EXPRESSION:
                return "Type the answer, with ^ for powers and sqrt() for roots."
            case ProblemType.ORDERING:
                return f"Type all {len(self._view.options)} letters, in the right order."
            case ProblemType.MATCHING:
                return f"Type a letter for each of 1 to {len(self._view.left)}, in turn."
        return "Type a letter."

    def _is_answer(self, word: str) -> bool:
        """Whether a command's word is an answer here: an option, or the text that is asked for."""
        if not (self._task.problem and self._view and self._has_key):
            return False
        if self._step.type not in TYPED:
            return _read_answer(self._view, word) is not None
        try:
            return grade(self._task.problem, word, step=self._task.step).correct
        except UnreadableError:
            return False

    def _answer(self, line: str) -> bool:
        """Returns whether the task is over, as do `_obey` and `_submit`."""
        if self._view and self._has_key:
            if (answer := _read_answer(self._view, line)) is not None:
                return self._submit(answer)
        elif (correct := _YES_OR_NO.get(line.casefold())) is not None:
            self._record_own_mark(correct)
            return True
        self._say(self._how_to_answer())
        return False

    def _submit(self, answer: Answer | None) -> bool:
        """With no answer, the learner gives up."""
        try:
            result = self._tutor.submit(
                self._learner, task=self._task.id, answer=answer, give_up=answer is None
            )
        except UnreadableError as error:
            self._say(f"That could not be read, so it does not count. {error.reason}")
            return False
        self._keep(result)
        if result.can_retry:
            hint = ", or type hint" if self._look().hints_left else ""
            self._say(f"{self._why_wrong(answer)} Try again{hint}.")
        elif (marked := result.grade) is not None:
            self._say("Right." if marked.correct else self._why_wrong(answer))
            if not marked.correct and marked.expected is not None:
                self._say(_spelt(marked.expected, self._step), "Answer: ")
            if marked.explanation:
                self._say(self._text(marked.explanation))
        elif not result.counted:
            self._say("That came too late to count.")
        return not result.can_retry

    def _record_own_mark(self, correct: bool) -> None:
        """Nobody saw how a learner who grades their own answer came by it."""
        result = self._tutor.record(
            self._learner, task=self._task.id, correct=correct, assistance=Assistance.UNKNOWN
        )
        self._keep(result)
        if self._step.explanation and self._task.kind not in SECRET_KINDS:
            self._say(self._text(self._step.explanation))

    def _why_wrong(self, answer: Answer | None) -> str:
        if answer is None:
            return "Skipped."
        if self._task.problem and self._step.require_form and self._step.type in _MATHS:
            any_form = (attrs.evolve(self._step, require_form=False),)
            if grade(attrs.evolve(self._task.problem, steps=any_form), answer):
                return "That has the right value, but not the form that is asked for."
        return "Not right."

    def _obey(self, command: str) -> bool:
        match command:
            case "quit":
                raise EOFError
            case "pass":
                self._keep(self._tutor.skip(self._learner, task=self._task.id))
                self._say("Passed over.")
                return True
            case "skip":
                return self._submit(None) if self._has_key else self._answer("no")
            case "help":
                self._say(table(("type", "for"), COMMANDS.items(), left=2))
                if self._step.type is ProblemType.EXPRESSION:
                    self._say(_NOTATION)
            case "hint":
                self._give_hint()
            case "lesson" | "why" | "plan" if not self._look().allows_help:
                # The tutor would give these, as a teacher may ask for them during a test. But a
                # lesson is help, and the other two change with each mark.
                self._say("That must wait until the test is over.")
            case "lesson":
                self._give_lesson()
            case _:
                self._say(self._reports[command]())
        return False

    def _give_hint(self) -> None:
        try:
            hint = self._tutor.hint(self._learner, task=self._task.id)
        except InputError as refusal:
            self._say(f"{refusal} Answer, or type skip.")
            return
        self._save()
        shown = self._look()
        self._show_hint(hint, len(shown.hints), len(shown.hints) + shown.hints_left)

    def _show_hint(self, hint: Hint, number: int, count: int) -> None:
        self._say(self._text(hint.text), f"Hint {number} of {count}: " if count > 1 else "Hint: ")

    def _give_lesson(self) -> None:
        if (lesson := lesson_for(self._tutor.course, self._task)) is None:
            self._say("This question has no lesson.")
            return
        self._tutor.record_help(self._learner, task=self._task.id, assistance=Assistance.EXAMPLE)
        self._save()
        self._teach(lesson)

    def _teach(self, lesson: Lesson) -> None:
        self._say("\n\n".join(self._material.paragraphs(lesson)))

    def _keep(self, result: RecordResult) -> None:
        self._save()
        self.results.append(result)


def _read_answer(view: ProblemView, line: str) -> Answer | None:
    """None if the line is no answer to this question."""
    if view.type in TYPED:
        return line
    if view.type is ProblemType.TRUE_FALSE:
        return _YES_OR_NO.get(line.casefold())
    picked = _picked(view, line)
    if view.type is ProblemType.ORDERING:
        return picked if sorted(picked) == list(range(len(view.options))) else None
    if view.type is ProblemType.MATCHING:
        return picked if len(picked) == len(view.left) else None
    if len(picked) == 1:
        return picked[0]
    typed = [text for text in view.options if readable(text).strip().casefold() == line.casefold()]
    return typed[0] if len(typed) == 1 else None


def _spelt(expected: Expected, step: Step) -> str:
    if isinstance(expected, Mapping):
        return readable("\n".join(f"{left} - {right}" for left, right in expected.items()))
    if isinstance(expected, tuple):
        return readable("\n".join(expected))
    return (readable_maths if step.type in _MATHS else readable)(str(expected))


def _letters(view: ProblemView) -> list[str]:
    """Letters, as options are often numbers: a to z, then aa to zz, and so on."""
    return [ascii_lowercase[n % 26] * (n // 26 + 1) for n in range(len(view.options))]


def _picked(view: ProblemView, line: str) -> list[int]:
    """The indices of the letters typed, with or without anything between them."""
    letters = _letters(view)
    words = [word for word in _SEPARATORS.split(line.lower()) if word]
    if len(letters) <= len(ascii_lowercase):
        words = list("".join(words))
    return list(map(letters.index, words)) if set(words) <= set(letters) else []
