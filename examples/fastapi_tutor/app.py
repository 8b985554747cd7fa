"""A tutor with a learner's page and a teacher's. Workers share nothing but the database.

It has no login. Replace `current_learner` and `current_teacher` before you put it online.
"""

import os
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

import sqlalchemy as sa
from fastapi import Depends, FastAPI, HTTPException
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

import graspkit as gk
from graspkit.grading import readable

HERE = Path(__file__).parent
COURSE_FILE = Path(os.environ.get("COURSE", HERE.parent / "courses" / "circuits.yaml"))
TESTS = ("diagnostic", "exam", "check")

course = gk.load_course(COURSE_FILE)
engine = sa.create_engine(os.environ.get("DATABASE_URL", "sqlite:///tutor.db"))
tutor = gk.Tutor(course, store=engine)
app = FastAPI(title=course.name)

# The server notes each hint that it gives, so a page cannot pass off a hinted answer as unaided.
hints = sa.Table("hints_given", sa.MetaData(), sa.Column("task", sa.Text))
with engine.begin() as setup:
    if engine.dialect.name == "postgresql":  # where workers that create a table at once collide
        setup.execute(sa.select(sa.func.pg_advisory_xact_lock(1)))
    setup.execute(sa.schema.CreateTable(hints, if_not_exists=True))
    setup.execute(
        sa.schema.CreateIndex(sa.Index("hints_by_task", hints.c.task), if_not_exists=True)
    )


def current_learner(learner: str) -> str:
    return learner  # from the address. Take it from your session


def current_teacher() -> str:
    return "teacher"  # anyone. Take it from your session, and refuse those who are not teachers


Learner = Annotated[str, Depends(current_learner)]
Teacher = Annotated[str, Depends(current_teacher)]


class AboutTask(BaseModel):
    task: str


class Answer(AboutTask):
    answer: str | int | list[int]  # typed text, or indices of the options as they were shown


class Override(BaseModel):
    id: str  # chosen by the page, so that a resend changes nothing
    learner: str
    concept: str
    action: Literal["master", "reset"]
    reason: str | None = None


@app.get("/api/course")
def outline():
    return {"name": course.name, "goals": {goal.id: goal.name for goal in course.goals.values()}}


@app.get("/api/next")
def next_task(learner: Learner, goal: str | None = None):
    task = tutor.next(learner, goal=goal, exclude=needs_a_person)
    view = None
    if task.problem:
        # The view holds no key, and one task always shows its options in one order.
        view = gk.present(task.problem, step=task.step, seed=task.id).to_dict()
        view |= {key: readable(view[key] or "") for key in ("stem", "question")}
        view |= {key: list(map(readable, view[key])) for key in ("options", "left")}
        view["hints"] = hints_given(task)
        if task.kind in TESTS:
            view["hint_count"] = 0
    return {"task": task.to_dict(), "view": view}


@app.get("/api/progress")
def progress(learner: Learner, goal: str | None = None):
    now = tutor.progress(learner, goal=goal)
    states = [
        (course.concepts[name].name, state.mastery_state) for name, state in now.concepts.items()
    ]
    return {"earned": now.earned_share, "concepts": states}


@app.post("/api/hint")
def hint(learner: Learner, sent: AboutTask):
    task = tutor.task(learner, sent.task)
    if task.kind in TESTS or not task.problem or not task.problem.steps[task.step].hints:
        raise HTTPException(403, "This question has no hints.")
    if is_being_tested(learner, task):
        raise HTTPException(403, "There are no hints during a test.")
    with engine.begin() as connection:
        connection.execute(hints.insert().values(task=key_of(task)))
    return hints_given(task)


