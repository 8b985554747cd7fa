"""Questions with one right option."""

from graspkit.course.findings import quoted
from graspkit.course.question_types.base import (
    InputKind,
    KeyFault,
    QuestionType,
    Shown,
    TypedMarker,
)
from graspkit.course.question_types.options import at_least_two, choices_in_order, index_in, picked


class MultipleChoice(QuestionType):
    """`correct` is the index of the right option."""

    name = "multiple_choice"
    input = InputKind.CHOICE

    @property
    def right_index(self) -> int:
        options, written = at_least_two(self.step, self.name), self.written_key
        if (index := index_in(written, options)) is not None:
            return index
        fix = "Count the options from 0."
        if written in options:
            fix = f"That option has index {options.index(written)}."
        elif all(index_in(part, options) is not None for part in written.split(",")):
            fix = "For several right options, use the type multi_select."
        raise KeyFault(
            f"`correct` is {quoted(written)}, but must be the index of an option, "
            f"from 0 to {len(options) - 1}.",
            fix,
        )

    def key(self) -> str:
        return self.step.options[self.right_index]

    def show(self, seed: str) -> Shown:
        return Shown(choices_in_order(self.step, seed))

    def expected(self, typed: TypedMarker) -> str:
        return self.key()

    def score(self, answer: object, shown: Shown | None, typed: TypedMarker) -> float:
        return picked([answer], self.step.options, shown) == (self.key(),)

    @property
    def blind_chance(self) -> float:
        return 1 / len(self.step.options) if self.step.options else 0.0


class Scenario(MultipleChoice):
    """A multiple choice about a situation that the question describes."""

    name = "scenario"


class Untyped(MultipleChoice):
    """A step with no `type`. Its options are shown, but the app marks the answer."""

    @property
    def has_key(self) -> bool:
        return False
