"""What a tutor tells of its learners: explanations, progress, a class, and a change's effect."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from types import MappingProxyType
from typing import Any

import attrs

from graspkit.bits import members
from graspkit.course.policy import BktParameters, MasteryPolicy
from graspkit.events.opportunities import effective
from graspkit.events.types import Event, EventType
from graspkit.knowledge.model import Validity
from graspkit.mastery import machine
from graspkit.mastery.machine import Basis, MasteryState
from graspkit.mastery.tracer import ConceptState
from graspkit.practice.engine import Engine
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.request import Request
from graspkit.stores.base import Store
from graspkit.values import Value

UNVALIDATED = "checked against next answers only"

_RESTS_ON = {
    Basis.UNAIDED: "It rests on unaided answers.",
    Basis.ASSISTED: "It rests on assisted answers not counting as misses: "
    "the strict rule would not have granted it.",
    Basis.UNKNOWN: "It rests on answers for which it is unknown what help was used.",
    Basis.TEACHER: "It rests on a teacher's word, and answers have not yet earned it.",
    Basis.REPEATED: "It rests on right answers to one and the same problem.",
    Basis.PLACEMENT: "It rests on placement by a diagnostic, and no review has confirmed it yet.",
}
_STATE_WORDS = {
    MasteryState.UNSTARTED: "is not started",
    MasteryState.IN_PROGRESS: "is in progress",
    MasteryState.MASTERED: "is mastered",
    MasteryState.NEEDS_REVIEW: "was mastered and needs review",
}


@attrs.frozen
class Evidence(Value):
    """Opportunities by the help behind them. Tries at one step count once.

    `partly_right` counts those of `unaided_wrong` that had a score above 0, but did not pass.
    """

    unaided_right: int
    unaided_wrong: int
    assisted: int
    unknown: int
    partly_right: int = 0


@attrs.frozen
class Override(Value):
    """The last `set_mastery` or `reset` of a concept: which, by whom, why and when."""

    action: EventType
    by: str
    reason: str | None
    at: datetime

    def __str__(self) -> str:
        did = "reset it" if self.action is EventType.RESET else "set it as mastered"
        why = f" ({self.reason})" if self.reason else ""
        return f"{self.by} {did} on {self.at:%Y-%m-%d}{why}."


@attrs.frozen
class Explanation(Value):
    """One learner's standing on one concept, with its grounds. `str()` gives it as prose."""

    concept: str
    name: str
    mastery_state: MasteryState
    basis: Basis | None  # None where there is no claim of mastery
    rule: str  # the evidence rule
    parameters: BktParameters
    criteria: MasteryPolicy
    p_learned: float
    consecutive_correct: int
    evidence: Evidence
    retention: float | None
    review_due_at: datetime | None
    missing: tuple[str, ...]  # in words; empty when it is mastered
    right_answers_needed: int | None  # unaided and in a row; None if no number would do
    blocked_by: tuple[str, ...]  # prerequisites that are not mastered
    locked_by: str | None  # the section whose exam comes first
    wheel_spinning: bool
    standing: str  # what the estimate has been tested against
    validity: Validity | None
    override: Override | None
    accuracy: float  # the predicted chance of an unaided right answer to a typical problem
    parameters_from: str  # in words

    def __str__(self) -> str:
        seen, bkt, criteria = self.evidence, self.parameters, self.criteria
        partly = f", {seen.partly_right} partly right" if seen.partly_right else ""
        wrong = seen.unaided_wrong - seen.partly_right
        counts = [
            f"{seen.unaided_right} right{partly} and {wrong} wrong without help",
            f"{seen.assisted} with help" + (" or more than one try" if seen.assisted else ""),
            *([f"{seen.unknown} with help unknown"] if seen.unknown else []),
        ]
        sentences = [
            f"{self.name} {_STATE_WORDS[self.mastery_state]}.",
            _RESTS_ON[self.basis] if self.basis else "",
            str(self.override or ""),
            f"Answers so far: {', '.join(counts)}.",
            f"Under the {self.rule} evidence rule (pL0 {bkt.prior:.3g}, pT {bkt.learn:.3g}, "
            f"pS {bkt.slip:.3g}, pG {bkt.guess:.3g}, pF {bkt.forget:.3g}), P(learned) is "
            f"{_share(self.p_learned)} with {self.consecutive_correct} right in a row; mastery "
            f"takes {criteria.threshold:g} and {criteria.consecutive_correct} in a row.",
            f"Those parameters come from {self.parameters_from}.",
            f"Predicted accuracy without help, on a typical problem, is {_share(self.accuracy)}"
            + (
                f"; mastery takes {criteria.accuracy:g}, or a long run."
                if criteria.accuracy
                else "."
            ),
            f"Still missing: {'; '.join(self.missing)}." if self.missing else "",
            f"Its review is due on {self.review_due_at:%Y-%m-%d at %H:%M} UTC."
            if self.review_due_at and self.mastery_state is MasteryState.MASTERED
            else "",
            "Much practice has brought no mastery: a teacher should look."
            if self.wheel_spinning
            else "",
            f"The estimate is {self.standing}.",
        ]
        return " ".join(filter(None, sentences))


