"""One task as a dialogue: the question, tries, hints and the verdict."""

from collections.abc import Callable, Mapping
from functools import partial

import attrs

from graspkit.assessment.secrecy import SECRET_KINDS
from graspkit.cli.output import table
from graspkit.cli.practice import inputs
from graspkit.cli.practice.material import Material
from graspkit.cli.practice.terminal import Terminal
from graspkit.course import InputKind
from graspkit.course.model import ProblemType, Step
from graspkit.errors import InputError, UnreadableError
from graspkit.events.assistance import Assistance
from graspkit.grading import Answer, Grade, grade, with_numbered_gaps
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


class QuestionDialogue:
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
        text_format = (task.problem or tutor.course).text_format
        self._text = partial(material.text, self._concept, text_format=text_format)
        self._look = partial(tutor.show, learner, task.id)
        self._view = self._look().question
        self._step = task.problem.steps[task.step] if task.problem else Step(task.concepts)
        self._has_key = self._step.question_type.has_key
        self._filled: list[inputs.OneAnswer] = []  # the blanks that are answered so far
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
        self._prompt()

    def _show_question(self) -> None:
        view = self._view and with_numbered_gaps(self._view)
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
                self._say(self._text(side), f"  {number}. ")
            if view.left:
                self._say()
            self._show_options(view)

    def _show_options(self, view: inputs.Input) -> None:
        for letter, option in inputs.lettered_options(view):
            self._say(self._text(option), f"  {letter}) ")

    @property
    def _input(self) -> inputs.Input | None:
        """The input that the next typed line is for.

        None if the learner must mark their own answer.
        """
        if not (self._view and self._has_key):
            return None
        return self._view.blanks[len(self._filled)] if self._view.blanks else self._view

    def _prompt(self) -> None:
        """Say how to answer. Blanks are asked for one at a time."""
        asked = self._input
        if asked is None:
            self._say("Did you get it right? Type yes or no.")
            return
        if self._view and self._view.blanks:
            self._say(f"Blank {len(self._filled) + 1} of {len(self._view.blanks)}:")
            self._show_options(asked)
        self._say(inputs.how_to_answer(asked))

    def _is_answer(self, word: str) -> bool:
        """Whether a word that is also a command should be read as an answer.

        It should if it is an option, or the text that the question asks for.
        """
        if (asked := self._input) is None:
            return False
        if asked.input is not InputKind.TEXT:
            return inputs.read_answer(asked, word) is not None
        step = self._step if asked is self._view else self._step.blanks[len(self._filled)]
        try:
            return self._would_be_right(step, word)
        except UnreadableError:
            return False

    def _would_be_right(self, step: Step, answer: Answer) -> bool:
        assert self._task.problem is not None
        return grade(attrs.evolve(self._task.problem, steps=(step,)), answer).correct

    def _answer(self, line: str) -> bool:
        """Returns whether the task is over, as do `_obey` and `_submit`."""
        if (asked := self._input) is None:
            if (correct := inputs.YES_OR_NO.get(line.casefold())) is not None:
                self._record_own_mark(correct)
                return True
        elif (answer := inputs.read_answer(asked, line)) is not None:
            return self._submit(answer) if asked is self._view else self._fill(answer)
        self._prompt()
        return False

    def _fill(self, answer: inputs.OneAnswer | list[int]) -> bool:
        """Answer the next blank. The last one submits them all."""
        assert self._view is not None and not isinstance(answer, list)
        self._filled.append(answer)
        if len(self._filled) == len(self._view.blanks):
            answers, self._filled = self._filled, []
            if self._submit(answers):
                return True
        self._prompt()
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
            self._say(f"{self._why_wrong(answer, result.grade)} Try again{hint}.")
        elif (marked := result.grade) is not None:
            self._say("Right." if marked.correct else self._why_wrong(answer, marked))
            if not marked.correct and marked.expected is not None:
                self._say(inputs.spelt(marked.expected, self._step, self._text), "Answer: ")
            if marked.explanation:
                self._say(self._text(marked.explanation))
        elif not result.counted:
            self._say("That came too late to count.")
        return not result.can_retry

    def _record_own_mark(self, correct: bool) -> None:
        """Record a mark that the learner gave to their own answer.

        We cannot know what help they used.
        """
        result = self._tutor.record(
            self._learner, task=self._task.id, correct=correct, assistance=Assistance.UNKNOWN
        )
        self._keep(result)
        if self._step.explanation and self._task.kind not in SECRET_KINDS:
            self._say(self._text(self._step.explanation))

    def _why_wrong(self, answer: Answer | None, marked: Grade | None) -> str:
        if answer is None:
            return "Skipped."
        if marked is not None and marked.score:
            return f"Partly right: {marked.score:.0%}."
        step = self._step
        needs_form = step.require_form and "require_form" in step.question_type.settings
        if needs_form and self._would_be_right(attrs.evolve(step, require_form=False), answer):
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
                if (asked := self._input) and asked.type is ProblemType.EXPRESSION:
                    self._say(_NOTATION)
            case "hint":
                self._give_hint()
            case "lesson" | "why" | "plan" if not self._look().allows_help:
                # The tutor itself allows these during a test, because a teacher may ask for them.
                # We refuse them here: a lesson is help, and the other two would reveal the marks.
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
