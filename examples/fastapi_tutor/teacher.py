"""The teacher's routes: the class, who is stuck, and overrides that can be taken back."""

from typing import Literal

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel

import graspkit as gk

from .settings import Teacher, course, current_teacher, tutor

router = APIRouter(tags=["teacher"], dependencies=[Depends(current_teacher)])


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
def stuck() -> list[gk.ConceptRow]:
    return list(tutor.stuck())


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
