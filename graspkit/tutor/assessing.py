"""The writes that start a diagnostic and take in an exam result from outside."""

from graspkit.errors import InputError
from graspkit.events.types import DiagnosticStart, EventType, ExamResult, new_event
from graspkit.stores.base import Journal
from graspkit.tutor.answers import require_same
from graspkit.tutor.arguments import checked_count, checked_flag, checked_id, past_time
from graspkit.tutor.recorder import Recorder
from graspkit.tutor.results import RecordResult


def start_diagnostic(
    recorder: Recorder, journal: Journal, max_questions: object, at: object
) -> RecordResult:
    course, now = recorder.engine.catalog.course, recorder.now()
    if not course.diagnostic.enabled:
        raise InputError(f"The course {course.id!r} turns its diagnostic off (diagnostic.enabled).")
    limit = course.diagnostic.max_questions if max_questions is None else max_questions
    detail = DiagnosticStart(checked_count("max_questions", limit, 1))
    moment = now if at is None else past_time(at, now)
    replaced = recorder.store_results(journal, moment.timestamp(), now)
    kind = EventType.DIAGNOSTIC_START
    if journal.state().programme.diagnostic:
        running = next(event for event in reversed(journal.events()) if event.type is kind)
        return RecordResult(running.id, duplicate=True)
    start = new_event(kind, journal.learner, course.courses[0], moment, now)
    return recorder.commit(
        journal, start._replace(at_given=at is not None, detail=detail), replaced
    )


def record_exam(
    recorder: Recorder,
    journal: Journal,
    section_id: object,
    passed: object,
    score: object,
    event_id: object,
    at: object,
) -> RecordResult:
    catalog, now = recorder.engine.catalog, recorder.now()
    if event_id is not None and (stored := journal.find(checked_id("event_id", event_id))):
        had = stored.detail if isinstance(stored.detail, ExamResult) else None
        content = had and (catalog.public_id(stored.course, had.section), had.passed, had.score)
        require_same(
            stored, {"section, passed or score": content == (section_id, passed, score)}, at
        )
        return RecordResult(stored.id, duplicate=True)
    section = catalog.sections[catalog.section_number(section_id)]
    if section.exam is None:
        raise InputError(f"The section {section.id!r} has no enabled exam.")
    share = None
    if score is not None:
        if isinstance(score, bool) or not isinstance(score, int | float) or not 0 <= score <= 1:
            raise InputError(f"score must be a share from 0 to 1, not {score!r:.60}.")
        share = float(score)
    moment = now if at is None else past_time(at, now)
    result = new_event(EventType.EXAM_RESULT, journal.learner, section.course, moment, now)
    return recorder.commit(
        journal,
        result._replace(
            id=result.id if event_id is None else checked_id("event_id", event_id),
            at_given=at is not None,
            detail=ExamResult(section.local_id, checked_flag("passed", passed), share),
        ),
    )
