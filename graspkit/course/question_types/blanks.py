"""A question with several inputs, which are answered together."""

from collections.abc import Hashable

from graspkit.course.question_types.base import (
    Expected,
    InputKind,
    KeyFault,
    MalformedAnswer,
    QuestionType,
    Shown,
    TypedMarker,
    listed,
)
from graspkit.errors import UnreadableError

_INPUTS = (InputKind.TEXT, InputKind.CHOICE)


class Blanks(QuestionType):
    """Each of `blanks` is a small question with its own type and key, typed or chosen."""

    name = "blanks"
    input = InputKind.BLANKS
    settings = ("blanks",)
    gives_partial_credit = True

    @property
    def _blanks(self) -> list[QuestionType]:
        return [blank.question_type for blank in self.step.blanks]

    @property
    def has_key(self) -> bool:
        return True  # always, so that a question with no `blanks` is reported as a fault

    def key(self) -> tuple[Hashable, ...]:
        if not self.step.blanks:
            message = "The type blanks needs a list of `blanks`."
            raise KeyFault(message, "Give each blank a `type` and a `correct`.", "blanks")
        return tuple(_key_of(blank, index) for index, blank in enumerate(self._blanks))

    def show(self, seed: str) -> Shown:
        blanks = enumerate(self._blanks)
        return Shown(blanks=tuple(blank.show(f"{seed} {index}") for index, blank in blanks))

    def expected(self, typed: TypedMarker) -> Expected:
        answers = (blank.expected(typed) for blank in self._blanks)
        return tuple(answer for answer in answers if isinstance(answer, bool | str))

    def score(self, answer: object, shown: Shown | None, typed: TypedMarker) -> float:
        """The share of the blanks that are right."""
        blanks, answers = self._blanks, listed(answer, of="answers, one for each blank")
        if len(answers) != len(blanks):
            raise MalformedAnswer(f"the answer must have {len(blanks)} items, one for each blank.")
        total = 0.0
        for index, (blank, given) in enumerate(zip(blanks, answers, strict=True)):
            try:
                total += blank.score(given, shown.blanks[index] if shown else None, typed)
            except UnreadableError as error:
                raise UnreadableError(f"Blank {index + 1}: {error.reason}") from None
            except MalformedAnswer as error:
                raise MalformedAnswer(f"in blank {index + 1}, {error}") from None
        return total / len(blanks)

    @property
    def blind_chance(self) -> float:
        """The chance of guessing enough of the blanks to reach the pass score."""
        blanks = self._blanks
        if not blanks:
            return 0.0
        exactly = [1.0]  # the chance that exactly 0, 1, 2, ... of the blanks so far are right
        for chance in (blank.blind_chance for blank in blanks):
            exactly = [
                same * (1 - chance) + one_fewer * chance
                for same, one_fewer in zip([*exactly, 0.0], [0.0, *exactly], strict=True)
            ]
        passing = (n for n in range(len(exactly)) if n / len(blanks) >= self.step.pass_score)
        return sum(exactly[n] for n in passing)


def _key_of(blank: QuestionType, index: int) -> Hashable:
    if blank.input not in _INPUTS:
        message = f"A blank cannot have the type {blank.name}."
        fix = "Use a type that is typed, or that has one right option."
        raise KeyFault(message, fix, "blanks", index, "type")
    if not blank.has_key:
        raise KeyFault("A blank needs a `type` and a `correct`.", "Add them.", "blanks", index)
    try:
        return blank.key()
    except KeyFault as fault:
        raise KeyFault(fault.message, fault.fix, "blanks", index, *fault.path) from None
