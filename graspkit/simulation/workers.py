"""Spreads jobs over forked processes, and hands back their results in order.

A forked worker has the course and the plugins already, so nothing is pickled and the calling
script is not run again: it needs no `__main__` guard. Results come back as JSON.
"""

import json
import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from graspkit.errors import GraspkitError

Job = TypeVar("Job")
_FAILED = b""


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    work: Callable[[Job], Any], jobs: Sequence[Job], workers: int
) -> Generator[Any, None, None]:
    """Yield `work(job)` for each job, in order.

    If processes cannot be forked, all the work is done in this process.
    """
    workers = min(workers, len(jobs))
    if workers < 2 or not hasattr(os, "fork") or multiprocessing.current_process().daemon:
        yield from map(work, jobs)
        return
    context = multiprocessing.get_context("fork")
    inboxes: list[Connection] = []
    children = []
    try:
        for first in range(workers):
            inbox, outbox = context.Pipe(duplex=False)
            inboxes.append(inbox)
            share = (work, jobs[first::workers], outbox, inboxes)
            with outbox:
                child = context.Process(target=_serve, args=share, daemon=True)
                child.start()
            children.append(child)
        for number, job in enumerate(jobs):
            try:
                message = inboxes[number % workers].recv_bytes()
            except (EOFError, OSError):
                raise GraspkitError(
                    "A simulation worker ended early: it was killed, ran out of memory, or a "
                    "plugin made it exit. Run with one worker to see the cause."
                ) from None
            # Doing a failed job here raises its error with the whole traceback.
            yield work(job) if message == _FAILED else json.loads(message)
    finally:
        for child in children:
            child.kill()
            child.join()
        for inbox in inboxes:
            inbox.close()


def _serve(
    work: Callable[[Job], Any], jobs: Sequence[Job], outbox: Connection, inboxes: list[Connection]
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    for inbox in inboxes:
        inbox.close()  # so that sending fails once the parent is gone
    with suppress(BrokenPipeError):
        for job in jobs:
            try:
                message = json.dumps(work(job)).encode()
            except Exception:
                message = _FAILED
            outbox.send_bytes(message)
