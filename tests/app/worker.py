"""The example app as the tests serve it: unchanged, but with a clock that they can move."""

import os
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path

import graspkit as gk
from examples.fastapi_tutor import settings


def clock():
    minutes = float(Path(os.environ["MINUTES_AHEAD_FILE"]).read_text())
    return datetime.now(UTC) + timedelta(minutes=minutes)


# The routes take the tutor as they are imported, so it is replaced first.
settings.tutor = gk.Tutor(settings.course, store=settings.tutor.store, clock=clock)
app = import_module("examples.fastapi_tutor.app").app
