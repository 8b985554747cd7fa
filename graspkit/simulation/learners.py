"""The built-in populations: learners who follow BKT, and learners who follow AFM."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from random import Random
from types import MappingProxyType
from typing import Any

import attrs

from graspkit.core import Assistance, BktParameters, Course, logistic, logit, shifted
from graspkit.errors import DataError, InputError, suggestion
from graspkit.simulation.population import LearnerMaker, Question
from graspkit.values import Value

Validator = Callable[[Any, "attrs.Attribute[Any]", Any], None]


def check_number(name: str, value: object, least: float, most: float, *, whole: bool) -> None:
    kinds = int if whole else int | float
    if isinstance(value, bool) or not isinstance(value, kinds) or not least <= value <= most:
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {least:,} to {most:,}, not {value!r}.")


def between(least: float, most: float, *, whole: bool = False) -> Validator:
    """An attrs validator. None passes where it is the field's default."""

    def check(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
        if value is not None or field.default is not None:
            check_number(field.name, value, least, most, whole=whole)

    return check


# No fitted intercept or slope comes near this: a larger one is a misread number.
MAX_COEFFICIENT = 1000


@attrs.frozen(kw_only=True)
class Traits(Value):
    """What the learners of every built-in population have."""

    ability_sd: float = attrs.field(default=0.0, validator=between(0, 10))
    hint_rate: float = attrs.field(default=0.0, validator=between(0, 1))
    half_life_days: float | None = attrs.field(default=None, validator=between(0.01, 100_000))

    def draw_ability(self, rng: Random) -> float:
        return rng.gauss(0.0, self.ability_sd)


@attrs.frozen(kw_only=True)
class BktLearners(Traits):
    """Learners who know a concept or do not, and learn it at some opportunity.

    They follow `parameters`, or else the very ones that the tutor uses. Ability is added to the
    log-odds of knowing a concept at the start and of learning it. A question's difficulty is taken
    from the log-odds of a right answer, and nobody does worse than a blind guess.
    """

    parameters: BktParameters | None = attrs.field(default=None)

    @parameters.validator
    def _check(self, _: object, given: object) -> None:
        if given is None:
            return
        if not isinstance(given, BktParameters):
            raise InputError(f"parameters must be a BktParameters, not {type(given).__name__}.")
        for name, value in given.to_dict().items():
            check_number(name, value, 0, 1, whole=False)

    def for_course(self, course: Course, parameters: Mapping[str, BktParameters]) -> LearnerMaker:
        truth = {concept: self.parameters or used for concept, used in parameters.items()}
        return lambda rng: BktLearner(truth, self, self.draw_ability(rng), rng)


def _coefficients(given: object) -> Mapping[str, tuple[float, float]]:
    try:
        pairs = {name: (intercept, slope) for name, (intercept, slope) in given.items()}  # type: ignore[attr-defined]
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            "Give AFM coefficients as {concept: (intercept, slope)}. read_afm reads them from CSV."
        ) from None
    for name, pair in pairs.items():
        for value in pair:
            label = f"A coefficient of {name!r}"
            check_number(label, value, -MAX_COEFFICIENT, MAX_COEFFICIENT, whole=False)
    return MappingProxyType(pairs)


@attrs.frozen
class AfmLearners(Traits):
    """Learners of the additive factors model, who get better with each opportunity.

    P(right) = logistic(ability + Σ (intercept + slope × earlier opportunities)), over the step's
    concepts. A learner knows a concept if their chance on a step with only that concept is at least
    `knows_at`. The model has no term for a problem, so its difficulty has no effect.
    """

    coefficients: Mapping[str, tuple[float, float]] = attrs.field(
        converter=_coefficients, hash=False
    )
    knows_at: float = attrs.field(default=0.8, validator=between(0, 1), kw_only=True)

    def for_course(self, course: Course, parameters: Mapping[str, BktParameters]) -> LearnerMaker:
        spellings: dict[str, list[str]] = {}
        for name in self.coefficients:
            spellings.setdefault(str(name).casefold(), []).append(name)
        ids, pairs = course.concepts.keys(), {}
        for concept in course.concepts.values():
            names = [concept.id, concept.local_id, *concept.renamed_from]
            alike = spellings.get(concept.id.casefold(), [])
            if len(alike) == 1 and alike[0] not in ids:
                names += alike
            found = next((name for name in names if name in self.coefficients), None)
            if found is None:
                spare = [str(name) for name in self.coefficients if name not in ids]
                raise DataError(
                    f"The AFM table has no row for the concept {concept.id!r}. Add one."
                    + suggestion(concept.id, spare).replace("Did you mean", "Or is it")
                )
            pairs[concept.id] = self.coefficients[found]
        return lambda rng: _AfmLearner(pairs, self, rng)


