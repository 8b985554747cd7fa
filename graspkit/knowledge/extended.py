"""The extended model, which predicts whether a learner's next answer is right without help.

    expected = the mean over the step's concepts of weights · `circumstances`, − its difficulty
    score = expected + lift + the mean over its concepts of weights · `trends`
    P(right) = guess + (1 − guess) · logistic(score)

`expected` is the score of an average learner at this point. A surprise is how much better than that
this learner did on one answer. A trend is a sum of surprises in which older ones count less.
`guess` is the chance of a blind guess.

The functions take plain numbers and sequences of them. The tutor calls them on lists, and the
batch kernels compile the very same ones for arrays.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import exp, log, log1p
from operator import add, mul
from types import MappingProxyType
from typing import Any, Protocol

import attrs

from graspkit.course.policy import BktParameters
from graspkit.events.assistance import Assistance, is_unaided_right
from graspkit.knowledge import bkt
from graspkit.values import NOT_IN_JSON, Value

# The numbers that the model keeps for a learner, or for their work on one concept. The tuple is
# empty until the first answer.
History = tuple[float, ...]
# An evidence rule as a table: for each assistance level, the weights of a miss and a right answer.
EvidenceTable = Mapping[Assistance, tuple[float | None, float | None]]

# The layout of a learner's history: their count of opportunities, the two sums of the trend over
# first answers to new concepts, and then two sums for each of their other trends.
_COUNT, _FIRST_SURPRISE, _FIRST_INFORMATION, _LEARNER_SUMS = range(4)
# The layout of a concept's history: its count of opportunities; three facts of its last opportunity
# (the learner's count then, the time and the problem); how much the learner has gained and so can
# forget, from 0 to 1; how spaced the practice was; and two sums for each trend.
_, _COUNT_THEN, _LAST_AT, _LAST_PROBLEM, _GAINED, _SPACING, _CONCEPT_SUMS = range(7)
NO_PROBLEM = 0.0

# The fields of `Extended` that weigh each of `circumstances`.
CIRCUMSTANCES = (
    "intercept",
    "first_weight",
    "gap_weight",
    "repeat_weight",
    "practice_weight",
    "routine_weight",
    "experience_weight",
    "pause_weight",
    "forgetting",
    "spaced_forgetting",
)
FORGETTING = slice(CIRCUMSTANCES.index("forgetting"), len(CIRCUMSTANCES))

DAY = 86400.0  # seconds
# These three effects level off. Each number is the amount at which half of the effect is reached.
_ROUTINE, _PAUSE_SECONDS, _SPACED = 20.0, 200.0, 3.0
# A right answer moves the gain (what the learner can forget) the share `_GAIN` of the way to 1. A
# miss still teaches something, so it moves the gain towards `_GAINED_BY_MISSES`.
_GAIN, _GAINED_BY_MISSES = 0.3, 0.4
# For a concept that a diagnostic did not ask about, its estimate counts as this many answers.
_PLACEMENT_ANSWERS = 3.0
_AT_ONCE = 120.0  # seconds
_NEAR_CERTAIN = 1e-9
_EMPTY: Mapping[str, Any] = MappingProxyType({})


class _Numbers(Protocol):
    """A list of floats, or an array."""

    def __getitem__(self, place: int, /) -> float: ...

    def __setitem__(self, place: int, value: float, /) -> None: ...


def logit(chance: float) -> float:
    """log(p / (1 − p)), kept finite."""
    return log((chance + _NEAR_CERTAIN) / (1.0 - chance + _NEAR_CERTAIN))


def logistic(score: float) -> float:
    """1 / (1 + e^−score)."""
    return 1.0 / (1.0 + exp(-score)) if score > -700.0 else 0.0


def chance_of(score: float, guess: float) -> float:
    """The chance of a right answer, by knowing or else by a blind guess."""
    return guess + (1.0 - guess) * logistic(score)


def surprise_of(outcome: float, expected: float, guess: float) -> tuple[float, float]:
    """The surprise of an outcome, and its Fisher information.

    The surprise is the slope of the outcome's log likelihood at the score `expected`. A right
    answer that could be a guess gives a smaller surprise.
    """
    knows = logistic(expected)
    chance = guess + (1.0 - guess) * knows
    earned = knows / chance if guess else 1.0
    return earned * (outcome - chance), earned * earned * chance * (1.0 - chance)


def elapsed_since(then: float, now: float) -> float:
    """The seconds in which the learner could forget. The first two minutes do not count.

    If they did, a claim of mastery would state the accuracy at the very moment of the last answer.
    That is too high, because the next answer always comes later.
    """
    return now - then - _AT_ONCE if now - then > _AT_ONCE else 0.0


def spacing_after(spacing: float, days: float, right: bool) -> float:
    """How spaced practice has been: each right answer adds log(1 + days since the last answer)."""
    return spacing + log1p(days) if right else spacing


def spaced_share(spacing: float) -> float:
    """How far spaced practice has slowed forgetting: 0 is the massed rate, 1 the spaced rate."""
    return spacing / (spacing + _SPACED)


def circumstances(
    learner: Sequence[float], concept: Sequence[float], problem: float, at: float
) -> tuple[float, ...]:
    """The terms that `CIRCUMSTANCES` names. `problem` is any number that tells steps apart."""
    count, experience = concept[_COUNT], log1p(learner[_COUNT])
    if count == 0.0:
        return 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, experience, 0.0, 0.0, 0.0
    gap = learner[_COUNT] - concept[_COUNT_THEN]
    elapsed = elapsed_since(concept[_LAST_AT], at)
    faded, spaced = concept[_GAINED] * log1p(elapsed / DAY), spaced_share(concept[_SPACING])
    return (
        1.0,
        0.0,
        log1p(gap) if gap > 0.0 else 0.0,
        1.0 if problem == concept[_LAST_PROBLEM] != NO_PROBLEM else 0.0,
        log1p(count),
        count / (count + _ROUTINE),
        experience,
        elapsed / (elapsed + _PAUSE_SECONDS),
        -faded * (1.0 - spaced),
        -faded * spaced,
    )


def trends(
    terms: _Numbers,
    learner: Sequence[float],
    concept: Sequence[float],
    learner_dampings: Sequence[float],
    concept_dampings: Sequence[float],
) -> None:
    """Work out each trend: how much better than expected the learner has done, in logits.

    A trend is surprise / (information + damping), which is one damped Newton step. The first trend
    is over first answers to new concepts, and applies only if this concept is new. The learner's
    other trends follow, and then the concept's.
    """
    first = learner[_FIRST_SURPRISE] / (learner[_FIRST_INFORMATION] + 1.0)
    terms[0] = first if concept[_COUNT] == 0.0 else 0.0
    term, place = 1, _LEARNER_SUMS
    for damping in learner_dampings:
        terms[term] = learner[place] / (learner[place + 1] + damping)
        term, place = term + 1, place + 2
    place = _CONCEPT_SUMS
    for damping in concept_dampings:
        terms[term] = concept[place] / (concept[place + 1] + damping)
        term, place = term + 1, place + 2


def fade(
    sums: _Numbers,
    place: int,
    decays: Sequence[float],
    surprise: float,
    information: float,
) -> None:
    """Multiply the sums that begin at `place` by their decay, and add the new surprise to them."""
    for decay in decays:
        sums[place] = sums[place] * decay + surprise
        sums[place + 1] = sums[place + 1] * decay + information
        place += 2


def update_learner(
    learner: _Numbers, decays: Sequence[float], surprise: float, information: float
) -> None:
    """Add an opportunity to a learner's history. Call `update_concept` afterwards."""
    learner[_COUNT] += 1.0
    fade(learner, _LEARNER_SUMS, decays, surprise, information)


