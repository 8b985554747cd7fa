"""A question with one or more right options."""

from graspkit.course.findings import quoted
from graspkit.course.question_types.base import (
    InputKind,
    KeyFault,
    QuestionType,
    Shown,
    TypedMarker,
    listed,
)
from graspkit.course.question_types.options import at_least_two, choices_in_order, index_in, picked
from graspkit.errors import UnreadableError


class MultiSelect(QuestionType):
    """`correct` lists the indices of the right options. The answer must be exactly those."""

    name = "multi_select"
    input = InputKind.CHOICES
    takes_list = True

    def key(self) -> frozenset[str]:
        options, written = at_least_two(self.step, self.name), self.written_key
        named = [index_in(part, options) for part in written.split(",")]
        indices = {index for index in named if index is not None}
        if len(indices) < len(named):
            raise KeyFault(
                f"`correct` is {quoted(written)}, but must list one or more indices from 0 to "
                f"{len(options) - 1}, each once.",
                "Count the options from 0, and write a list such as [0, 2].",
            )
        return frozenset(options[index] for index in indices)

    def show(self, seed: str) -> Shown:
        return Shown(choices_in_order(self.step, seed))

    def expected(self, typed: TypedMarker) -> tuple[str, ...]:
        right = self.key()
        return tuple(option for option in self.step.options if option in right)

    def score(self, answer: object, shown: Shown | None, typed: TypedMarker) -> float:
        chosen = picked(listed(answer), self.step.options, shown)
        if not chosen:  # The key is never empty, so asking again reveals nothing about it.
            raise UnreadableError("No option is chosen. Choose at least one.")
        return set(chosen) == self.key()

    @property
    def blind_chance(self) -> float:
        """The chance of picking the right set at random, from all the sets of options that are not
        empty.
        """
        sets = (1 << len(self.step.options)) - 1
        return 1 / sets if sets else 0.0
