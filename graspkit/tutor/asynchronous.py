"""`Tutor` for asyncio. It holds no logic: each call runs the tutor's own, off the event loop."""

import asyncio
import copy
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator, Mapping
from contextlib import nullcontext
from contextvars import ContextVar
from datetime import datetime
from functools import partial, wraps
from inspect import isawaitable, iscoroutinefunction
from itertools import islice
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar
from weakref import WeakValueDictionary

from graspkit.course.model import Course
from graspkit.errors import InputError
from graspkit.practice import FastForward, Selector
from graspkit.practice.news import ExamUpdate, Transition
from graspkit.stores import Store
from graspkit.stores.cohorts import ConceptRow
from graspkit.tutor.arguments import Secret
from graspkit.tutor.tutor import ModelSource, Tutor

if TYPE_CHECKING:
    from sqlalchemy import Engine as SqlEngine

P = ParamSpec("P")
T = TypeVar("T")

# The awaitables that async hooks returned during the current call. They are awaited on the event
# loop.
_HOOKS: ContextVar[list[Awaitable[object]]] = ContextVar("graspkit_hooks")


def _awaited(
    method: Callable[Concatenate[Tutor, P], T], *, locks: bool = False
) -> Callable[Concatenate["AsyncTutor", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: "AsyncTutor", /, *args: P.args, **kwargs: P.kwargs) -> T:
        learner = (args[0] if args else kwargs.get("learner")) if locks else None
        return await self._run(lambda tutor: method(tutor, *args, **kwargs), learner)

    return call


def _streamed(
    method: Callable[Concatenate[Tutor, P], Iterator[ConceptRow]],
) -> Callable[Concatenate["AsyncTutor", P], Coroutine[Any, Any, "AsyncRows"]]:
    @wraps(method)
    async def call(self: "AsyncTutor", /, *args: P.args, **kwargs: P.kwargs) -> AsyncRows:
        return AsyncRows(await self._run(lambda tutor: method(tutor, *args, **kwargs)), self._run)

    return call


class AsyncRows:
    """Rows that `async for` fetches without blocking the event loop.

    A plain `for` also works, but it blocks.
    """

    def __init__(self, rows: Iterator[ConceptRow], run: Callable[..., Awaitable[Any]]) -> None:
        self._rows, self._run = rows, run

    def __iter__(self) -> Iterator[ConceptRow]:
        return self._rows

    async def __aiter__(self) -> AsyncIterator[ConceptRow]:
        while page := await self._run(lambda _: list(islice(self._rows, 1000))):
            for row in page:
                yield row


class AsyncTutor:
    """Takes what `Tutor` takes, and has the same calls, to be awaited.

    They run in the loop's default executor. One that is cancelled still finishes, hooks included,
    so resend a cancelled `record` with the same event id. The hooks may be async.
    """

    def __init__(
        self,
        course: Course,
        *,
        selector: Selector | str | Mapping[str, Any] | None = None,
        fast_forward: FastForward | str | Mapping[str, Any] | None = None,
        seed: int = 0,
        store: "Store | SqlEngine | str | None" = None,
        model: ModelSource | None = None,
        clock: Callable[[], datetime] | None = None,
        on_transition: Callable[[Transition], object] | None = None,
        on_exam_result: Callable[[ExamUpdate], object] | None = None,
        secret: Secret | None = None,
    ) -> None:
        self._tutor = Tutor(
            course,
            selector=selector,
            fast_forward=fast_forward,
            seed=seed,
            store=store,
            model=model,
            clock=clock,
            on_transition=_telling(on_transition),
            on_exam_result=_telling(on_exam_result),
            secret=secret,
        )
        self.course, self.model, self.store = course, self._tutor.model, self._tutor.store
        self._hook_is_async = any(map(iscoroutinefunction, (on_transition, on_exam_result)))
        self._connection: Any = None  # an async connection, which each call joins again
        self._running: set[asyncio.Task[Any]] = set()  # the loop holds tasks only weakly
        self._turns = WeakValueDictionary[object, asyncio.Lock]()  # by loop and learner

    next = _awaited(Tutor.next)
    task = _awaited(Tutor.task)
    show = _awaited(Tutor.show)
    hint = _awaited(Tutor.hint, locks=True)
    record_help = _awaited(Tutor.record_help, locks=True)
    submit = _awaited(Tutor.submit, locks=True)
    skip = _awaited(Tutor.skip, locks=True)
    set_mastery = _awaited(Tutor.set_mastery, locks=True)
    set_profile = _awaited(Tutor.set_profile, locks=True)
    reset = _awaited(Tutor.reset, locks=True)
    record = _awaited(Tutor.record, locks=True)
    record_many = _awaited(Tutor.record_many)
    start_diagnostic = _awaited(Tutor.start_diagnostic, locks=True)
    start_exam = _awaited(Tutor.start_exam, locks=True)
    record_exam = _awaited(Tutor.record_exam, locks=True)
    void = _awaited(Tutor.void, locks=True)
    void_problem = _awaited(Tutor.void_problem)
    merge = _awaited(Tutor.merge)
    erase = _awaited(Tutor.erase, locks=True)
    state = _awaited(Tutor.state)
    frontier = _awaited(Tutor.frontier)
    explain = _awaited(Tutor.explain)
    predict = _awaited(Tutor.predict)
    progress = _awaited(Tutor.progress)
    plan = _awaited(Tutor.plan)
    path = _awaited(Tutor.path)
    forecast = _awaited(Tutor.forecast)
    events = _awaited(Tutor.events)
    learners = _awaited(Tutor.learners)
    class_view = _awaited(Tutor.class_view)
    due = _streamed(Tutor.due)
    stuck = _streamed(Tutor.stuck)
    rebuild = _awaited(Tutor.rebuild)
    transitions = _awaited(Tutor.transitions)
    trim_transitions = _awaited(Tutor.trim_transitions)
    preview = _awaited(Tutor.preview)
    export_events = _awaited(Tutor.export_events)
    import_events = _awaited(Tutor.import_events)
    snapshot = _awaited(Tutor.snapshot)
    restore = _awaited(Tutor.restore)
    close = _awaited(Tutor.close)

    def within(self, connection: object) -> Self:
        """This tutor, in the transaction of an `AsyncConnection`, `AsyncSession` or a plain one."""
        joined = copy.copy(self)
        if hasattr(connection, "run_sync"):
            joined._connection = connection
        elif self._hook_is_async:
            raise InputError(
                "A plain connection's commit cannot await an async hook. "
                "Pass an AsyncConnection or AsyncSession, or make the hook a plain function."
            )
        else:
            # Its transaction may hold the lock that other calls are waiting for, so it must not
            # queue behind them.
            joined._tutor, joined._turns = self._tutor.within(connection), WeakValueDictionary()
        return joined

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self.close()

    async def _run(self, call: Callable[[Tutor], T], learner: object = None) -> T:
        if self._connection is not None:
            result: T = await self._connection.run_sync(lambda s: call(self._tutor.within(s)))
            return result
        task = asyncio.create_task(self._in_thread(call, learner))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def _in_thread(self, call: Callable[[Tutor], T], learner: object) -> T:
        """Run a call in a thread.

        Writes for one learner queue here first, so that they do not use up the threads that other
        learners need.
        """
        key = (asyncio.get_running_loop(), str(learner))
        turn = nullcontext() if learner is None else self._turns.setdefault(key, asyncio.Lock())
        hooks: list[Awaitable[object]] = []
        token = _HOOKS.set(hooks)
        try:
            async with turn:
                return await asyncio.to_thread(call, self._tutor)
        finally:
            _HOOKS.reset(token)
            # Every transition is delivered, in order, before a hook's failure is raised.
            ends = [(await asyncio.gather(hook, return_exceptions=True))[0] for hook in hooks]
            if failures := [end for end in ends if isinstance(end, BaseException)]:
                raise failures[0]


def _telling(hook: Callable[[T], object] | None) -> Callable[[T], object] | None:
    """Wrap a hook as a plain function.

    A value that is not a function is passed on, so that `Tutor` refuses it.
    """
    return partial(_tell, hook) if callable(hook) else hook


def _tell(hook: Callable[[T], object], news: T) -> None:
    result = hook(news)
    if not isawaitable(result):
        return
    if (hooks := _HOOKS.get(None)) is not None:
        hooks.append(result)
    else:  # inside the commit of the caller's async connection
        from sqlalchemy.util import await_only

        await_only(result)
