"""A question that asks for left sides to be matched with right sides."""

from collections.abc import Mapping
from types import MappingProxyType

from graspkit.course.findings import quoted
from graspkit.course.question_types.base import (
    InputKind,
    KeyFault,
    MalformedAnswer,
    QuestionType,
    Shown,
    TypedMarker,
)
from graspkit.course.question_types.options import (
    at_least_two,
    chance_of_one_order,
    permutation,
    picked,
    unsolved,
)


class Matching(QuestionType):
    """Each option is written as left|right, and right sides may repeat.

    The nth left side goes with the right side of the nth option that `correct` lists.
    """

    name = "matching"
    input = InputKind.MATCH
    takes_list = True

    def key(self) -> tuple[tuple[str, str], ...]:
        """Each left side with its right side. With no `correct`, the pairs as they are written."""
        options = at_least_two(self.step, self.name)
        pairs: dict[str, str] = {}
        for option in options:
            left, _, right = (side.strip() for side in option.partition("|"))
            if not left or not right:
                message = f"The option {quoted(option)} is not a left|right pair."
                raise KeyFault(message, "Write it as left|right.", "options")
            if left in pairs:
                message = f"Two options have the left side {quoted(left)}."
                raise KeyFault(message, "Reword one.", "options")
            pairs[left] = right
        rights = list(pairs.values())
        if self.has_key:
            rights = [rights[index] for index in permutation(self.written_key, options)]
        return tuple(zip(pairs, rights, strict=True))

    def show(self, seed: str) -> Shown:
        pairs = dict(self.key())
        return Shown(unsolved(tuple(dict.fromkeys(pairs.values())), seed), left=tuple(pairs))

    def expected(self, typed: TypedMarker) -> Mapping[str, str]:
        return MappingProxyType(dict(self.key()))

    def score(self, answer: object, shown: Shown | None, typed: TypedMarker) -> float:
        pairs = dict(self.key())
        if isinstance(answer, Mapping) and set(answer) == set(pairs):
            answer = [answer[left] for left in pairs]
        if not isinstance(answer, list | tuple) or len(answer) != len(pairs):
            raise MalformedAnswer(f"the answer must map each of {list(pairs)} to an option.")
        rights = tuple(pairs.values())
        return picked(answer, rights, shown) == rights

    @property
    def blind_chance(self) -> float:
        return chance_of_one_order([pair.partition("|")[2].strip() for pair in self.step.options])