def share_kept(days: float, half_life: float, days_practised: int) -> float:
    """The share that is remembered: 0.5^(days ÷ (half-life × days practised))."""
    kept: float = 0.5 ** (days / (half_life * days_practised))
    return kept


class _Forgetting:
    """Counts the days on which a learner practised each concept."""

    def __init__(self, half_life: float | None) -> None:
        self.today: set[str] = set()
        self._half_life, self._days_practised = half_life, Counter[str]()

    def shares_kept(self, days: float) -> Iterator[tuple[str, float]]:
        """End the day, and give each practised concept with the share of it that stays."""
        if self._half_life:
            self._days_practised.update(self.today)
            for concept, practised in self._days_practised.items():
                yield concept, share_kept(days, self._half_life, practised)
        self.today.clear()


class BktLearner:
    """One learner who knows each concept or does not."""

    def __init__(
        self, truth: Mapping[str, BktParameters], traits: Traits, ability: float, rng: Random
    ) -> None:
        self._truth, self._forgetting = truth, _Forgetting(traits.half_life_days)
        self._ability = ability
        # Each concept has its own random numbers, so the order of practice does not change when it
        # is learned. Differences between runs then come mostly from their plugins, and not from
        # chance.
        self._luck = {concept: Random(rng.getrandbits(64)).random for concept in truth}
        self._known = {
            concept: self._luck[concept]() < shifted(bkt.prior, self._ability)
            for concept, bkt in truth.items()
        }

    def chance(self, question: Question) -> float:
        weakest = min(map(self._usual_chance, question.concepts))
        return max(question.guess, shifted(weakest, -question.difficulty))

    def practise(self, question: Question, correct: bool, assistance: Assistance) -> None:
        self._forgetting.today.update(question.concepts)
        for concept in question.concepts:
            bkt, luck = self._truth[concept], self._luck[concept]()
            if self._known[concept]:
                self._known[concept] = luck >= bkt.forget
            else:
                self._known[concept] = luck < shifted(bkt.learn, self._ability)

    def wait(self, days: float) -> None:
        for concept, kept in self._forgetting.shares_kept(days):
            self._known[concept] &= self._luck[concept]() < kept

    def knows(self, concept: str) -> bool:
        return self._known[concept]

    def _usual_chance(self, concept: str) -> float:
        bkt = self._truth[concept]
        return 1.0 - bkt.slip if self._known[concept] else bkt.guess


class _AfmLearner:
    def __init__(
        self, pairs: Mapping[str, tuple[float, float]], traits: AfmLearners, rng: Random
    ) -> None:
        self._pairs, self._forgetting = pairs, _Forgetting(traits.half_life_days)
        self._ability, self._enough = traits.draw_ability(rng), logit(traits.knows_at)
        self._practice = dict.fromkeys(pairs, 0.0)

    def chance(self, question: Question) -> float:
        return logistic(self._score(question.concepts))

    def practise(self, question: Question, correct: bool, assistance: Assistance) -> None:
        self._forgetting.today.update(question.concepts)
        for concept in question.concepts:
            self._practice[concept] += 1.0

    def wait(self, days: float) -> None:
        for concept, kept in self._forgetting.shares_kept(days):
            self._practice[concept] *= kept

    def knows(self, concept: str) -> bool:
        return self._score((concept,)) >= self._enough

    def _score(self, concepts: tuple[str, ...]) -> float:
        total = self._ability
        for concept in concepts:
            intercept, slope = self._pairs[concept]
            total += intercept + slope * self._practice[concept]
        return total
