"""What the pages may have of the course: its names, its pictures and its lesson files."""

import os
from collections.abc import Container
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse
from pydantic import BaseModel

from .settings import COURSE_FILE, course

router = APIRouter(tags=["course"])

FOLDER = COURSE_FILE.parent.resolve()
PICTURE_SUFFIXES = {".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}


class Named(BaseModel):
    id: str
    name: str


class Outline(BaseModel):
    name: str
    goals: list[Named]
    concepts: list[Named]


@router.get("/course")
def outline() -> Outline:
    return Outline(
        name=course.name,
        goals=[Named(id=goal.id, name=goal.name) for goal in course.goals.values()],
        concepts=[Named(id=concept.id, name=concept.name) for concept in course.concepts.values()],
    )


@router.get("/picture", response_class=FileResponse)
def picture(name: str) -> FileResponse:
    """Only pictures are served, because the course file beside them holds the answers."""
    if not (path := course_file(name, PICTURE_SUFFIXES)):
        raise HTTPException(404, "There is no such picture.")
    # An SVG can hold a script, which the sandbox keeps from running.
    return FileResponse(path, headers={"Content-Security-Policy": "sandbox"})


def course_file(name: str, suffixes: Container[str]) -> Path | None:
    """The file of that name, if it is in the course's folder and of an allowed kind."""
    # Unlike Path.is_file, isfile takes a name that no file could have.
    if not os.path.isfile(FOLDER / name):
        return None
    path = (FOLDER / name).resolve()  # so that a link is judged by where it leads
    return path if path.is_relative_to(FOLDER) and path.suffix.lower() in suffixes else None
