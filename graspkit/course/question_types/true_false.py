"""A statement that is true or false."""

from graspkit.course.findings import quoted
from graspkit.course.question_types.base import (
    InputKind,
    KeyFault,
    MalformedAnswer,
    QuestionType,
    Shown,
    TypedMarker,
    described,
)
from graspkit.course.question_types.options import index_in, picked

TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


class TrueFalse(QuestionType):
    """`correct` is true or false. Where the step has options, it may be the index of one."""

    name = "true_false"
    input = InputKind.CHOICE

    def key(self) -> bool:
        written = self.written_key
        if written.casefold() in TRUTHS:
            return TRUTHS[written.casefold()]
        # A number is an index where there are options; otherwise 0 is false and 1 is true.
        choices = self.step.options or ("false", "true")
        if (index := index_in(written, choices)) is None:
            message = f"`correct` is {quoted(written)}, which is not true or false."
            raise KeyFault(message, "Write true or false.")
        chosen = choices[index].strip()
        if chosen.casefold() not in TRUTHS:
            raise KeyFault(
                f"`correct` picks the option {quoted(chosen)}, which is neither true nor false.",
                "Write true or false, or use the type multiple_choice.",
            )
        return TRUTHS[chosen.casefold()]

    def show(self, seed: str) -> Shown:
        return Shown(("True", "False"))

    def expected(self, typed: TypedMarker) -> bool:
        return self.key()

    def score(self, answer: object, shown: Shown | None, typed: TypedMarker) -> float:
        if type(answer) is int:
            (answer,) = picked([answer], (), shown)
        if isinstance(answer, str):
            answer = TRUTHS.get(answer.strip().casefold(), answer)
        if not isinstance(answer, bool):
            raise MalformedAnswer(f"the answer must be true or false, not {described(answer)}.")
        return answer == self.key()

    @property
    def blind_chance(self) -> float:
        return 0.5
