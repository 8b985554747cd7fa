"""A question that asks for items to be put in order."""

from graspkit.course.question_types.base import (
    InputKind,
    MalformedAnswer,
    QuestionType,
    Shown,
    TypedMarker,
    listed,
)
from graspkit.course.question_types.options import (
    at_least_two,
    chance_of_one_order,
    choices_in_order,
    permutation,
    picked,
    unsolved,
)


class Ordering(QuestionType):
    """`correct` lists the indices of all the options, in their right order."""

    name = "ordering"
    input = InputKind.ORDER
    takes_list = True

    def key(self) -> tuple[str, ...]:
        options = at_least_two(self.step, self.name)
        return tuple(options[index] for index in permutation(self.written_key, options))

    def show(self, seed: str) -> Shown:
        if not self.has_key:
            return Shown(choices_in_order(self.step, seed))
        return Shown(unsolved(self.key(), seed))

    def expected(self, typed: TypedMarker) -> tuple[str, ...]:
        return self.key()

    def score(self, answer: object, shown: Shown | None, typed: TypedMarker) -> float:
        right = self.key()
        given = picked(listed(answer), right, shown)
        if sorted(given) != sorted(right):
            raise MalformedAnswer(f"the answer must list each of the {len(right)} options once.")
        return given == right

    @property
    def blind_chance(self) -> float:
        return chance_of_one_order(self.step.options)
