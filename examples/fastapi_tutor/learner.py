"""The learner's routes. Each hands the request to the tutor, which makes every decision."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel

import graspkit as gk

from .assignments import assignments, title
from .rendering import result_in_html, view_in_html
from .settings import Learner, course, tutor

router = APIRouter(tags=["learner"])

# This app has nobody to mark by hand, so it asks the tutor to leave such problems out.
MARKED_BY_HAND = [
    problem.id
    for problem in course.problems.values()
    if not all(step.question_type.has_key for step in problem.steps)
]


class AboutTask(BaseModel):
    task: str


class HintRequest(AboutTask):
    event_id: str  # chosen by the page, so that sending it again changes nothing


class Submission(AboutTask):
    """It needs no id of its own: the tutor takes the same answer again as a resend."""

    answer: str | int | list[str | int] | None = None  # typed text, or options' positions as shown
    give_up: bool = False


class SetWork(BaseModel):
    title: str
    opens: datetime | None
    due: datetime | None
    earned_share: float
    exams_passed: bool


@router.get("/assignments")
def set_work(learner: Learner) -> list[SetWork]:
    return [
        SetWork(
            title=title(each),
            opens=each.opens,
            due=each.due,
            earned_share=(done := tutor.progress(learner, goal=each.goal)).earned_share,
            exams_passed=all(done.exams.values()),
        )
        for each in assignments()
    ]


@router.get("/next")
def next_task(learner: Learner, goal: str | None = None) -> gk.Task:
    """A learner who has picked no goal works on the assignments, or else on the whole course."""
    work = None if goal else assignments() or None
    return tutor.next(learner, goal=goal, assignments=work, exclude=MARKED_BY_HAND)


@router.get("/show")
def show(learner: Learner, task: str) -> gk.TaskView:
    return view_in_html(tutor.show(learner, task))


@router.post("/hint")
def hint(learner: Learner, sent: HintRequest) -> gk.TaskView:
    """Gives the whole view, so that hints taken in another tab appear too."""
    tutor.hint(learner, task=sent.task, event_id=sent.event_id)
    return show(learner, sent.task)


@router.post("/submit")
def submit(learner: Learner, sent: Submission) -> gk.SubmitResult:
    result = tutor.submit(learner, task=sent.task, answer=sent.answer, give_up=sent.give_up)
    return result_in_html(result, tutor.show(learner, sent.task).question)


@router.post("/skip")
def skip(learner: Learner, sent: AboutTask) -> gk.RecordResult:
    return tutor.skip(learner, task=sent.task)


@router.get("/progress")
def progress(learner: Learner, goal: str | None = None) -> gk.Progress:
    return tutor.progress(learner, goal=goal)