def update_concept(
    learner: _Numbers,
    concept: _Numbers,
    decays: Sequence[float],
    surprise: float,
    information: float,
    problem: float,
    at: float,
) -> None:
    """Add an opportunity to the history of one of its concepts."""
    right = surprise > 0.0
    if concept[_COUNT] == 0.0:
        learner[_FIRST_SURPRISE] += surprise
        learner[_FIRST_INFORMATION] += information
        concept[_LAST_AT] = at
    elif at > concept[_LAST_AT]:
        days = elapsed_since(concept[_LAST_AT], at) / DAY
        concept[_SPACING] = spacing_after(concept[_SPACING], days, right)
        concept[_LAST_AT] = at
    concept[_COUNT] += 1.0
    concept[_COUNT_THEN], concept[_LAST_PROBLEM] = learner[_COUNT], problem
    concept[_GAINED] += _GAIN * ((1.0 if right else _GAINED_BY_MISSES) - concept[_GAINED])
    fade(concept, _CONCEPT_SUMS, decays, surprise, information)


@attrs.frozen
class Trend(Value):
    """A running sum of surprises in which older ones count less.

    `decay` is the share that is kept at each opportunity, so with 1 nothing fades.
    """

    decay: float
    damping: float
    weight: float


@attrs.frozen(kw_only=True)
class Extended(Value):
    """The model's weights, in logits.

    A concept or problem that was not in the fitted log has average difficulty.
    """

    intercept: float
    first_weight: float  # the concept is new to the learner
    gap_weight: float  # log(1 + the learner's opportunities since the concept's last)
    repeat_weight: float = 0.0  # the concept's last opportunity was on this same problem
    practice_weight: float = 0.0  # log(1 + the concept's opportunities)
    routine_weight: float = 0.0  # the same count, levelling off later
    experience_weight: float = 0.0  # log(1 + all of the learner's opportunities)
    pause_weight: float = 0.0  # the time since the concept's last, levelling off within minutes
    forgetting: float = 0.0  # lost for each unit of log(1 + days), after massed practice
    spaced_forgetting: float = 0.0  # and after well-spaced practice
    first_trend_weight: float = 0.0
    learner_trends: tuple[Trend, ...]
    concept_trends: tuple[Trend, ...]
    lift: float = 0.0  # chosen so that the mean prediction equals the mean outcome
    fitted_forgetting: bool = False  # the log had enough delayed answers to schedule reviews by
    concept_difficulty: Mapping[str, float] = attrs.field(default=_EMPTY, hash=False, repr=False)
    # The mean stated difficulty, from 1 to 5, of each concept's answers in the log, if they
    # stated any. A concept's fitted difficulty already includes it.
    usual_levels: Mapping[str, float] = attrs.field(default=_EMPTY, hash=False, repr=False)
    # What each concept adds to the weights above that follow the intercept, in their order.
    concept_adjustments: Mapping[str, tuple[float, ...]] = attrs.field(
        default=_EMPTY, hash=False, repr=False
    )
    problem_difficulty: Mapping[str, float] = attrs.field(default=_EMPTY, hash=False, repr=False)
    step_difficulty: Mapping[str, Mapping[str, float]] = attrs.field(
        default=_EMPTY, hash=False, repr=False
    )

    # Models of version 1 also weigh the logit of BKT's prediction, and keep its odds at the end of
    # a concept's history. `typical` stands for unseen concepts, and is None in other models.
    bkt_weight: float = 0.0
    typical: BktParameters | None = None
    # These two are the `Model`'s own, and its JSON holds them once.
    parameters: Mapping[str, BktParameters] = attrs.field(
        default=_EMPTY, hash=False, repr=False, metadata=NOT_IN_JSON
    )
    evidence: EvidenceTable = attrs.field(
        default=_EMPTY, hash=False, repr=False, metadata=NOT_IN_JSON
    )

    def weights(self, concept: str | None = None) -> tuple[float, ...]:
        """The weights of `circumstances` and then of `trends`, with a concept's adjustments if it
        has any.
        """
        if concept is None:
            return self._shared_weights
        intercept, *others = self._shared_weights
        if concept in self.concept_adjustments:
            others = list(map(add, others, self.concept_adjustments[concept]))
        return intercept - self.concept_difficulty.get(concept, 0.0), *others

    def ability_weight(self, concept: str) -> float:
        """The total weight of the learner's trends on a concept that is new to them."""
        return sum(self.weights(concept)[len(CIRCUMSTANCES) :][: 1 + len(self.learner_trends)])

    def difficulty(self, problem: str | None, step: int | str | None = None) -> float:
        """How much harder a problem, or one step of it, is than its concepts suggest."""
        if problem is None:
            return 0.0
        own = 0.0 if step is None else self.step_difficulty.get(problem, _EMPTY).get(str(step), 0.0)
        return self.problem_difficulty.get(problem, 0.0) + own

    @cached_property
    def _shared_weights(self) -> tuple[float, ...]:
        return (
            *(getattr(self, name) for name in CIRCUMSTANCES),
            self.first_trend_weight,
            *(trend.weight for trend in self.learner_trends + self.concept_trends),
        )


