"""One task as a dialogue: the question, tries, hints and the verdict."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from string import ascii_lowercase

import attrs

from graspkit.cli.output import table
from graspkit.cli.practice.material import Material
from graspkit.cli.practice.terminal import Terminal
from graspkit.course.answers import TRUTHS, TYPED, answer_key
from graspkit.course.model import Problem, ProblemType, Step
from graspkit.errors import UnreadableError
from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.events.types import TESTS, TaskKind
from graspkit.grading import Answer, ProblemView, grade, present
from graspkit.grading.latex import readable, readable_maths
from graspkit.grading.marking import expected_answer
from graspkit.practice.tasks import Task

COMMANDS = {
    "hint": "the next hint (or ?)",
    "lesson": "the lesson again; like a hint, it counts as help",
    "pass": "another question in place of this one; outside an exam, it does not count",
    "skip": "give up and see the answer; it counts as a miss",
    "progress": "every concept's state",
    "why": "what is known of this concept, and what is missing",
    "plan": "the next half hour",
    "help": "this list",
    "quit": "stop (or q); each answer is saved as it is given",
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
    """`reports` are the commands that look beyond this question. Without a key, learners grade."""

    def __init__(
        self,
        terminal: Terminal,
        task: Task,
        material: Material,
        reports: Mapping[str, Callable[[], str]],
    ) -> None:
        self._terminal, self._say, self._task = terminal, terminal.say, task
        self._material, self._reports = material, reports
        self._concept = material.course.concepts[task.concepts[0]]
        self._text = partial(material.text, self._concept)
        problem = task.problem
        self._view = present(problem, step=task.step, seed=task.id) if problem else None
        self._step = problem.steps[task.step] if problem else Step(task.concepts)
        self._has_key = answer_key(self._step) is not None
        self._hints_given = 0
        self._may_retry = task.kind not in TESTS and self._step.type is not ProblemType.TRUE_FALSE
        self.help = Assistance.NONE

    @property
    def assistance(self) -> Assistance:
        """Nobody saw how a learner who grades their own answer came by it."""
        return self.help if self._has_key or self.help != Assistance.NONE else Assistance.UNKNOWN

    def ask(self) -> bool | None:
        """Whether it ended right, or None if it was passed. Raises EOFError if they leave."""
        self._show()
        while True:
            line = self._terminal.ask()
            command = _SHORT.get(line.casefold(), line.casefold())
            try:
                right, unreadable = self._judge(line), ""
            except UnreadableError as error:
                right, unreadable = None, error.reason
            # An answer may be spelt like a command: a typed key, or any option.
            is_answer = right or (right is False and self._step.type not in TYPED)
            if command in COMMANDS and not is_answer:
                if command == "pass":
                    self._say("Passed over.")
                    return None
                if command == "skip":
                    return self._give_up()
                self._obey(command)
            elif unreadable:
                self._say(f"That could not be read, so it does not count. {unreadable}")
            elif right is None:
                self._say(self._how_to_answer())
            elif not right and self._has_key and self._may_retry:
                self._may_retry = False
                self._used(Assistance.RETRY)
                hint = ", or type hint" if self._hints_given < len(self._step.hints) else ""
                self._say(f"{self._why_wrong(line)} Try once more{hint}.")
            else:
                return self._end(right, "Right." if right else self._why_wrong(line))

    def _show(self) -> None:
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
        self._say(self._how_to_answer())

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

    def _judge(self, line: str) -> bool | None:
        """None if the line is no answer."""
        task = self._task
        if not (task.problem and self._view and self._has_key):
            return _YES_OR_NO.get(line.casefold())
        answer = _read_answer(self._view, line)
        if answer is None:
            return None
        return grade(task.problem, answer, step=task.step, seed=task.id).correct

    def _why_wrong(self, line: str) -> str:
        if self._task.problem and self._step.require_form and self._step.type in _MATHS:
            any_form = (attrs.evolve(self._step, require_form=False),)
            if grade(attrs.evolve(self._task.problem, steps=any_form), line):
                return "That has the right value, but not the form that is asked for."
        return "Not right."

    def _give_up(self) -> bool:
        if self._has_key and self._task.kind not in TESTS:
            self._used(Assistance.ANSWER)
        return self._end(False, "Skipped.")

    def _end(self, right: bool, verdict: str) -> bool:
        task = self._task
        # Feedback in an exam or a diagnostic could give away a later question.
        if task.problem and task.kind not in (TaskKind.EXAM, TaskKind.DIAGNOSTIC):
            if self._has_key:
                self._say(verdict)
                if not right:
                    self._say(_spelt(task.problem, task.step), "Answer: ")
            if self._step.explanation:
                self._say(self._text(self._step.explanation))
        return right

    def _obey(self, command: str) -> None:
        hints = self._step.hints
        if command == "quit":
            raise EOFError
        if command in self._reports:
            self._say(self._reports[command]())
        elif command == "help":
            self._say(table(("type", "for"), COMMANDS.items(), left=2))
            if self._step.type is ProblemType.EXPRESSION:
                self._say(_NOTATION)
        elif self._task.kind in TESTS:
            self._say(f"There is no help in this {self._task.kind}. Answer, or type skip.")
        elif command == "hint" and self._hints_given < len(hints):
            hint = self._text(hints[self._hints_given])
            self._hints_given += 1
            self._say(
                hint, f"Hint {self._hints_given} of {len(hints)}: " if hints[1:] else "Hint: "
            )
            self._used(Assistance.HINT)
        elif command == "hint":
            self._say("There is no further hint. Answer, or type skip to see the answer.")
        elif paragraphs := self._material.lessons(self._task):
            self._say("\n\n".join(paragraphs))
            self._used(Assistance.EXAMPLE)
        else:
            self._say("This question has no lesson.")

    def _used(self, level: Assistance) -> None:
        self.help = max(self.help, level, key=ANSWER_LEVELS.index)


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


def _spelt(problem: Problem, step: int) -> str:
    expected = expected_answer(problem, step)
    if isinstance(expected, Mapping):
        return readable("\n".join(f"{left} - {right}" for left, right in expected.items()))
    if isinstance(expected, tuple):
        return readable("\n".join(expected))
    return (readable_maths if problem.steps[step].type in _MATHS else readable)(str(expected))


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
