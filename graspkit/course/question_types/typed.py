"""Questions whose answer is typed, and marked by one of the graders in `graspkit.grading`."""

from graspkit.course.question_types.base import (
    InputKind,
    KeyFault,
    QuestionType,
    Shown,
    TypedMarker,
)


class Typed(QuestionType):
    """`correct` is the answer to type, and `accept` lists others."""

    input = InputKind.TEXT

    def key(self) -> str:
        if not self.written_key:
            raise KeyFault("`correct` is blank.", "Give the answer to type.")
        return self.written_key

    def show(self, seed: str) -> Shown:
        return Shown()

    def expected(self, typed: TypedMarker) -> str:
        return typed.expected(self.step)

    def score(self, answer: object, shown: Shown | None, typed: TypedMarker) -> float:
        return typed.accepts(self.step, answer)

    @property
    def blind_chance(self) -> float:
        return 0.0


class FillBlank(Typed):
    name = "fill_blank"
    settings = ("accept", "grader", "case_sensitive", "ignore_accents")


class Number(Typed):
    name = "number"
    settings = ("accept", "grader", "tolerance", "require_form")


class Expression(Typed):
    name = "expression"
    settings = ("accept", "grader", "tolerance", "require_form")
