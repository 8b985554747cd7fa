"""One turn of a diagnostic: the answers so far in; the estimates and the next question out."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from types import MappingProxyType

import attrs

from graspkit.assessment.diagnostic.lanes import CERTAIN
from graspkit.assessment.diagnostic.posterior import SAMPLES, Network, sample
from graspkit.assessment.diagnostic.prior import PROFILES, chances_by_profile
from graspkit.assessment.diagnostic.questions import (
    Question,
    most_informative,
    question,
    questions_by_concept,
)
from graspkit.course.catalog import Catalog
from graspkit.course.policy import BktParameters
from graspkit.values import Value

Answer = tuple[str, str | None, bool]  # concept, problem, right
Practised = tuple[str, float, bool]  # concept, P(learned), whether mastery is claimed

# Where the course sets no convergenceThreshold: the mean entropy, in bits, that counts as sure.
DEFAULT_CONVERGENCE = 0.15
# Questions beyond this many for each concept settle too little to be worth a learner's time.
QUESTIONS_PER_CONCEPT = 0.45
FEW_QUESTIONS = 12  # no course is too small for these
BEGINNER_MISSES = 3
# An estimate stays this far from 0 and 1, so that practice can still move it.
_MARGIN = 0.01


@attrs.frozen
class Assessment(Value):
    """P(learned) for every concept, and the concept and problem to ask, or None to stop."""

    p_learned: Mapping[str, float] = attrs.field(hash=False)
    question: tuple[str, str | None] | None


class Diagnostic:
    """A course's diagnostic. It keeps nothing about learners, so threads may share one."""

    def __init__(self, catalog: Catalog, parameters: Sequence[BktParameters]) -> None:
        self._scope = lru_cache(maxsize=32)(partial(_Scope, catalog, parameters))

    def assess(
        self,
        answers: Sequence[Answer],
        known: Sequence[Practised],
        max_questions: int,
        among: Iterable[str] = (),
        allowed: Callable[[str, str | None], bool] | None = None,
    ) -> Assessment:
        """Where the diagnostic stands. The same arguments give the same result in any process.

        `known` holds the concepts the learner had practised before it began. `among` limits it to
        some concepts. `allowed` says which questions may be asked now, and changes nothing else.
        """
        return self._scope(tuple(among)).assess(answers, known, max_questions, allowed)


class _Scope:
    def __init__(
        self, catalog: Catalog, parameters: Sequence[BktParameters], among: tuple[str, ...]
    ) -> None:
        found = {catalog.concept_at[name] for name in among if name in catalog.concept_at}
        positions = sorted(found) if among else range(len(catalog.concepts))
        concepts = [catalog.concepts[position] for position in positions]
        self._course = catalog.course
        self._order = [concept.id for concept in concepts]
        self._numbers = numbers = {name: number for number, name in enumerate(self._order)}
        self._bkt = {catalog.concepts[position].id: parameters[position] for position in positions}
        chances = chances_by_profile(catalog.course, catalog.unlocks)
        self._network = Network(
            [
                tuple(numbers[p] for p in concept.prerequisites if p in numbers)
                for concept in concepts
            ],
            [chances[position] for position in positions],
        )
        self._questions = questions_by_concept(catalog.course, self._bkt)

    def assess(
        self,
        answers: Sequence[Answer],
        known: Sequence[Practised],
        max_questions: int,
        allowed: Callable[[str, str | None], bool] | None,
    ) -> Assessment:
        known = [practised for practised in known if practised[0] in self._numbers]
        claimed = {name for name, _, is_claimed in known if is_claimed}
        samples = sample(self._given(known), self._evidence(answers, claimed))
        shares = {
            name: flags.bit_count() / SAMPLES
            for name, flags in zip(self._order, samples, strict=True)
            if name not in claimed
        }
        estimates = self._estimates(shares, known, any(right for _, _, right in answers))
        if len(answers) >= max_questions or self._has_settled(answers, shares):
            return Assessment(estimates, None)
        askable = self._askable(answers, claimed, None)
        if not askable:
            return Assessment(estimates, None)
        if allowed:
            askable = self._askable(answers, claimed, allowed) or {
                number: asked._replace(problem=None) for number, asked in askable.items()
            }
        best = most_informative(samples, askable)
        return Assessment(estimates, (self._order[best], askable[best].problem))

    def _given(self, known: Sequence[Practised]) -> Network:
        """The network with practice taken as read. It says nothing of what was known beforehand."""
        prerequisites, chances = list(self._network.prerequisites), list(self._network.chances)
        for name, p_learned, claimed in known:
            number = self._numbers[name]
            chances[number] = bytes([CERTAIN if claimed else round(CERTAIN * p_learned)]) * PROFILES
            if claimed:
                prerequisites[number] = ()
        return Network(prerequisites, chances)

    def _evidence(self, answers: Sequence[Answer], claimed: set[str]) -> dict[int, float]:
        evidence: dict[int, float] = {}
        for name, problem, right in answers:
            if name in self._numbers and name not in claimed:
                asked = self._questions.get(name, {}).get(problem or "")
                log_ratio = (asked or question(self._bkt[name])).log_ratio(right)
                number = self._numbers[name]
                evidence[number] = evidence.get(number, 0.0) + log_ratio
        return evidence

    def _estimates(
        self, shares: Mapping[str, float], known: Sequence[Practised], any_right: bool
    ) -> Mapping[str, float]:
        before = {name: p_learned for name, p_learned, _ in known}
        estimates = {}
        for name in self._order:
            if name not in shares:
                estimates[name] = before[name]
                continue
            estimate = min(max(shares[name], _MARGIN), 1.0 - _MARGIN)
            if not any_right:  # the prior alone must neither raise an estimate nor place anyone
                policy = self._course.concepts[name].policy
                unplaced = policy.mastery.threshold * (1.0 - _MARGIN)
                estimate = min(estimate, before.get(name, self._bkt[name].prior), unplaced)
            estimates[name] = estimate
        return MappingProxyType(estimates)

    def _has_settled(self, answers: Sequence[Answer], shares: Mapping[str, float]) -> bool:
        policy = self._course.diagnostic
        if len(answers) < max(policy.min_questions, 1):
            return False
        all_missed = not any(right for _, _, right in answers)
        if policy.skip_for_beginners and all_missed and len(answers) >= BEGINNER_MISSES:
            return True
        limit = policy.convergence_threshold
        if limit is None:
            if len(answers) >= max(int(QUESTIONS_PER_CONCEPT * len(shares)), FEW_QUESTIONS):
                return True
            limit = DEFAULT_CONVERGENCE
        return sum(map(_entropy, shares.values())) <= limit * len(shares)

    def _askable(
        self,
        answers: Sequence[Answer],
        claimed: set[str],
        allowed: Callable[[str, str | None], bool] | None,
    ) -> dict[int, Question]:
        """Each concept's best unused question."""
        used = {problem for _, problem, _ in answers if problem}
        askable = {}
        for name, number in self._numbers.items():
            if name in claimed:
                continue
            questions = self._questions.get(name)
            for asked in questions.values() if questions else [question(self._bkt[name])]:
                if asked.problem not in used and (not allowed or allowed(name, asked.problem)):
                    askable[number] = asked
                    break
        return askable


def _entropy(p: float) -> float:
    return -p * math.log2(p) - (1.0 - p) * math.log2(1.0 - p) if 0.0 < p < 1.0 else 0.0
