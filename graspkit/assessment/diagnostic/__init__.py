"""The adaptive diagnostic. From the answers so far, it gives estimates and the next question.

`questions` lists what can be asked. `belief` turns the answers into estimates, with samples that
`sampling` draws from the `prior`. This module takes one turn, and decides when to stop.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from types import MappingProxyType

import attrs

from graspkit.assessment.diagnostic.belief import MARGIN, Answered, Belief, Expectations
from graspkit.assessment.diagnostic.prior import network_of, with_model
from graspkit.assessment.diagnostic.questions import DiagnosticQuestion, QuestionBank
from graspkit.course.catalog import Catalog
from graspkit.knowledge.knowledge import Knowledge
from graspkit.values import Value

Answer = tuple[str, str | None, bool]  # concept, problem, right
Practised = tuple[str, float, bool]  # concept, P(learned), whether mastery is claimed
Allowed = Callable[[str, str | None], bool]  # concept, problem

# Where the course sets no convergenceThreshold: the mean entropy, in bits, that counts as sure.
_DEFAULT_CONVERGENCE = 0.15
# More questions than this for each concept give too little information to be worth a learner's
# time.
_QUESTIONS_PER_CONCEPT = 0.45
_FEW_QUESTIONS = 12  # even the smallest course may ask this many
_BEGINNER_MISSES = 3


@attrs.frozen
class Assessment(Value):
    """P(learned) for each concept assessed, and the concept and problem to ask, or None to stop."""

    p_learned: Mapping[str, float] = attrs.field(hash=False)
    question: tuple[str, str | None] | None
    # False if no question was allowed. The question is then a concept with no problem.
    is_allowed: bool = True


class Diagnostic:
    """A course's diagnostic. It keeps nothing about learners, so threads may share one."""

    def __init__(self, catalog: Catalog, knowledge: Knowledge) -> None:
        self._policy = catalog.course.diagnostic
        self._scope = lru_cache(maxsize=32)(partial(_Scope, catalog, knowledge))

    def assess(
        self,
        answers: Sequence[Answer],
        known: Sequence[Practised],
        max_questions: int,
        among: Iterable[str] = (),
        allowed: Allowed | None = None,
    ) -> Assessment:
        """Work out the estimates and the next question.

        The same arguments give the same result in any process.

        Args:
            answers: The diagnostic's answers so far, one for each step.
            known: The concepts that the learner had practised before it began.
            max_questions: The number of answers at which it must stop.
            among: The ids of the concepts to assess. Empty means the whole course.
            allowed: Which questions may be asked now. It changes only the choice of question.

        Returns:
            The estimates, and the next question unless the diagnostic is over.
        """
        scope = self._scope(frozenset(among))
        before = {name: p for name, p, _ in known if name in scope.numbers}
        claimed = {name for name, _, is_claimed in known if is_claimed}
        practised = {scope.numbers[c]: 1.0 if c in claimed else p for c, p in before.items()}
        belief = Belief(scope.population, scope.answered(answers), practised)
        assessed = {c: belief.p_learned[n] for c, n in scope.numbers.items() if c not in claimed}

        any_right = any(right for _, _, right in answers)
        estimates = dict(before)
        for name, p in assessed.items():
            estimates[name] = min(max(p, MARGIN), 1.0 - MARGIN)
            # With no right answer, the prior alone must not raise an estimate or place a concept.
            if not any_right:
                prior, unplaced = scope.limits[name]
                estimates[name] = min(estimates[name], before.get(name, prior), unplaced)

        p_learned = MappingProxyType(estimates)
        if len(answers) >= max_questions or self._is_sure(len(answers), any_right, assessed):
            return Assessment(p_learned, None)
        askable, barred = scope.unasked(assessed, answers, allowed)
        if not (choices := askable or barred):
            return Assessment(p_learned, None)
        best = belief.most_informative(choices)
        return Assessment(p_learned, (scope.names[best], choices[best].problem), bool(askable))

    def _is_sure(self, asked: int, any_right: bool, estimates: Mapping[str, float]) -> bool:
        if asked < max(self._policy.min_questions, 1):
            return False
        if self._policy.skip_for_beginners and not any_right and asked >= _BEGINNER_MISSES:
            return True
        limit = self._policy.convergence_threshold
        if limit is None:
            if asked >= max(int(_QUESTIONS_PER_CONCEPT * len(estimates)), _FEW_QUESTIONS):
                return True
            limit = _DEFAULT_CONVERGENCE
        return sum(map(_entropy, estimates.values())) <= limit * len(estimates)


class _Scope:
    """The concepts that a diagnostic covers, numbered prerequisites first, and their questions."""

    def __init__(self, catalog: Catalog, knowledge: Knowledge, among: frozenset[str]) -> None:
        found = {catalog.concept_at[name] for name in among if name in catalog.concept_at}
        positions = sorted(found) if among else range(len(catalog.concepts))
        number_at = {position: number for number, position in enumerate(positions)}
        concepts = [catalog.concepts[position] for position in positions]
        self._bank = QuestionBank(catalog, knowledge, number_at)
        self.names = [concept.id for concept in concepts]
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.limits = {
            c.id: (
                knowledge.parameters[at].prior,
                c.policy.mastery.placement_threshold * (1.0 - MARGIN),
            )
            for at, c in zip(positions, concepts, strict=True)
        }
        needs = [
            tuple(number_at[each] for each in catalog.prerequisites[at] if each in number_at)
            for at in positions
        ]
        unlocks, ease = [catalog.unlocks[at] for at in positions], self._bank.ease
        network = network_of(needs, [concept.difficulty or 0 for concept in concepts], unlocks)
        self.population = Expectations(
            *with_model(network, ease, knowledge.model), self._bank.plain
        )

    def answered(self, answers: Sequence[Answer]) -> Answered:
        """Each answer with its question. Answers on concepts outside the scope are left out."""
        answered, steps = [], Counter[str | None]()
        for name, problem, right in answers:
            if name in self.numbers:
                plain = self._bank.plain[self.numbers[name]]
                step = self._bank.steps.get((problem, steps[problem]), plain)
                answered.append((step if self.numbers[name] in step.concepts else plain, right))
            steps[problem] += 1
        return answered

    def unasked(
        self, names: Iterable[str], answers: Sequence[Answer], allowed: Allowed | None
    ) -> tuple[dict[int, DiagnosticQuestion], dict[int, DiagnosticQuestion]]:
        """For each concept, its best allowed question that was not yet asked.

        The second result has a question with no problem for each concept whose best question is
        not allowed.
        """
        used = Counter(problem for _, problem, _ in answers if problem)
        if answers and (last := answers[-1][1]) and (last, used[last]) in self._bank.steps:
            del used[last]  # its next step is still to come
        askable: dict[int, DiagnosticQuestion] = {}
        barred: dict[int, DiagnosticQuestion] = {}
        for name in names:
            number = self.numbers[name]
            for question in self._bank.by_concept[number]:
                if question.problem in used:
                    continue
                if allowed is None or allowed(name, question.problem):
                    askable[number] = question
                    break
                barred[number] = self._bank.plain[number]
        return askable, barred


def _entropy(p: float) -> float:
    return -p * math.log2(p) - (1.0 - p) * math.log2(1.0 - p) if 0.0 < p < 1.0 else 0.0
