"""A tutor with a learner's page and a teacher's. Workers share nothing but the database.

It has no login. Replace `current_learner` and `current_teacher` before you put it online.
"""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

import graspkit as gk

from . import learner, material, teacher
from .settings import course


class Refusal(BaseModel):
    detail: str


app = FastAPI(title=course.name)
for routes in (material, learner, teacher):
    app.include_router(routes.router, prefix="/api", responses={"4XX": {"model": Refusal}})
app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))


@app.exception_handler(gk.InputError)
def refuse(request: Request, error: gk.InputError) -> JSONResponse:
    reason = error.reason if isinstance(error, gk.UnreadableError) else str(error)
    return JSONResponse({"detail": reason}, 400)


@app.exception_handler(gk.ConflictError)
def refuse_second_answer(request: Request, error: gk.ConflictError) -> JSONResponse:
    return JSONResponse({"detail": "Already answered or skipped, perhaps in another tab."}, 409)