@attrs.frozen
class Progress(Value):
    """One learner in the whole course, or in the concepts of a goal.

    Attributes:
        states: How many concepts are in each.
        bases: How many claims rest on each.
        mastered_share: Of concepts that are mastered now. It falls when a review is due.
        earned_share: Of those that were ever mastered, for a grade. Only a reset, a void or a
            change of rules lowers it. A placement counts while it stands, or once it is confirmed.
        exams: By section, whether it is passed. With a goal, those that lock its concepts.
        profile: The one that the learner has now.
    """

    learner: str
    at: datetime
    concepts: Mapping[str, ConceptState]
    states: Mapping[MasteryState, int]
    bases: Mapping[Basis, int]
    mastered_share: float
    earned_share: float
    frontier: tuple[str, ...]
    exams: Mapping[str, bool]
    profile: str | None = None


@attrs.frozen
class ClassView(Value):
    """States by learner, then by concept."""

    at: datetime
    concepts: tuple[str, ...]
    learners: Mapping[str, Mapping[str, ConceptState]]


@attrs.frozen
class Preview(Value):
    """By learner, the claims of mastery that a change would add (new ids) and remove (old ids)."""

    learners: int  # how many were looked at
    gained: Mapping[str, tuple[str, ...]]
    lost: Mapping[str, tuple[str, ...]]


def explain(engine: Engine, state: LearnerState, number: int, now: float) -> Explanation:
    fold, catalog = engine.fold, engine.catalog
    concept, rules = catalog.concepts[number], fold.tracer.rules[number]
    record = state.knowledge.record(number)
    current = fold.tracer.concept_state(state.knowledge, number, now)
    needed = fold.tracer.right_answers_needed(state.knowledge, number, now)
    blocked_by: tuple[str, ...] = ()
    locks = []
    if current.basis is None:
        blocked_by = tuple(
            catalog.concepts[prerequisite].id
            for prerequisite in catalog.prerequisites[number]
            if not machine.is_mastered(state.knowledge.record(prerequisite), now)
        )
        if concept.section is not None:
            section = catalog.section_at[concept.section]
            locks = engine.exams.locking(section, state.assessments.passed)
    locked_by = catalog.sections[locks[0]].id if locks else None
    missing = (
        *(f"mastery of its prerequisite {name}" for name in blocked_by),
        *([f"a pass in the exam of {locked_by}"] if locked_by else []),
        *([_answers_in_words(needed)] if needed != 0 else []),
    )
    validity = fold.knowledge.model.validity if fold.knowledge.model else None
    own = validity.concepts.get(fold.knowledge.names[number]) if validity else None
    return Explanation(
        concept.id,
        concept.name,
        current.mastery_state,
        current.basis,
        rules.policy.evidence.name,
        rules.bkt,
        rules.policy.mastery,
        current.p_learned,
        current.consecutive_correct,
        Evidence(
            record.unaided_right,
            record.unaided_wrong,
            record.assisted,
            record.unknown,
            record.partly_right,
        ),
        current.retention,
        current.review_due_at,
        missing,
        needed,
        blocked_by,
        locked_by,
        current.wheel_spinning,
        _standing(own or validity, of_concept=bool(own)),
        own or validity,
        _override(record.ruling) if record.ruling else None,
        current.accuracy,
        fold.knowledge.source(number),
    )


