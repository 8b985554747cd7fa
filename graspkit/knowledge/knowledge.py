"""A course with its model: the one source of parameters and predictions."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from statistics import fmean
from typing import NamedTuple, Protocol
from zlib import crc32

import attrs

from graspkit.course.catalog import Catalog
from graspkit.course.inheritance import degeneracy
from graspkit.course.model import Concept
from graspkit.course.policy import BktParameters
from graspkit.errors import InputError
from graspkit.events.assistance import Assistance
from graspkit.knowledge.bkt import ceiling, p_correct, update
from graspkit.knowledge.extended import (
    CIRCUMSTANCES,
    FORGETTING,
    NO_PROBLEM,
    Extended,
    History,
    Predictor,
    PredictorStep,
)
from graspkit.knowledge.model import Model, match_names
from graspkit.knowledge.model_file import built_in
from graspkit.values import to_json

# A problem's stated difficulty runs from 1 to 5. No public log has such ratings, so the logits for
# each level are a judgement: the scale then spans about half of what fitted difficulties do.
USUAL_LEVEL, LOGITS_PER_LEVEL = 3.0, 0.4
_CACHED_QUESTIONS = 2**14


class ConceptEstimate(Protocol):
    """What is known of one learner on one concept."""

    odds: float
    history: History


@attrs.define
class _AccuraciesAhead:
    odds: float
    history: History


class Item(NamedTuple):
    """The step that is asked. The problem is a local id of the course, or the app's own id.

    If `difficulty` or `guess` is given, it replaces the value in the course. Recorded answers are
    read with `asks_course` off, so that a later edit to the course cannot change their effect.
    """

    course: str
    problem: str | None
    step: int | None
    variant: str | None = None
    difficulty: float | None = None
    guess: float | None = None
    asks_course: bool = True

    def filled_in(self, difficulty: float, guess: float) -> "Item":
        """A copy of this item in which these values fill the fields that are None."""
        return self._replace(
            difficulty=difficulty if self.difficulty is None else self.difficulty,
            guess=guess if self.guess is None else self.guess,
        )


class _Stated(NamedTuple):
    """What the course says of a problem."""

    level: float
    guess: float


_USUAL = _Stated(USUAL_LEVEL, 0.0)


class Knowledge:
    """The parameters and predictions for a course, with or without a fitted model.

    Concepts are `Catalog` positions.

    Attributes:
        names: What the model calls each concept.
        fitted: The BKT parameters that describe learners best: the model's, where it has any.
        parameters: Those with which mastery is judged. They are `fitted` if the model is for
            mastery, and otherwise the course's.
        predictor: The model's, or else the built-in one. None for a model of BKT alone.
    """

    def __init__(self, catalog: Catalog, model: Model | None) -> None:
        self.model, self._catalog = model, catalog
        self._matched = names_among(model.concepts if model else (), catalog)
        if model and catalog.concepts and not any(self._matched):
            raise InputError(
                f"The model has none of the concepts of {catalog.course.id!r}: it has "
                f"{list(model.concepts)[:3]}. Fit it on a log that uses the course's concept ids."
            )
        pairs = list(zip(catalog.concepts, self._matched, strict=True))
        self.names = tuple(name or concept.id for concept, name in pairs)
        self._qualified = any(name == f"{c.course}:{c.local_id}" for c, name in pairs)
        self.fitted = tuple(self._parameters(concept, name) for concept, name in pairs)
        self.parameters = tuple(concept.policy.bkt for concept in catalog.concepts)
        if model and model.for_mastery:
            self.parameters = self.fitted
            self._check_forgetting()
        self._extended = extended = model.extended if model else built_in()
        self.predictor = Predictor(self._suited(extended)) if extended else None
        self.question = lru_cache(_CACHED_QUESTIONS)(self._question)
        self.least_guess = lru_cache(None)(self._least_guess)
        self.steps = lru_cache(None)(self._steps)
        self._typical = lru_cache(None)(self._typical_problem)

    def description(self) -> str | None:
        """Text for the fingerprint.

        It changes whenever `observe` would compute different histories.
        """
        if not (model := self._extended):
            return None
        return to_json((model, model.parameters, model.evidence, self._qualified))

    def concept_facts(self, concept: int, with_typical: bool) -> object:
        """The facts about one concept that `observe` depends on, and optionally those of
        `accuracy`.
        """
        has_one_problem = len(self._catalog.problems_of[concept]) == 1
        return self.names[concept], has_one_problem, with_typical and self._typical(concept)

    def source(self, concept: int) -> str:
        """Where a concept's BKT parameters come from, in words."""
        name, own = self._matched[concept], self._catalog.concepts[concept].own_bkt
        if self.model and not self.model.for_mastery:
            rest = "the course's policy, as the model was not fitted for mastery"
        elif self.model and name:
            learners = self.model.concepts[name].learners
            rest = f"the model's fit of {name!r} to {learners:,} learner{'s' * (learners != 1)}"
        else:
            rest = "the course's policy"
            rest += ", as the model does not have this concept" if self.model else ""
        if own.keys() >= {"prior", "learn", "slip", "guess"}:
            return "the concept's own bkt block"
        return f"the concept's own bkt block, and otherwise {rest}" if own else rest

    def predict(
        self,
        ability: History,
        concepts: Mapping[int, ConceptEstimate],
        item: Item | None,
        at: float,
    ) -> float:
        """The chance of an unaided right answer at a time, in seconds since 1970.

        Without an item, it is for a typical problem.
        """
        if self.predictor:
            histories = [each.history for each in concepts.values()]
            question = self.question(tuple(concepts), item)
            return self.predictor.predict(ability, histories, question, at)
        # Each concept is updated with the outcome of the whole step. So each concept's chance is
        # already an estimate for the whole step. Multiplying them would count the step's difficulty
        # several times.
        given = self.parameters
        return fmean(
            [p_correct(each.odds, given[c].slip, given[c].guess) for c, each in concepts.items()]
        )

    def observe(
        self,
        ability: History,
        concepts: Mapping[int, ConceptEstimate],
        item: Item | None,
        at: float,
        correct: bool,
        level: Assistance,
    ) -> tuple[History, list[History]]:
        """The histories of the learner and of each concept, in order, after one opportunity."""
        histories = [each.history for each in concepts.values()]
        if not self.predictor:
            return ability, histories
        question = self.question(tuple(concepts), item)
        return self.predictor.observe(ability, histories, question, at, correct, level)

    def placed(self, estimate: float) -> History:
        """The history of a concept that a diagnostic has estimated without asking.

        A fitted model predicts it better from the learner's ability and the concept's difficulty.
        """
        return self.predictor.placed(estimate) if self.predictor and not self.model else ()

    def accuracy(
        self, ability: History, concept: int, odds: float, history: History, at: float
    ) -> float:
        """The chance of a right answer to a typical problem, for a learner with these odds and
        history.
        """
        return self.predict(ability, {concept: _AccuraciesAhead(odds, history)}, None, at)

    def accuracies_ahead(
        self, ability: History, concept: int, known: ConceptEstimate, at: float
    ) -> Iterator[float]:
        """Yield the accuracy on a typical problem after one more right answer, after two, and so
        on.
        """
        given, odds, history = self.parameters[concept], known.odds, known.history
        while True:
            asked = {concept: _AccuraciesAhead(odds, history)}
            ability, (history,) = self.observe(ability, asked, None, at, True, Assistance.NONE)
            odds = update(odds, 1.0, given.learn, given.slip, given.guess, given.forget)
            yield self.accuracy(ability, concept, odds, history, at)

    @cached_property
    def alike(self) -> tuple[int, ...]:
        """For each concept, find the first concept that has the same predictions for a
        new learner.
        """
        first: dict[object, int] = {}
        each = zip(self._matched, self.parameters, self._catalog.problems_of, strict=True)
        return tuple(
            first.setdefault((name, given, len(problems) == 1, self._typical(concept)), concept)
            for concept, (name, given, problems) in enumerate(each)
        )

    def forgetting(self, concept: int) -> tuple[float, float] | None:
        """A concept's fitted rates of forgetting, after massed and spaced practice, if it has any.

        A rate near 0 would delay a review for ever. So each rate is at least half the course's
        rate.
        """
        if not (self.predictor and (model := self.predictor.model).fitted_forgetting):
            return None
        own, shared = model.weights(self.names[concept])[FORGETTING], model.weights()[FORGETTING]
        return max(own[0], shared[0] / 2), max(own[1], shared[1] / 2)

    def _suited(self, model: Extended) -> Extended:
        """Adjust for a concept with only one problem.

        Every answer to it is a repeat, so a repeat must not count as easier.
        """
        no_repeats = [0.0] * (len(model.weights()) - 1)
        no_repeats[CIRCUMSTANCES.index("repeat_weight") - 1] = -model.repeat_weight
        alone = (
            name
            for name, own in zip(self.names, self._catalog.problems_of, strict=True)
            if len(own) == 1
        )
        adjustments = {**dict.fromkeys(alone, tuple(no_repeats)), **model.concept_adjustments}
        return attrs.evolve(model, concept_adjustments=adjustments)

    def _question(self, concepts: tuple[int, ...], item: Item | None) -> PredictorStep:
        """Describe a step to the predictor.

        Use the model's fitted values where it has them, and otherwise what the course states.
        """
        assert self.predictor
        model, names = self.predictor.model, tuple(self.names[c] for c in concepts)
        problem, step, key = None, None, NO_PROBLEM
        if item and item.problem:
            problem = f"{item.course}:{item.problem}" if self._qualified else item.problem
            step = item.step
            named = (problem, step, item.variant) if item.variant else (problem, step)
            # Unlike `hash`, a checksum is the same in every process that reads a stored state.
            key = 1.0 + crc32(ascii(named).encode())
        if model.typical or problem in model.problem_difficulty:  # version 1 ignores the course
            return PredictorStep(names, key, model.difficulty(problem, step), 0.0)
        asks_course = item is None or item.asks_course
        stated, levels, guesses = self._stated(item) if item and asks_course else None, [], []
        for concept in concepts:
            typical = self._typical(concept) if asks_course else _USUAL
            # A fitted concept's difficulty already allows for its usual level and for guessing.
            is_fitted = self.names[concept] in model.concept_difficulty
            usual = USUAL_LEVEL
            if is_fitted:
                usual = model.usual_levels.get(self.names[concept], typical.level)
                typical = typical._replace(level=usual)
            level, guess = stated or typical
            if item:
                level = level if item.difficulty is None else item.difficulty
                guess = guess if item.guess is None else item.guess
            levels.append(level - usual)
            guesses.append(0.0 if is_fitted else guess)
        return PredictorStep(names, key, LOGITS_PER_LEVEL * fmean(levels), fmean(guesses))

    def _stated(self, item: Item) -> _Stated | None:
        number = self._catalog.find(self._catalog.problem_at, item.course, item.problem or "")
        if number is None:
            return None
        return _Stated(*self._catalog.difficulty_and_guess(number, item.step))

    def _typical_problem(self, concept: int) -> _Stated:
        """The mean of the steps that practise a concept."""
        return _Stated(*map(fmean, zip(*self._steps(concept) or [_USUAL], strict=True)))

    def _least_guess(self, concept: int) -> float | None:
        """The lowest chance of a blind guess among the concept's steps. None if it has no steps."""
        return min((step.guess for step in self._steps(concept)), default=None)

    def _steps(self, concept: int) -> list[_Stated]:
        """The difficulty and the chance of a blind guess of each step that practises it."""
        name, catalog = self._catalog.concepts[concept].id, self._catalog
        return [
            _Stated(*catalog.difficulty_and_guess(number, index))
            for number in catalog.problems_of[concept]
            for index, step in enumerate(catalog.problems[number].steps)
            if name in step.concepts
        ]

    def _parameters(self, concept: Concept, name: str | None) -> BktParameters:
        """In order of precedence: the concept's own values, the model's, the policy's."""
        if not (self.model and name):
            return concept.policy.bkt
        merged = attrs.evolve(self.model.concepts[name].parameters, **concept.own_bkt)
        if fault := degeneracy(merged):
            raise InputError(
                f"The bkt block of {concept.id!r} does not go with the model's parameters. "
                f"{fault[0]} Override both, or neither."
            )
        return merged

    def _check_forgetting(self) -> None:
        each = zip(self._catalog.concepts, self._matched, self.parameters, strict=True)
        faults = [
            f"{concept.id!r} levels off at {best:.3f}"
            for concept, name, given in each
            if name
            and (best := ceiling(given.learn, given.slip, given.guess, given.forget))
            < concept.policy.mastery.threshold
        ]
        if faults:
            more = f", and so do {len(faults) - 10} more" if len(faults) > 10 else ""
            raise InputError(
                f"With the model's forgetting, P stays below the mastery threshold: "
                f"{', '.join(faults[:10])}{more}. Fit without forgetting, or give those concepts "
                "a lower pF or threshold."
            )


def names_among(known: Collection[str], catalog: Catalog) -> list[str | None]:
    """For each concept of the course, its name in a model or log.

    None for a concept that is not there.
    """
    # A log of several courses names concepts with their course, and a log of one without.
    sharing = Counter(concept.local_id for concept in catalog.concepts)
    ids = [
        [
            name
            for local_id in (concept.local_id, *concept.renamed_from)
            for name in (f"{concept.course}:{local_id}", local_id)
            if name != local_id or sharing[concept.local_id] == 1
        ]
        for concept in catalog.concepts
    ]
    return match_names(known, ids, [concept.name for concept in catalog.concepts])
