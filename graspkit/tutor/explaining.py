"""Explains why a concept is mastered or not: a summary for a teacher, and then all the evidence."""

from datetime import UTC, datetime

import attrs

from graspkit.course.policy import BktParameters, MasteryPolicy
from graspkit.events.types import EventType
from graspkit.knowledge.model import Validity
from graspkit.mastery import guessing, machine
from graspkit.mastery.machine import Basis, MasteryState
from graspkit.practice.engine import Engine
from graspkit.practice.fold import LearnerState
from graspkit.practice.stuck import StuckReason, stuck_reason, wider_reasons
from graspkit.values import Value

UNVALIDATED = "checked against next answers only"

_RESTS_ON = {
    Basis.UNAIDED: "It rests on unaided answers.",
    Basis.ASSISTED: "It rests on answers that were given with help: "
    "the strict rule would not have granted it.",
    Basis.UNKNOWN: "It rests on answers for which it is unknown what help was used.",
    Basis.TEACHER: "It rests on a teacher's word, and answers have not yet earned it.",
    Basis.REPEATED: "It rests on right answers to one and the same problem.",
    Basis.PLACEMENT: "It rests on placement by a diagnostic, and no review has confirmed it yet.",
}
_WHEN_STUCK = {
    StuckReason.WHEEL_SPINNING: "Go through a problem with them, as much practice has not helped.",
    StuckReason.REPEATED_MISSES: "Talk to them, as they have missed many questions in a row.",
    StuckReason.REPEATED_SKIPS: "Ask them why they keep skipping its questions.",
    StuckReason.FAILED_EXAMS: "Go through the exam's topics with them before they sit it again.",
}
_STATE_WORDS = {
    MasteryState.UNSTARTED: "is not started",
    MasteryState.IN_PROGRESS: "is in progress",
    MasteryState.MASTERED: "is mastered",
    MasteryState.NEEDS_REVIEW: "was mastered and needs review",
}


@attrs.frozen
class Evidence(Value):
    """Counts of a learner's opportunities, by the help that they had.

    All the tries at one step count once. `partly_right` counts those of `unaided_wrong` that had a
    score above 0, but did not pass.
    """

    unaided_right: int
    unaided_wrong: int
    assisted: int
    unknown: int
    partly_right: int = 0


@attrs.frozen
class Override(Value):
    """The last `set_mastery` or `reset` of a concept, with who did it, why and when."""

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
    """Where one learner stands on one concept, and why. `str()` gives it as prose."""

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

    stuck_reason: StuckReason | None
    summary: str  # for a teacher: two plain sentences, and one thing to do

    def __str__(self) -> str:
        bkt, criteria = self.parameters, self.criteria
        sentences = [
            self.summary,
            str(self.override or ""),
            _answers_so_far(self.evidence) if self.basis else "",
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
            "The learner has practised a lot without mastery, so a teacher should help."
            if self.wheel_spinning
            else "",
            f"The estimate is {self.standing}.",
        ]
        return " ".join(filter(None, sentences))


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
    explanation = Explanation(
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
        _override(record.override) if record.override else None,
        current.accuracy,
        fold.knowledge.source(number),
        stuck_reason(fold, state, number, wider_reasons(fold, state)),
        summary="",
    )
    first = catalog.course.concepts[blocked_by[0]].name if blocked_by else None
    exam = catalog.sections[locks[0]].name if locks else None
    is_guessable = bool(record.last_guess) and record.guessing_ratio != guessing.PASSED
    may_be_guessing = is_guessable and record.unaided_right > 0
    sentences = (
        f"{concept.name} {_STATE_WORDS[current.mastery_state]}.",
        _RESTS_ON[current.basis] if current.basis else _answers_so_far(explanation.evidence),
        _what_to_do(explanation, first, exam, may_be_guessing),
    )
    return attrs.evolve(explanation, summary=" ".join(sentences))


def _answers_so_far(seen: Evidence) -> str:
    if not any(attrs.astuple(seen)):
        return "There are no answers yet."
    partly = f", {seen.partly_right} partly right" if seen.partly_right else ""
    wrong = seen.unaided_wrong - seen.partly_right
    counts = [
        f"{seen.unaided_right} right{partly} and {wrong} wrong without help",
        f"{seen.assisted} with help" + (" or more than one try" if seen.assisted else ""),
        *([f"{seen.unknown} with help unknown"] if seen.unknown else []),
    ]
    return f"Answers so far: {', '.join(counts)}."


def _what_to_do(
    found: Explanation, prerequisite: str | None, exam: str | None, may_be_guessing: bool
) -> str:
    """The most useful step for a teacher. `prerequisite` and `exam` name what comes first."""
    if found.stuck_reason is StuckReason.WHEEL_SPINNING and may_be_guessing:
        return "Ask them to explain an answer to you, as these answers could be guesses."
    if found.stuck_reason:
        return _WHEN_STUCK[found.stuck_reason]
    if found.mastery_state is MasteryState.NEEDS_REVIEW:
        return "Have them answer a review question without help."
    if found.basis is Basis.UNAIDED:
        return "There is nothing to do now."
    if found.basis:
        return "To be sure, have them answer a new question without help."
    if prerequisite:
        return f"Have them work on {prerequisite} first."
    if exam:
        return f"Have them pass the exam of {exam} first."
    if found.right_answers_needed is None:
        return "Ask the course's author to check its settings, as no answers can master it."
    return f"Have them practise until they give {_answers_in_words(found.right_answers_needed)}."


def _override(override: machine.TeacherOverride) -> Override:
    action = EventType.SET_MASTERY if override.grants else EventType.RESET
    return Override(action, override.by, override.reason, datetime.fromtimestamp(override.at, UTC))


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
    """Format a share, without rounding it to a value that suggests certainty."""
    return "over 0.999" if probability > 0.999 else f"{probability:.3f}"
