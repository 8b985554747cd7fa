"""The teacher's routes: the class, who needs help, exams, dates, and overrides."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel

import graspkit as gk

from .assignments import assignments, title
from .settings import MINUTES_PER_DAY, Teacher, course, current_teacher, tutor

router = APIRouter(tags=["teacher"], dependencies=[Depends(current_teacher)])

SHOWN_AFTER_ITS_DATE = timedelta(days=7)


class Stuck(BaseModel):
    learner: str
    reason: gk.StuckReason | None
    concepts: list[str]
    summary: str  # of the first concept


class ExamResults(BaseModel):
    name: str
    results: dict[str, gk.ExamStanding]  # by learner


class Outlook(BaseModel):
    title: str
    due: datetime
    is_past: bool
    minutes_per_day: float
    forecasts: dict[str, gk.Forecast]  # by learner


class Standing(BaseModel):
    explanation: gk.Explanation
    override_id: str | None  # the event behind `explanation.override`


class AboutEvent(BaseModel):
    learner: str
    event_id: str


class Decision(AboutEvent):
    concept: str
    action: Literal["set_mastery", "reset"]
    reason: str | None = None


@router.get("/class")
def class_view(goal: str | None = None) -> gk.ClassView:
    if goal and goal not in course.goals:
        raise HTTPException(404, "There is no such goal.")
    return tutor.class_view(concepts=course.goals[goal].concepts if goal else None)


@router.get("/stuck")
def stuck() -> list[Stuck]:
    """One entry for each learner and reason, as a failed exam is listed for all its concepts."""
    found: dict[object, Stuck] = {}
    for row in tutor.stuck():
        if (key := (row.learner, row.reason)) not in found:
            summary = tutor.explain(row.learner, row.concept).summary
            found[key] = Stuck(learner=row.learner, reason=row.reason, concepts=[], summary=summary)
        found[key].concepts.append(row.concept)
    return list(found.values())


@router.get("/exams")
def exams() -> list[ExamResults]:
    sections = [section for section in course.sections.values() if section.exam]
    learners = tutor.learners() if sections else ()
    results = {learner: tutor.progress(learner).exam_results for learner in learners}
    return [
        ExamResults(name=each.name, results={name: results[name][each.id] for name in learners})
        for each in sections
    ]


@router.get("/dates")
def dates() -> list[Outlook]:
    """Who will finish each open assignment in time. The one that is due first is first."""
    work, now = assignments(), datetime.now(UTC)
    outlooks = [
        Outlook(
            title=title(each),
            due=each.due,
            is_past=each.due < now,
            minutes_per_day=MINUTES_PER_DAY,
            forecasts={
                learner: tutor.forecast(
                    learner,
                    each.goal,
                    by=each.due,
                    minutes_per_day=MINUTES_PER_DAY,
                    assignments=work,
                )
                for learner in tutor.learners()
            },
        )
        for each in work
        if each.due and (each.opens or now) <= now < each.due + SHOWN_AFTER_ITS_DATE
    ]
    return sorted(outlooks, key=lambda outlook: outlook.due)


@router.get("/standing")
def standing(learner: str, concept: str) -> Standing:
    explanation = tutor.explain(learner, concept)
    override = explanation.override
    events = tutor.events(learner) if override else ()
    ids = (event.id for event in events if (event.type, event.at) == (override.action, override.at))
    return Standing(explanation=explanation, override_id=next(ids, None))


@router.post("/override")
def override(teacher: Teacher, sent: Decision) -> gk.RecordResult:
    change = tutor.set_mastery if sent.action == "set_mastery" else tutor.reset
    return change(
        sent.learner, sent.concept, by=teacher, reason=sent.reason, event_id=sent.event_id
    )


@router.post("/undo")
def undo(teacher: Teacher, sent: AboutEvent) -> gk.RecordResult:
    return tutor.void(sent.learner, sent.event_id, reason=f"Taken back by {teacher}")