@app.post("/api/answer")
def answer(learner: Learner, sent: Answer):
    """Marks the task that was served, whatever `next` says by now. Its first answer stands."""
    task = tutor.task(learner, sent.task)
    grade = gk.grade(task.problem, sent.answer, step=task.step, seed=task.id)
    # Asked before recording, as the answer that opens an exam still gets its grade.
    is_secret = task.kind in ("exam", "diagnostic") or is_being_tested(learner, task)
    correct, assistance = grade.correct, "hint" if hints_given(task) else "none"
    try:
        tutor.record(
            learner, task=task.id, correct=correct, assistance=assistance, event_id=key_of(task)
        )
    except gk.ConflictError:
        first = next(event for event in tutor.events(learner) if event.id == key_of(task))
        if first.type != "answer":
            raise
        correct, assistance = first.correct, first.assistance
    if is_secret:
        return {"grade": None}
    marked = grade.to_dict() | {"correct": correct, "hinted": assistance == "hint"}
    if isinstance(grade.expected, str):
        is_maths = task.problem.steps[task.step].type in ("number", "expression")
        marked["expected"] = readable(f"$${grade.expected}$$" if is_maths else grade.expected)
    return {"grade": marked | {"explanation": readable(grade.explanation or "")}}


@app.post("/api/skip")
def skip(learner: Learner, sent: AboutTask):
    task = tutor.task(learner, sent.task)
    return {"event": tutor.skip(learner, task=task.id, event_id=key_of(task)).event_id}


@app.get("/api/class")
def whole_class(teacher: Teacher, goal: str | None = None):
    if goal and goal not in course.goals:
        raise HTTPException(404, "There is no such goal.")
    view = tutor.class_view(concepts=course.goals[goal].concepts if goal else None)
    return {
        "concepts": {name: course.concepts[name].name for name in view.concepts},
        "learners": view.to_dict()["learners"],
        "stuck": [(row.learner, row.concept) for row in tutor.stuck(goal=goal)],
    }


@app.post("/api/override")
def override(teacher: Teacher, sent: Override):
    change = tutor.set_mastery if sent.action == "master" else tutor.reset
    return change(sent.learner, sent.concept, by=teacher, reason=sent.reason, event_id=sent.id)


@app.get("/api/picture")
def picture(problem: str, step: int, index: int):
    """Only a question's own pictures are served: the course file beside them holds the keys."""
    content = gk.present(course.problems.get(problem), step=step, seed=0).content
    folder = COURSE_FILE.parent.resolve()
    for block in content[index:][:1]:
        path = (folder / block.get("url", "")).resolve()
        if block["type"] == "image" and path.is_file() and path.is_relative_to(folder):
            return FileResponse(path)
    raise HTTPException(404, "There is no such picture.")


def needs_a_person(problem):
    return any(step.type is None or step.correct is None for step in problem.steps)


def is_being_tested(learner, task):
    """Whether a test that may ask this task's problem is on. An old task must not give it away."""
    # Leaving out problems of several steps keeps a half-done one from hiding the test.
    now = tutor.next(learner, exclude=lambda problem: len(problem.steps) > 1)
    if now.kind == "exam":
        section = course.sections[course.concepts[now.concepts[0]].section]
        return task.problem.id in section.exam.problems
    is_checked = now.kind == "check" and task.kind != "check" and now.problem == task.problem
    return is_checked or now.kind == "diagnostic"


def key_of(task):
    """One event id for a task, so that it is answered or skipped once however often it is sent."""
    return sha256(task.id.encode()).hexdigest()


def hints_given(task):
    with engine.connect() as connection:
        count = connection.scalar(sa.select(sa.func.count()).where(hints.c.task == key_of(task)))
    return list(map(readable, task.problem.steps[task.step].hints[:count]))


@app.exception_handler(gk.InputError)
def refuse(request, error):
    unreadable = isinstance(error, gk.UnreadableError)
    return JSONResponse({"detail": error.reason if unreadable else str(error)}, 422)


@app.exception_handler(gk.ConflictError)
def already_done(request, error):
    return JSONResponse({"detail": "That question was already answered or skipped."}, 409)


app.mount("/", StaticFiles(directory=HERE / "static", html=True))
