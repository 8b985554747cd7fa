"""One task as a dialogue: tries, hints and the verdict, and the help that all this amounts to."""

from collections.abc import Callable, Mapping

from graspkit.cli.output import table
from graspkit.cli.practice import asking
from graspkit.cli.practice.terminal import Terminal
from graspkit.course.answers import answer_key
from graspkit.course.model import ProblemType, Step
from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.events.types import TESTS, TaskKind
from graspkit.grading import grade, present
from graspkit.practice.tasks import Task

COMMANDS = {
    "hint": "the next hint (or ?)",
    "lesson": "the lesson again; like a hint, it counts as help",
    "skip": "give up on this question",
    "progress": "every concept's state",
    "why": "what is known of this concept, and what is missing",
    "plan": "the next half hour",
    "help": "this list",
    "quit": "stop (or q); each answer is saved as it is given",
}
_SHORT = {"?": "hint", "q": "quit", "exit": "quit"}


class Question:
    """`reports` are the commands that look beyond this question. Without a key, learners grade."""

    def __init__(
        self,
        terminal: Terminal,
        task: Task,
        lesson: Callable[[], list[str]],
        reports: Mapping[str, Callable[[], str]],
    ) -> None:
        self._terminal, self._say, self._task = terminal, terminal.say, task
        self._lesson, self._reports = lesson, reports
        problem = task.problem
        self._view = present(problem, step=task.step, seed=task.id) if problem else None
        self._step = problem.steps[task.step] if problem else Step(task.concepts)
        self._key = answer_key(self._step)
        self._hints = list(self._step.hints)
        self._may_retry = task.kind not in TESTS and self._step.type is not ProblemType.TRUE_FALSE
        self.help = Assistance.NONE

    @property
    def assistance(self) -> Assistance:
        """Nobody saw how a learner who grades their own answer came by it."""
        return Assistance.UNKNOWN if not self._key and self.help is Assistance.NONE else self.help

    def ask(self) -> bool:
        """Whether it ended right. Raises EOFError if the learner leaves."""
        if self._view:
            asking.show_question(self._terminal, self._view)
        else:
            self._say("The course has no question here, so set yourself one.")
        self._prompt()
        while True:
            line = self._terminal.ask()
            right = self._judge(line)
            command = _SHORT.get(line.casefold(), line.casefold())
            # An answer may be spelt like a command: the key of a blank, or any option.
            is_answer = right or (right is False and self._step.type is not ProblemType.FILL_BLANK)
            if command == "skip" and not is_answer:
                if self._key and self._task.kind not in TESTS:
                    self._used(Assistance.ANSWER)
                return self._end(False, "Skipped.")
            if command in COMMANDS and not is_answer:
                self._obey(command)
            elif right is None:
                self._prompt()
            elif not right and self._key and self._may_retry:
                self._may_retry = False
                self._used(Assistance.RETRY)
                self._say("Not right. Try once more, or type hint.")
            else:
                return self._end(right, "Right." if right else "Not right.")

    def _prompt(self) -> None:
        if self._view and self._key:
            self._say(asking.how_to_answer(self._view))
        else:
            self._say("Did you get it right? Type yes or no.")

    def _judge(self, line: str) -> bool | None:
        """None if the line is no answer."""
        task = self._task
        if not (task.problem and self._view and self._key):
            return asking.read_truth(line)
        answer = asking.read_answer(self._view, line)
        if answer is None:
            return None
        return grade(task.problem, answer, step=task.step, seed=task.id).correct

    def _end(self, right: bool, verdict: str) -> bool:
        # Feedback in an exam or a diagnostic could give away a later question.
        if self._key and self._task.kind not in (TaskKind.EXAM, TaskKind.DIAGNOSTIC):
            self._say(verdict)
            if not right:
                self._say(asking.spell_answer(self._step, self._key), "Answer: ")
            if self._step.explanation:
                self._say(self._step.explanation)
        return right

    def _obey(self, command: str) -> None:
        if command == "quit":
            raise EOFError
        if command in self._reports:
            self._say(self._reports[command]())
        elif command == "help":
            self._say(table(("type", "for"), COMMANDS.items(), left=2))
        elif self._task.kind in TESTS:
            self._say(f"There is no help in this {self._task.kind}. Answer, or type skip.")
        elif command == "hint" and self._hints:
            self._say(self._hints.pop(0), "Hint: ")
            self._used(Assistance.HINT)
        elif command == "hint":
            self._say("There is no further hint. Answer, or type lesson or skip.")
        elif paragraphs := self._lesson():
            self._say("\n\n".join(paragraphs))
            self._used(Assistance.EXAMPLE)
        else:
            self._say("This question has no lesson.")

    def _used(self, level: Assistance) -> None:
        self.help = max(self.help, level, key=ANSWER_LEVELS.index)
