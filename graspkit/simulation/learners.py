"""Simulated learners: what they really know, which the tutor never sees.

A population describes them; its `minds` gives one `Mind` for each learner.
"""

from collections.abc import Callable, Mapping, Sequence
from math import exp
from types import MappingProxyType
from typing import Any, Protocol

import attrs

from graspkit.course.policy import BktParameters
from graspkit.errors import DataError, InputError, suggestion
from graspkit.knowledge.extended import logit
from graspkit.practice.fold import Fold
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


class Mind(Protocol):
    """One learner's true knowledge. Concepts are `Catalog` positions."""

    def attempt(self, concepts: Sequence[int]) -> float:
        """The chance of an unaided right answer to a step. The learner then learns from it."""

    def fade(self, concept: int, kept: float) -> None:
        """Forget some of a concept: `kept` is the share that stays."""

    def knows(self, concept: int) -> bool: ...


# For each concept, a stream of uniform draws.
Luck = Sequence[Callable[[], float]]
MindMaker = Callable[[float, Luck], Mind]


@attrs.frozen(kw_only=True)
class Population(Value):
    """What learners of every kind have."""

    ability_sd: float = attrs.field(default=0.0, validator=between(0, 10))
    hint_rate: float = attrs.field(default=0.0, validator=between(0, 1))
    half_life_days: float | None = attrs.field(default=None, validator=between(0.01, 100_000))

    def minds(self, fold: Fold) -> MindMaker:
        """What makes a mind for this course, from an ability and the learner's luck."""
        raise NotImplementedError


@attrs.frozen(kw_only=True)
class BktLearners(Population):
    """Learners who know a concept or do not, and learn it at some opportunity.

    They follow `parameters`, or else the very ones that the tutor uses. Ability is added to the
    log-odds of knowing a concept at the start and of learning it.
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

    def minds(self, fold: Fold) -> MindMaker:
        truth = [self.parameters or used for used in fold.knowledge.parameters]
        return lambda ability, luck: _BktMind(truth, ability, luck)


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
class AfmLearners(Population):
    """Learners of the additive factors model, who get better with each opportunity.

    P(right) = logistic(ability + Σ (intercept + slope × earlier opportunities)), over the step's
    concepts. One knows a concept whose step alone they would get right with chance `knows_at`.
    """

    coefficients: Mapping[str, tuple[float, float]] = attrs.field(
        converter=_coefficients, hash=False
    )
    knows_at: float = attrs.field(default=0.8, validator=between(0, 1), kw_only=True)

    def minds(self, fold: Fold) -> MindMaker:
        spellings: dict[str, list[str]] = {}
        for name in self.coefficients:
            spellings.setdefault(str(name).casefold(), []).append(name)
        ids = {concept.id for concept in fold.catalog.concepts}
        pairs = []
        for concept in fold.catalog.concepts:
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
            pairs.append(self.coefficients[found])
        enough = logit(self.knows_at)
        return lambda ability, _: _AfmMind(pairs, ability, enough)


class _BktMind:
    def __init__(self, truth: Sequence[BktParameters], ability: float, luck: Luck) -> None:
        self._truth, self._tilt, self._luck = truth, exp(ability), luck
        self._known = [luck[c]() < self._able(bkt.prior) for c, bkt in enumerate(truth)]

    def attempt(self, concepts: Sequence[int]) -> float:
        chance, known = 1.0, self._known  # the weakest concept decides
        for concept in concepts:
            bkt, draw = self._truth[concept], self._luck[concept]()
            if known[concept]:
                chance = min(chance, 1.0 - bkt.slip)
                known[concept] = draw >= bkt.forget
            else:
                chance = min(chance, bkt.guess)
                known[concept] = draw < self._able(bkt.learn)
        return chance

    def fade(self, concept: int, kept: float) -> None:
        self._known[concept] &= self._luck[concept]() < kept

    def knows(self, concept: int) -> bool:
        return self._known[concept]

    def _able(self, chance: float) -> float:
        """The chance with its odds multiplied by e^ability."""
        tilted = chance * self._tilt
        return tilted / (tilted + 1.0 - chance)


class _AfmMind:
    def __init__(self, pairs: Sequence[tuple[float, float]], ability: float, enough: float) -> None:
        self._pairs, self._ability, self._enough = pairs, ability, enough
        self._practice = [0.0] * len(pairs)

    def attempt(self, concepts: Sequence[int]) -> float:
        total, practice = self._ability, self._practice
        for concept in concepts:
            intercept, slope = self._pairs[concept]
            total += intercept + slope * practice[concept]
            practice[concept] += 1.0
        return 1.0 / (1.0 + exp(-total)) if total > -700.0 else 0.0

    def fade(self, concept: int, kept: float) -> None:
        self._practice[concept] *= kept

    def knows(self, concept: int) -> bool:
        intercept, slope = self._pairs[concept]
        return self._ability + intercept + slope * self._practice[concept] >= self._enough
