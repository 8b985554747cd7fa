"""What the simulator asks of simulated learners. Implement these protocols to bring your own."""

from collections.abc import Callable, Mapping
from random import Random
from typing import NamedTuple, Protocol, runtime_checkable

from graspkit.core import LOGITS_PER_LEVEL, USUAL_LEVEL, Assistance, BktParameters, Course, Problem


class Question(NamedTuple):
    """One step that is put to a simulated learner.

    Attributes:
        concepts: The ids of the concepts that it practises.
        problem: None where the course has no problem to ask, and in the post-test.
        step: The index of the step in `problem.steps`.
        difficulty: In log-odds. It is 0 for a usual question, and higher for a harder one.
        guess: The chance that a blind guess is right.
    """

    concepts: tuple[str, ...]
    problem: Problem | None = None
    step: int = 0
    difficulty: float = 0.0
    guess: float = 0.0

    @classmethod
    def of(cls, problem: Problem, step: int) -> "Question":
        """A step of a problem, with what the course states about it."""
        asked = problem.steps[step]
        difficulty = LOGITS_PER_LEVEL * (problem.difficulty - USUAL_LEVEL)
        return cls(asked.concepts, problem, step, difficulty, asked.blind_chance)


class Learner(Protocol):
    """One simulated learner. The tutor sees their answers, and never what they really know."""

    def chance(self, question: Question) -> float:
        """The chance of a right answer without help. Being asked this teaches nothing."""

    def practise(self, question: Question, correct: bool, assistance: Assistance) -> None:
        """Learn from a question that was just answered."""

    def wait(self, days: float) -> None:
        """Let some days pass without practice."""

    def knows(self, concept: str) -> bool:
        """Whether a claim that this concept is mastered would be true."""


# Makes a learner, who takes all their randomness from the generator.
LearnerMaker = Callable[[Random], Learner]


@runtime_checkable
class Population(Protocol):
    """A kind of simulated learner.

    Optional: `hint_rate`, the share of would-be misses that end right with a hint.
    """

    def for_course(self, course: Course, parameters: Mapping[str, BktParameters]) -> LearnerMaker:
        """Return a function that makes learners for this course.

        `parameters` are the BKT parameters that the tutor assumes.
        """


def draw_answer(chance: float, hint_rate: float, luck: float) -> tuple[bool, Assistance]:
    """Whether an answer ends right, and with what help. `luck` is uniform between 0 and 1."""
    if chance <= luck < chance + (1.0 - chance) * hint_rate:
        return True, Assistance.HINT
    return luck < chance, Assistance.NONE
