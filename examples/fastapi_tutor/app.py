"""A one-page tutor. Any number of workers can serve it, as all they share is the database.

It has no login: a real one would take the learner from the session, not from the path.
"""

import os
from hashlib import sha256
from pathlib import Path

import sqlalchemy as sa
from fastapi import FastAPI, HTTPException
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel

import graspkit as gk

HERE = Path(__file__).parent
engine = sa.create_engine(os.environ.get("DATABASE_URL", "sqlite:///tutor.db"))
tutor = gk.Tutor(gk.load_course(HERE.parent / "courses" / "circuits.yaml"), store=engine)
app = FastAPI(title="Circuits tutor")

# The app's own table. The server notes each hint it gives, so a page cannot pass off a hinted
# answer as unaided.
hints = sa.Table("hints_given", sa.MetaData(), sa.Column("task", sa.Text))
with engine.begin() as setup:
    if engine.dialect.name == "postgresql":  # where workers that create a table at once collide
        setup.execute(sa.select(sa.func.pg_advisory_xact_lock(1)))
    setup.execute(sa.schema.CreateTable(hints, if_not_exists=True))


class About(BaseModel):
    task: str


class Answer(About):
    answer: str | list[str]


@app.get("/")
def page():
    return FileResponse(HERE / "index.html")


@app.get("/learners/{learner}")
def current(learner: str):
    task = tutor.next(learner)
    # The view holds no answer key, and one task always shows its options in one order.
    view = task.problem and gk.present(task.problem, step=task.step, seed=task.id).to_dict()
    concepts = [
        {"name": tutor.course.concepts[name].name, **state.to_dict()}
        for name, state in tutor.progress(learner).concepts.items()
    ]
    return {"task": task.to_dict(), "view": view, "concepts": concepts}


@app.post("/learners/{learner}/hints")
def hint(learner: str, sent: About):
    task = open_task(learner, sent.task)
    if task.kind in ("diagnostic", "exam", "check"):
        raise HTTPException(403, "There are no hints in a test.")
    with engine.begin() as connection:
        connection.execute(hints.insert().values(task=digest(learner, task)))
    return {"hints": task.problem.steps[task.step].hints}


@app.post("/learners/{learner}/answers")
def answer(learner: str, sent: Answer):
    task = open_task(learner, sent.task)
    grade, key = gk.grade(task.problem, sent.answer, step=task.step), digest(learner, task)
    with engine.begin() as connection:  # the app's write and graspkit's stand or fall together
        hinted = connection.execute(hints.delete().where(hints.c.task == key)).rowcount
        result = tutor.within(connection).record(
            learner,
            task=task.id,
            correct=grade.correct,
            assistance="hint" if hinted else "none",
            event_id=key,  # two clicks that race count once
        )
    return {"grade": grade.to_dict(), "hinted": bool(hinted), "result": result.to_dict()}


def open_task(learner, task_id):
    """`next` only reads, so asking again finds the task that the page is showing."""
    task = tutor.next(learner)
    if task.id != task_id or task.problem is None:
        raise HTTPException(409, "That question is no longer open. Here is the current one.")
    return task


def digest(learner, task):
    return sha256(f"{task.id} {learner}".encode()).hexdigest()


@app.exception_handler(gk.GraspkitError)
def refuse(request, error):
    if isinstance(error, gk.InputError):
        return JSONResponse({"detail": str(error)}, 422)
    if isinstance(error, gk.ConflictError):
        return JSONResponse({"detail": "That question was already answered."}, 409)
    raise error
