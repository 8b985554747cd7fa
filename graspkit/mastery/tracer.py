"""What a learner knows of a whole course, and the `Tracer` that alone changes it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from math import inf, isfinite
from typing import Annotated

import attrs
from pydantic import Field, SkipValidation

from graspkit.bits import mask_of
from graspkit.course.catalog import Catalog
from graspkit.course.indexes import ConceptIndex
from graspkit.course.positions import StoredConceptKey, StoredConceptMask
from graspkit.events.assistance import Assistance, is_unaided_right
from graspkit.events.types import Answer, DiagnosticResult, Reset, SetMastery, TaskKind
from graspkit.knowledge.extended import History
from graspkit.knowledge.knowledge import Item, Knowledge
from graspkit.mastery import machine
from graspkit.mastery.machine import MASTERED, Basis, ConceptRecord, MasteryState, Opportunity
from graspkit.mastery.memory import ReviewRecord
from graspkit.mastery.rules import build_rules
from graspkit.values import Value, copied

# The concepts that a change touched, each with the record it had before.
Replaced = dict[StoredConceptKey, ConceptRecord]

# From this format version, an answer carries the difficulty and the guess of its problem.
_CARRIES_FACTS = 3
_LAST_TIME = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


@attrs.frozen
class ConceptState(Value):
    """One learner's standing on one concept, at one time.

    Attributes:
        accuracy: The predicted chance of an unaided right answer to a typical problem.
        total_attempts: Opportunities: tries at one step count once.
        retention: None where there is no claim of mastery.
        basis: What the claim of mastery rests on, if there is one.
        wheel_spinning: Much practice has brought no mastery, so a teacher should look.
    """

    concept: str
    mastery_state: MasteryState
    p_learned: float
    consecutive_correct: int
    total_attempts: int
    last_attempt_at: datetime | None
    retention: float | None
    review_due_at: datetime | None
    basis: Basis | None
    wheel_spinning: bool
    accuracy: float


@dataclass(slots=True)
class KnowledgeState:
    """A record for each concept that a learner has met. Concepts are `Catalog` positions."""

    records: dict[StoredConceptKey, ConceptRecord] = field(default_factory=dict)
    mastered: StoredConceptMask = 0  # includes the concepts that have since become due for review
    claimed: StoredConceptMask = 0
    ability: History = ()
    reviews: ReviewRecord = field(default_factory=ReviewRecord)
    # each change of profile: its time and the new name
    profiles: tuple[tuple[float, str | None], ...] = ()
    # The course's records for concepts not met, which every learner shares.
    untouched: Annotated[tuple[ConceptRecord, ...], SkipValidation, Field(exclude=True)] = ()

    def record(self, concept: int) -> ConceptRecord:
        return self.records.get(concept) or self.untouched[concept]

    def profile_at(self, at: float) -> str | None:
        """The profile that the learner had at a time."""
        return next((name for since, name in reversed(self.profiles) if since <= at), None)

    def due(self, now: float) -> list[int]:
        """The concepts that need review, in no order."""
        return [concept for concept, record in self.records.items() if now > record.due]

    def replaced_by(self, later: "KnowledgeState") -> Replaced:
        """The records of this state that are different in a later state."""
        return {
            concept: self.record(concept)
            for concept in self.records.keys() | later.records.keys()
            if self.records.get(concept) is not later.records.get(concept)
        }

    def with_records(self, records: Replaced) -> "KnowledgeState":
        """A copy in which these records take the place of the current ones."""
        twin = self.copy()
        for concept, record in records.items():
            _put(twin, concept, record, {})
        return twin

    def copy(self) -> "KnowledgeState":
        twin = copied(self)
        twin.records = self.records.copy()
        return twin


class Tracer:
    """Runs the state machine and the predictor over a course's concepts."""

    def __init__(self, catalog: Catalog, knowledge: Knowledge) -> None:
        self.catalog, self.knowledge = catalog, knowledge
        self.rules = build_rules(catalog, knowledge)
        fresh = {rules: machine.fresh(rules) for rules in set(self.rules)}
        self.untouched = tuple(fresh[rules] for rules in self.rules)

    def answer(
        self,
        state: KnowledgeState,
        answer: Answer,
        concepts: tuple[int, ...],
        problem: int | None,
        at: float,
    ) -> Replaced:
        """Apply one opportunity, whose tries have already been combined."""
        if not concepts:
            return {}
        correct, level, guess = answer.correct, answer.assistance, answer.guess
        difficulty, question = answer.difficulty, answer.problem
        if answer.version < _CARRIES_FACTS and problem is not None:
            difficulty, guess = self.catalog.difficulty_and_guess(problem, answer.step)
        if question and answer.variant:
            question = f"{question}\x1f{answer.variant}"
        before = {concept: state.record(concept) for concept in concepts}
        asked = answer.course, answer.problem, answer.step, answer.variant
        item = Item(*asked, difficulty, guess, False)
        state.ability, histories = self.knowledge.observe(
            state.ability, before, item, at, correct, level
        )
        # A diagnostic's answers reach the estimates through its result, and so count only once.
        counts = answer.kind is not TaskKind.DIAGNOSTIC
        opportunity = Opportunity(at, correct, level, counts, question, guess, answer.score)
        earns_credit = counts and correct and level is Assistance.NONE
        for concept, history in zip(concepts, histories, strict=True):
            old, rules = state.record(concept), self.rules[concept]
            accuracy = 1.0
            if rules.policy.mastery.accuracy:
                odds = machine.odds_after(old.odds, rules.weights[level][correct][0], rules)
                accuracy = self.knowledge.accuracy(state.ability, concept, odds, history, at)
            if counts and machine.is_review(old, at):
                state.reviews = state.reviews.after(is_unaided_right(correct, level))
            new = machine.advance(old, rules, opportunity, accuracy, state.reviews.miss_share)
            new.history = history
            _put(state, concept, new, before)
            if earns_credit and self.catalog.encompasses[concept]:
                self._credit(state, concept, at, before)
        return before

    def place(self, state: KnowledgeState, result: DiagnosticResult, at: float) -> Replaced:
        """Apply a diagnostic's estimates."""
        before: Replaced = {}
        for name, estimate in zip(result.concepts, result.p_learned, strict=True):
            concept = self.catalog.find(self.catalog.concept_at, result.course, name)
            if concept is not None:
                placed = machine.place(state.record(concept), self.rules[concept], at, estimate)
                if not placed.attempts:
                    placed = replace(placed, history=self.knowledge.placed(estimate))
                _put(state, concept, placed, before)
        return before

    def apply_override(
        self, state: KnowledgeState, event: SetMastery | Reset, concepts: Iterable[int], at: float
    ) -> Replaced:
        """Apply a teacher's override."""
        override = machine.TeacherOverride(
            isinstance(event, SetMastery), event.by, event.reason, at
        )
        before: Replaced = {}
        for concept in concepts:
            new = machine.apply_override(state.record(concept), self.rules[concept], override)
            _put(state, concept, new, before)
        return before

    def keep_earned(self, state: KnowledgeState, concepts: Iterable[int], at: float) -> Replaced:
        """Count these concepts as earned, whatever their answers now show."""
        before: Replaced = {}
        for concept in concepts:
            if (record := state.record(concept)).earned_at is None:
                _put(state, concept, replace(record, earned_at=at), before)
        return before

    def take_over(self, state: KnowledgeState, old: "Tracer") -> Replaced:
        """Continue from a state that was computed under another profile.

        Its claims of mastery are kept.
        """
        state.untouched = self.untouched
        before: Replaced = {}
        for concept, record in list(state.records.items()):
            rules, old_rules = self.rules[concept], old.rules[concept]
            if record.memory is not None and not rules.remembers_like(old_rules):
                # One memory model cannot read another's numbers, so the waits begin again.
                since = max(record.last_at or 0.0, record.claimed_at or 0.0)
                memory, due = rules.remember(None, since, True, 1.0)
                due = -inf if record.stage == machine.SHAKY else due
                _put(state, concept, replace(record, memory=memory, due=due), before)
        return before

    def predict(
        self, state: KnowledgeState, concepts: Iterable[int], item: Item | None, now: float
    ) -> float:
        """The chance of an unaided right answer."""
        records = {concept: state.record(concept) for concept in concepts}
        return self.knowledge.predict(state.ability, records, item, now)

    def accuracy(self, state: KnowledgeState, concept: int, now: float) -> float:
        """The chance of an unaided right answer to a typical problem of one concept."""
        return self.knowledge.predict(state.ability, {concept: state.record(concept)}, None, now)

    def right_answers_needed(self, state: KnowledgeState, concept: int, now: float) -> int | None:
        record, rules = state.record(concept), self.rules[concept]
        ahead: Iterable[float] = ()
        if rules.policy.mastery.accuracy:
            ahead = self.knowledge.accuracies_ahead(state.ability, concept, record, now)
        guess = self.knowledge.least_guess(concept)
        if guess is None:  # the app asks its own questions
            guess = record.last_guess or 0.0
        return machine.right_answers_needed(record, rules, now, ahead, guess)

    def weakest_prerequisite(self, state: KnowledgeState, concept: int, now: float) -> ConceptIndex:
        """The one that is least likely to be both learned and still remembered."""

        def strength(prerequisite: ConceptIndex) -> float:
            record = state.record(prerequisite)
            kept = machine.retention(record, self.rules[prerequisite], now)
            return machine.p_learned(record) * (kept or 0.0)

        return min(self.catalog.prerequisites[concept], key=strength)

    def turns_used(self, state: KnowledgeState, concept: int) -> int:
        return machine.turns_used(state.record(concept), self.rules[concept])

    def resting(self, state: KnowledgeState, concepts: Iterable[int]) -> int:
        """A mask of those concepts, among these, that should rest because the learner is
        wheel-spinning.
        """
        records = state.records
        return mask_of(c for c in concepts if records[c].effort and self.turns_used(state, c))

    def concept_state(self, state: KnowledgeState, concept: int, now: float) -> ConceptState:
        record, rules = state.record(concept), self.rules[concept]
        return ConceptState(
            concept=self.catalog.concepts[concept].id,
            mastery_state=machine.state_at(record, now),
            p_learned=machine.p_learned(record),
            consecutive_correct=record.streak,
            total_attempts=record.attempts,
            last_attempt_at=to_datetime(record.last_at),
            retention=machine.retention(record, rules, now),
            review_due_at=to_datetime(machine.review_due(record)),
            basis=machine.basis(record),
            wheel_spinning=machine.is_wheel_spinning(record, rules),
            accuracy=self.accuracy(state, concept, now),
        )

    def _credit(self, state: KnowledgeState, concept: int, at: float, before: Replaced) -> None:
        """Give implicit review credit to the concepts that this concept encompasses."""
        for target, weight in self.catalog.credits(concept):
            old = state.record(target)
            new = machine.refresh(old, self.rules[target], at, weight, state.reviews.miss_share)
            if new is not old:
                _put(state, target, new, before)


def _put(state: KnowledgeState, concept: int, new: ConceptRecord, before: Replaced) -> None:
    old = state.record(concept)
    before.setdefault(concept, old)
    state.records[concept] = new
    if old.stage != new.stage:
        state.mastered ^= ((old.stage >= MASTERED) != (new.stage >= MASTERED)) << concept
        state.claimed ^= (old.is_claimed != new.is_claimed) << concept


def to_datetime(seconds: float | None) -> datetime | None:
    """Convert seconds since 1970 to a datetime. Return None for a time that will never come."""
    if seconds is None or not isfinite(seconds) or seconds > _LAST_TIME:
        return None
    return datetime.fromtimestamp(seconds, UTC)
