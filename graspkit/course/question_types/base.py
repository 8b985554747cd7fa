"""What every type of question can do, and what it is given to do that."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple, Protocol

Expected = bool | str | tuple[bool | str, ...] | Mapping[str, str]


class InputKind(StrEnum):
    """The control that a question is answered with. An app that has these can show any type."""

    TEXT = "text"
    CHOICE = "choice"  # one of the options
    CHOICES = "choices"  # one or more of the options
    ORDER = "order"  # all the options, in some order
    MATCH = "match"  # an option for each left side
    BLANKS = "blanks"  # several inputs, each of them text or a choice


class Asked(Protocol):
    """The part of a `Step` that question types read. `Step` itself depends on them."""

    @property
    def question(self) -> str | None: ...
    @property
    def options(self) -> tuple[str, ...]: ...
    @property
    def correct(self) -> str | None: ...
    @property
    def explanation(self) -> str | None: ...
    @property
    def hints(self) -> tuple[str, ...]: ...
    @property
    def shuffle(self) -> bool | None: ...
    @property
    def blanks(self) -> Sequence["Asked"]: ...
    @property
    def pass_score(self) -> float: ...
    @property
    def question_type(self) -> "QuestionType": ...


class TypedMarker(Protocol):
    """Marks typed text with a step's grader, in the learner's locale. `grading` provides it."""

    def accepts(self, step: Any, answer: object) -> bool: ...
    def expected(self, step: Any) -> str: ...


class Shown(NamedTuple):
    """What a learner sees of a question's inputs. `blanks` has one item for each blank."""

    options: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    blanks: tuple["Shown", ...] = ()


class KeyFault(ValueError):
    """The author's key does not fit the question. `path` leads from the step to the fault."""

    def __init__(self, message: str, fix: str, *path: str | int) -> None:
        super().__init__(f"{message} {fix}")
        self.message, self.fix, self.path = message, fix, path or ("correct",)


class MalformedAnswer(Exception):
    """The caller gave something that is not an answer to this question, right or wrong."""


class QuestionType(ABC):
    """One step, seen as a question of its type."""

    #: What a course file writes as `type`.
    name: ClassVar[str]
    input: ClassVar[InputKind]
    #: The fields of a step that it reads, beside `options`, `correct` and `shuffle`.
    settings: ClassVar[tuple[str, ...]] = ()
    #: Whether `correct` may be written as a list. The step then has it as text, such as "0,2".
    takes_list: ClassVar[bool] = False
    #: Whether an answer can be partly right.
    gives_partial_credit: ClassVar[bool] = False

    def __init__(self, step: Asked) -> None:
        self.step = step

    @property
    def has_key(self) -> bool:
        """Without a key, the question is for the app to mark."""
        return self.step.correct is not None

    @abstractmethod
    def key(self) -> Hashable:
        """Check the step, and give its right answer. Raises `KeyFault` if it does not fit."""

    @abstractmethod
    def show(self, seed: str) -> Shown:
        """Its inputs, with nothing that gives the key away. One seed always gives one order."""

    @abstractmethod
    def expected(self, typed: TypedMarker) -> Expected:
        """The right answer, in a shape that `score` accepts."""

    @abstractmethod
    def score(self, answer: object, shown: Shown | None, typed: TypedMarker) -> float:
        """How right an answer is, from 0 to 1. `shown` says what an option's index means.

        Raises `MalformedAnswer` if the answer has the wrong shape.
        """

    @property
    @abstractmethod
    def blind_chance(self) -> float:
        """The chance that a blind guess counts as right. It must not raise for a faulty key."""

    @property
    def written_key(self) -> str:
        """`correct`, without the spaces around it."""
        return (self.step.correct or "").strip()


def listed(answer: object, of: str = "options") -> Sequence[object]:
    if not isinstance(answer, list | tuple):
        raise MalformedAnswer(f"the answer must be a list of {of}, not {type(answer).__name__}.")
    return answer


def is_huge(value: object) -> bool:
    """Python refuses to write out an int of more than 4,300 digits."""
    return isinstance(value, int) and value.bit_length() > 4000


def described(value: object) -> str:
    """Part of an answer, short enough for a message."""
    is_quotable = isinstance(value, str | int | None) and not is_huge(value)
    return f"{value!r:.80}" if is_quotable else f"this {type(value).__name__}"