def progress(engine: Engine, state: LearnerState, at: datetime, request: Request) -> Progress:
    catalog, now, goal = engine.catalog, at.timestamp(), request.goal
    numbers = catalog.numbers(catalog.course.concepts) if goal is None else goal
    listed = [engine.fold.tracer.concept_state(state.knowledge, n, now) for n in numbers]
    earned = sum(
        machine.is_earned(state.knowledge.record(n))
        for n in catalog.numbers(one.concept for one in listed)
    )
    states = Counter(one.mastery_state for one in listed)
    bases = Counter(one.basis for one in listed)
    learner, exams = engine.situation(state, now, request), list(engine.exams.sections)
    if goal is not None:
        names = {catalog.concepts[n].section for n in learner.route.concepts}
        sections = [catalog.section_at[name] for name in names if name is not None]
        exams = sorted({exam for each in sections for exam in engine.exams.locking(each, ())})
    passed, size = state.assessments.passed, max(1, len(listed))
    return Progress(
        learner=state.learner,
        at=at,
        concepts=MappingProxyType({one.concept: one for one in listed}),
        states=MappingProxyType({name: states[name] for name in MasteryState}),
        bases=MappingProxyType({name: bases[name] for name in Basis}),
        mastered_share=states[MasteryState.MASTERED] / size,
        earned_share=earned / size,
        frontier=learner.frontier(),
        exams=MappingProxyType({catalog.sections[n].id: n in passed for n in exams}),
        profile=engine.fold.profile,
    )


def class_view(
    fold: Fold, states: Iterable[LearnerState], concepts: Sequence[int], at: datetime
) -> ClassView:
    now, names = at.timestamp(), tuple(fold.catalog.concepts[concept].id for concept in concepts)

    @cache
    def blanks_under(rules: Fold) -> dict[int, tuple[Any, ...]]:
        """Most cells are untouched, and those differ between learners only in their last field."""
        new = rules.start("").knowledge
        return {c: attrs.astuple(rules.tracer.concept_state(new, c, now))[:-1] for c in concepts}

    def cells(state: LearnerState) -> Iterator[ConceptState]:
        own, known = fold.of(state), state.knowledge
        tracer, alike, blanks = own.tracer, own.knowledge.alike, blanks_under(own)
        accuracies: dict[int, float] = {}
        for concept in concepts:
            if concept in known.records:
                yield tracer.concept_state(known, concept, now)
                continue
            if (kind := alike[concept]) not in accuracies:
                accuracies[kind] = tracer.accuracy(known, concept, now)
            yield ConceptState(*blanks[concept], accuracies[kind])  # type: ignore[call-arg]

    rows = {
        state.learner: MappingProxyType(dict(zip(names, cells(state), strict=True)))
        for state in states
    }
    return ClassView(at, names, MappingProxyType(rows))


def preview(old: Fold, new: Fold, store: Store, learners: Sequence[str]) -> Preview:
    """Replays each log under both folds, and so leaves nothing in the store."""
    successor = [
        new.catalog.find(new.catalog.concept_at, concept.course, concept.local_id)
        for concept in old.catalog.concepts
    ]
    gained, lost = {}, {}
    for learner, events in store.logs(learners):
        before, after = _claims(old, learner, events), _claims(new, learner, events)
        if added := after - {successor[concept] for concept in before}:
            gained[learner] = tuple(new.catalog.concepts[concept].id for concept in sorted(added))
        if removed := [concept for concept in sorted(before) if successor[concept] not in after]:
            lost[learner] = tuple(old.catalog.concepts[concept].id for concept in removed)
    return Preview(len(learners), MappingProxyType(gained), MappingProxyType(lost))


def _claims(fold: Fold, learner: str, events: Sequence[Event]) -> set[int]:
    state = fold.start(learner)
    for event in effective(list(filter(fold.concerns, events))):
        fold.apply(state, event)
    return set(members(state.knowledge.claimed))


def _override(ruling: machine.Ruling) -> Override:
    action = EventType.SET_MASTERY if ruling.grants else EventType.RESET
    return Override(action, ruling.by, ruling.reason, datetime.fromtimestamp(ruling.at, UTC))


def _answers_in_words(needed: int | None) -> str:
    if needed is None:
        return "settings under which right answers can reach mastery"
    if needed == 1:
        return "1 right answer without help"
    return f"{needed} right answers in a row without help"


def _standing(validity: Validity | None, *, of_concept: bool) -> str:
    if validity is None:
        return UNVALIDATED
    test = f"the tutor's own checks ({validity.test})" if validity.internal else validity.test
    days = validity.delay_days
    delay = "after an unknown delay" if days is None else f"{days:.3g} days later"
    low, high = validity.interval
    return (
        f"checked against {test}, taken {delay} by {validity.learners} learners: correlation "
        f"{validity.correlation:.2f} (95% interval {low:.2f} to {high:.2f}) "
        f"{'for this concept' if of_concept else 'over all concepts tested'}"
    )


def _share(probability: float) -> str:
    """Rounding must not suggest certainty."""
    return "over 0.999" if probability > 0.999 else f"{probability:.3f}"