@attrs.frozen
class PredictorStep:
    """A step as the predictor sees it. `concepts` are named as in the model."""

    concepts: tuple[str, ...]
    problem: float  # a number that tells this step from others, or NO_PROBLEM
    difficulty: float  # in logits
    guess: float


class Predictor:
    """Runs an extended model on one learner's histories, an answer at a time."""

    def __init__(self, model: Extended) -> None:
        self.model = model
        both = model.learner_trends, model.concept_trends
        self.decays = tuple(tuple(trend.decay for trend in each) for each in both)
        self.dampings = tuple(tuple(trend.damping for trend in each) for each in both)
        self.new_learner = (0.0,) * (_LEARNER_SUMS + 2 * len(model.learner_trends))
        self.new_concept = (0.0,) * (_CONCEPT_SUMS + 2 * len(model.concept_trends))
        self._any = model.weights()
        self._own = {
            name: model.weights(name)
            for name in (*model.concept_difficulty, *model.concept_adjustments)
        }

    def predict(
        self, learner: History, concepts: Sequence[History], asked: PredictorStep, at: float
    ) -> float:
        """The chance of an unaided right answer. `concepts` has a history for each one asked."""
        learner = learner or self.new_learner
        ahead, terms = 0.0, list(self._any[len(CIRCUMSTANCES) :])
        for name, concept in zip(asked.concepts, concepts, strict=True):
            trends(terms, learner, concept or self.new_concept, *self.dampings)
            ahead += sum(map(mul, self._own.get(name, self._any)[len(CIRCUMSTANCES) :], terms))
        expected = self._expected(learner, concepts, asked, at)
        return chance_of(expected + self.model.lift + ahead / len(concepts), asked.guess)

    def observe(
        self,
        learner: History,
        concepts: Sequence[History],
        asked: PredictorStep,
        at: float,
        correct: bool,
        assistance: Assistance,
    ) -> tuple[History, list[History]]:
        """The histories of the learner, and of each concept in order, after one opportunity."""
        own, after = list(learner or self.new_learner), []
        outcome = float(is_unaided_right(correct, assistance))
        expected = self._expected(own, concepts, asked, at)
        surprise, information = surprise_of(outcome, expected, asked.guess)
        update_learner(own, self.decays[0], surprise, information)
        for place, history in enumerate(concepts):
            concept = list(history or self.new_concept)
            update_concept(own, concept, self.decays[1], surprise, information, asked.problem, at)
            if self.model.typical:
                given, odds = self._bkt(asked.concepts[place], history)
                if (weight := self.model.evidence[assistance][correct]) is not None:
                    odds = bkt.update(odds, weight, *attrs.astuple(given)[1:])
                concept[len(self.new_concept) :] = [odds]
            after.append(tuple(concept))
        return tuple(own), after

    def placed(self, estimate: float) -> History:
        """A first history for a concept with no answers that is known with this probability."""
        concept, weight = list(self.new_concept), _PLACEMENT_ANSWERS
        fade(concept, _CONCEPT_SUMS, self.decays[1], weight * (estimate - 0.5), weight / 4)
        return tuple(concept)

    def _expected(
        self, learner: Sequence[float], concepts: Sequence[History], asked: PredictorStep, at: float
    ) -> float:
        total = 0.0
        for place, name in enumerate(asked.concepts):
            terms = circumstances(learner, concepts[place] or self.new_concept, asked.problem, at)
            total += sum(map(mul, self._own.get(name, self._any), terms))
            if self.model.typical:
                given, odds = self._bkt(name, concepts[place])
                chance = bkt.p_correct(odds, given.slip, given.guess)
                total += self.model.bkt_weight * logit(chance)
        return total / len(concepts) - asked.difficulty

    def _bkt(self, name: str, history: History) -> tuple[BktParameters, float]:
        given = self.model.parameters.get(name, self.model.typical)
        assert given
        return given, history[-1] if history else bkt.to_odds(given.prior)
