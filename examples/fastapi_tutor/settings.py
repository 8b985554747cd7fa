"""The course, the tutor and who is asking. This is the file to change for your own site."""

import os
from pathlib import Path
from typing import Annotated

from fastapi import Depends

import graspkit as gk

CIRCUITS = Path(__file__).parent.parent / "courses" / "circuits.yaml"
COURSE_FILE = Path(os.environ.get("COURSE", CIRCUITS))
MINUTES_PER_DAY = float(os.environ.get("MINUTES_PER_DAY", 15))  # that a learner is to practise

course = gk.load_course(COURSE_FILE)
tutor = gk.Tutor(course, store=os.environ.get("DATABASE_URL", "sqlite:///tutor.db"))


def current_learner(learner: str) -> str:
    """Whoever the address names. Take the learner from your login instead."""
    return learner


def current_teacher() -> str:
    """Anyone. Take the teacher from your login instead, and refuse everyone else."""
    return "teacher"


Learner = Annotated[str, Depends(current_learner)]
Teacher = Annotated[str, Depends(current_teacher)]
