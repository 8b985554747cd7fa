"""What a diagnostic can ask, and how much an answer says."""

import math
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

import attrs

from graspkit.course.catalog import Catalog
from graspkit.knowledge.bkt import p_correct, to_odds
from graspkit.knowledge.extended import logistic, logit
from graspkit.knowledge.knowledge import Item, Knowledge

# No single answer is taken as proof, whatever the parameters say.
_LEAST_NOISE = 0.02
_LEAST_SLOPE, _USUAL_SLOPE = 0.3, 1.5
# On real tests, our fitted difficulties have this share of the range of a Rasch model's. The slopes
# are scaled by the same amount.
_SLOPE_SCALE = 0.75


class DiagnosticQuestion(NamedTuple):
    """A step of a problem or, with no problem, a question from the app's own bank."""

    problem: str | None
    concepts: tuple[int, ...]
    slip: float  # the chance of a miss for a learner who knows all its concepts
    guess: float  # the chance of a right answer for any other
    ease: float  # the log odds that a new learner of average ability gets it right
    slope: float  # how much those rise with a standard deviation of ability

    def likelihood(self, right: bool, known: float) -> float:
        """The chance of this answer, given the chance that all its concepts are known."""
        chance = self.guess + known * (1.0 - self.slip - self.guess)
        return chance if right else 1.0 - chance

    def log_ratio(self, right: bool, others: float = 1.0) -> float:
        """log(P(this answer | concept known) / P(this answer | concept not known)).

        It depends on the chance that the question's other concepts are known.
        """
        return math.log(self.likelihood(right, others) / self.likelihood(right, 0.0))


class QuestionBank:
    """The questions on some concepts. A problem that needs any other concept is left out.

    Attributes:
        ease: By concept, the mean ease of its questions.
        plain: By concept, the question that has no problem.
        steps: The other questions, by problem and step.
        by_concept: Each concept's questions: the short, narrow, unguessable and typical first.
    """

    def __init__(self, catalog: Catalog, knowledge: Knowledge, numbers: Mapping[int, int]) -> None:
        """`numbers` maps each concept's position in the catalog to its number in the diagnostic."""
        self._parameters = [knowledge.fitted[position] for position in numbers]
        self._slopes = [_slope(knowledge, position) for position in numbers]
        touching = {problem for position in numbers for problem in catalog.problems_of[position]}
        usable = (p for p in sorted(touching) if numbers.keys() >= set(catalog.concepts_of[p]))
        steps, eases = [], defaultdict[int, list[float]](list)
        for problem in map(catalog.problems.__getitem__, usable):
            for index, step in enumerate(problem.steps):
                positions = catalog.numbers(step.concepts)
                ease = _ease(knowledge, positions, Item(problem.course, problem.local_id, index))
                steps.append((problem, index, tuple(numbers[each] for each in positions), ease))
                for position in positions:
                    eases[position].append(ease)
        self.ease = [fmean(eases[at] or [_ease(knowledge, (at,), None)]) for at in numbers]
        self.plain = [self._question(None, (n,), ease, 0.0) for n, ease in enumerate(self.ease)]

        self.steps: dict[tuple[str | None, int], DiagnosticQuestion] = {}
        ranked = defaultdict(list)
        for place, (problem, index, concepts, ease) in enumerate(steps):
            blind_chance = problem.steps[index].blind_chance
            asked = self._question(problem.id, concepts, ease, blind_chance)
            self.steps[problem.id, index] = asked
            for concept in concepts:
                unusual = round(abs(ease - self.ease[concept]), 6)
                rank = (len(problem.steps), len(concepts), blind_chance, unusual, place)
                ranked[concept].append((rank, asked))
        self.by_concept = [
            [asked for _, asked in sorted(ranked[number])] or [plain]
            for number, plain in enumerate(self.plain)
        ]

    def _question(
        self, problem: str | None, concepts: tuple[int, ...], ease: float, blind_chance: float
    ) -> DiagnosticQuestion:
        """Make the question for a step.

        If a problem is easier than its concepts, it gets a lower slip and a higher guess.
        """
        easier = ease - fmean([self.ease[concept] for concept in concepts])
        given = [self._parameters[concept] for concept in concepts]
        slip = logistic(logit(fmean([each.slip for each in given])) - easier)
        guess = logistic(logit(fmean([each.guess for each in given])) + easier)
        slip = min(max(slip, _LEAST_NOISE), 1.0 - _LEAST_NOISE)
        guess = min(max(guess, blind_chance, _LEAST_NOISE), 1.0 - slip)
        slope = fmean([self._slopes[concept] for concept in concepts])
        return DiagnosticQuestion(problem, concepts, slip, guess, ease, slope)


def _ease(knowledge: Knowledge, concepts: tuple[int, ...], item: Item | None) -> float:
    """The log odds of a right answer, without blind guessing.

    A `DiagnosticQuestion` accounts for guessing separately.
    """
    if knowledge.predictor is None:
        given = [knowledge.parameters[concept] for concept in concepts]
        return logit(fmean([p_correct(to_odds(g.prior), g.slip, g.guess) for g in given]))
    question = attrs.evolve(knowledge.question(concepts, item), guess=0.0)
    return logit(knowledge.predictor.predict((), [()] * len(concepts), question, 0.0))


def _slope(knowledge: Knowledge, concept: int) -> float:
    """How much ability matters on a concept.

    We use the fitted weight of ability, which is larger where a concept separates learners better.
    """
    if knowledge.predictor is None:
        return _USUAL_SLOPE
    weight = knowledge.predictor.model.ability_weight(knowledge.names[concept])
    return max(_SLOPE_SCALE * weight, _LEAST_SLOPE)
