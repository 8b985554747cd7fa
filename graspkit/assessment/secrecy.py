"""What must be kept from a learner while they are being tested."""

from collections.abc import Collection
from dataclasses import replace

from graspkit.assessment.exams import Exams
from graspkit.assessment.state import AssessmentState, BeforeTest
from graspkit.bits import mask_of
from graspkit.events.types import Event, TaskKind, task_kind
from graspkit.knowledge.extended import History
from graspkit.mastery.tracer import KnowledgeState, Replaced

# The marks of these are never given for single questions, as a later sitting may ask them again.
SECRET_KINDS = frozenset({TaskKind.EXAM, TaskKind.DIAGNOSTIC})


def is_being_tested(exams: Exams, state: AssessmentState, concepts: Collection[int]) -> bool:
    """Whether a test that is under way may ask about these concepts."""
    if state.diagnostic:
        return True
    return bool(state.exam and exams.sections[state.exam.section] & mask_of(concepts))


def is_about_to_be_tested(
    exams: Exams,
    state: AssessmentState,
    knowledge: KnowledgeState,
    concepts: Collection[int],
    now: float,
) -> bool:
    """Whether a check on these concepts is due, or their exam only waits for its first answer.

    The learner may be looking at that question already, as showing it stores nothing.
    """
    if any(due <= now and concept in concepts for due, concept in state.checks):
        return True
    asked = mask_of(concepts)
    if not any(asked & section for section in exams.sections.values()):
        return False
    mastered = knowledge.mastered & ~mask_of([*knowledge.due(now), *state.owed])
    return any(exams.sections[section] & asked for section in exams.ready(state, mastered, now))


def follow(state: AssessmentState, event: Event, replaced: Replaced, ability: History) -> None:
    """Remember the records as they were before a test, to show until the test is over.

    `ability` is the learner's ability before this event.
    """
    kept = state.before_test
    if not (state.exam or state.diagnostic):
        state.before_test = None
    elif task_kind(event) in SECRET_KINDS:
        kept = kept or BeforeTest({}, ability)
        state.before_test = BeforeTest(replaced | kept.records, kept.ability)
    elif kept and replaced:
        # Changes from work outside the test are shown. Otherwise a sitting that is never finished
        # would hide them for ever.
        records = {c: record for c, record in kept.records.items() if c not in replaced}
        state.before_test = BeforeTest(records, kept.ability)


def without_marks(
    state: AssessmentState, knowledge: KnowledgeState
) -> tuple[AssessmentState, KnowledgeState]:
    """Both states, leaving out what the answers of a test under way have shown."""
    if state.before_test is None:
        return state, knowledge
    shown = knowledge.with_records(state.before_test.records)
    shown.ability = state.before_test.ability
    if state.exam:  # a plan would otherwise list the reviews that follow a fail
        answers = tuple(replace(reply, passed=True) for reply in state.exam.answers)
        state = replace(state, exam=replace(state.exam, answers=answers))
    return state, shown
