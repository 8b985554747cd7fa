"""Sets up the runs of a simulation, and gathers their results."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from itertools import product
from math import isfinite
from typing import NamedTuple

from attrs import evolve

from graspkit.core import (
    Assignment,
    Course,
    Engine,
    Event,
    Fold,
    Model,
    PluginChoice,
    Request,
    as_model,
    request_for,
    write_export,
)
from graspkit.errors import InputError
from graspkit.files import replacing
from graspkit.simulation import results
from graspkit.simulation.learners import BktLearners, check_number
from graspkit.simulation.population import Population
from graspkit.simulation.results import Comparison
from graspkit.simulation.session import START, Classroom, Limits, Session
from graspkit.simulation.workers import cores, in_order

MAX_LEARNERS = 10_000_000
MAX_WORKERS = 1024
# Without max_steps, a learner who masters nothing stops after this many steps for each concept.
STEPS_PER_CONCEPT = 100


class _Batch(NamedTuple):
    run: int
    learners: range


def simulate(
    course: Course,
    *,
    selectors: object = None,
    fast_forwards: object = None,
    goal: str | Iterable[str] | None = None,
    assignments: Iterable[Assignment] | None = None,
    learners: int = 1000,
    population: Population | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    seed: int = 0,
    max_problems: int | None = None,
    max_steps: int | None = None,
    days: int | None = None,
    steps_per_day: int | None = None,
    workers: int | None = None,
    log: str | os.PathLike[str] | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Comparison:
    """Run every selector with every Fast-Forward strategy, on the same simulated learners.

    Args:
        course: The course to teach.
        selectors: A list of what a `Tutor` takes. The default is the course's policy.
        fast_forwards: The Fast-Forward strategies, likewise.
        goal: Work only towards this goal, and report on its concepts.
        assignments: Work on these as `Tutor.next` would, and report on those that have opened by
            the end. The first day begins when the first of them opens. It needs `days`.
        learners: How many, for each run.
        population: How they learn. The default is `BktLearners()`.
        model: A fitted model for the tutor to use, or its path.
        seed: Decides the learners and all random choices.
        max_problems: A learner stops after this many problems, if not `done` before.
        max_steps: Likewise, after this many steps. The default follows the course's size.
        days: Learners come back on each of this many days, for what is due.
        steps_per_day: They stop for the day after this many steps.
        workers: Processes to use, by default one for each core. It changes no result.
        log: A JSON Lines file to write the events to.
        progress: Called with the learners done and the total, over all runs.

    Returns:
        A `Run` for each pair of selector and strategy.

    Raises:
        InputError: An argument is wrong.
        PluginError: A plugin is missing, or fails.
    """
    fold = Fold(course, None if model is None else as_model(model))
    population = BktLearners() if population is None else population
    if not isinstance(population, Population):
        raise InputError(
            "population must be an object with a for_course method, such as BktLearners() or what "
            "graspkit.analysis.fit_learners returns."
        )
    hint_rate = getattr(population, "hint_rate", 0.0)
    check_number("hint_rate", hint_rate, 0, 1, whole=False)
    workers = cores() if workers is None else workers
    check_number("learners", learners, 1, MAX_LEARNERS, whole=True)
    check_number("workers", workers, 1, MAX_WORKERS, whole=True)
    check_number("seed", seed, -(2**64), 2**64, whole=True)
    limits = Limits(
        max_steps=default_step_limit(course, days) if max_steps is None else max_steps,
        max_problems=max_problems,
        days=days,
        steps_per_day=steps_per_day,
    )

    request = _for_days(request_for(fold.catalog, goal, None, assignments), days)
    assumed = dict(zip(course.order, fold.knowledge.fitted, strict=True))
    make_learner = population.for_course(course, assumed)
    pairs = list(
        product(
            _labelled(selectors, course.policy.selector),
            _labelled(fast_forwards, course.policy.fast_forward),
        )
    )
    rooms = [
        Classroom(Engine(fold, selector, strategy, seed), make_learner, hint_rate, limits, request)
        for (_, selector), (_, strategy) in pairs
    ]
    sums = _teach(rooms, learners, workers, log, progress)
    runs = (
        results.summarise(selector, strategy, course.order, tallied)
        for ((selector, _), (strategy, _)), tallied in zip(pairs, sums, strict=True)
    )
    return Comparison(course.id, learners, seed, tuple(runs), getattr(population, "realism", None))


def default_step_limit(course: Course, days: int | None = None) -> int:
    """The default `max_steps`.

    It allows 20 passes through all problems, `STEPS_PER_CONCEPT` more steps for each concept, and
    one review of each concept on each day.
    """
    pool = sum(len(problem.steps) for problem in course.problems.values())
    reviews = days if isinstance(days, int) and days > 0 else 0
    return max(1000, 20 * pool + (STEPS_PER_CONCEPT + reviews) * len(course.concepts))


def _for_days(request: Request, days: int | None) -> Request:
    """The request, with its dates moved so that the first assignment opens on the first day."""
    if request.assignments is None:
        return request._replace(has_days=days is not None)
    if days is None:
        raise InputError("A simulation of assignments needs days, such as days=90.")
    openings = (each.opens for each in request.assignments if isfinite(each.opens))
    first, start = min(openings, default=0.0), START.timestamp()
    moved = (
        each._replace(opens=each.opens - first + start, due=each.due - first + start)
        for each in request.assignments
    )
    return request._replace(assignments=tuple(moved))


def _labelled(given: object, default: PluginChoice) -> list[tuple[str, object]]:
    """Give each plugin a unique label.

    If the course's own plugin is named, it keeps the options that the course gives it.
    """
    if given is None:
        return [(default.name, default)]
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    plugins = list(given) if is_list else [given]  # type: ignore[call-overload]
    if not plugins:
        raise InputError("A list of selectors or strategies is empty. Name one, or pass None.")
    plugins = [default if plugin in (None, default.name) else plugin for plugin in plugins]
    names = [_name(plugin) for plugin in plugins]
    labelled: dict[str, object] = {}
    for plugin, name in zip(plugins, names, strict=True):
        label = stem = name + _options(plugin) if names.count(name) > 1 else name
        count = 1
        while label in labelled:
            count += 1
            label = f"{stem} #{count}"
        labelled[label] = plugin
    return list(labelled.items())


def _name(plugin: object) -> str:
    if isinstance(plugin, Mapping):
        return str(plugin.get("name"))
    if isinstance(plugin, PluginChoice):
        return plugin.name
    return plugin if isinstance(plugin, str) else type(plugin).__name__


def _options(plugin: object) -> str:
    """A plugin's options as the command line writes them, for use in its label.

    Lists are left out, because they are too long.
    """
    options = plugin.options if isinstance(plugin, PluginChoice) else None
    options = plugin.get("options") if isinstance(plugin, Mapping) else options
    items = options.items() if isinstance(options, Mapping) else ()
    shown = [f"{key}={value}" for key, value in items if isinstance(value, str | int | float)]
    return f":{','.join(shown)}" if shown else ""


def _teach(
    rooms: list[Classroom],
    learners: int,
    workers: int,
    log: str | os.PathLike[str] | None,
    progress: Callable[[int, int], object] | None,
) -> list[results.Sums]:
    """Simulate all learners, and return the sums of each run.

    The batches do not depend on `workers`, so rounding errors do not either.
    """
    size = max(1, 500 // (len(rooms[0].engine.catalog.concepts) + 1))
    batches = [
        _Batch(run, range(first, min(first + size, learners + 1)))
        for run in range(len(rooms))
        for first in range(1, learners + 1, size)
    ]

    def work(batch: _Batch) -> tuple[results.Sums, str]:
        prefix = f"run-{batch.run + 1}-" if len(rooms) > 1 else ""
        outcomes, lines = [], []
        for number in batch.learners:
            events: list[Event] | None = None if log is None else []
            outcomes.append(Session(rooms[batch.run], number, events).run())
            if events is not None:
                name = f"{prefix}learner-{number}"
                lines.append(write_export(name, [evolve(each, learner=name) for each in events]))
        return results.sums(outcomes), "".join(lines)

    sums: dict[int, results.Sums] = {}
    with ExitStack() as stack:
        file = None
        if log is not None:
            file = stack.enter_context(stack.enter_context(replacing(log)).open("wb"))
        finished = stack.enter_context(closing(in_order(work, batches, workers)))
        for (run, numbers), (more, text) in zip(batches, finished, strict=True):
            sums[run] = results.added(sums[run], more) if run in sums else more
            if file:
                file.write(text.encode())
            if progress:
                progress(run * learners + numbers[-1], len(rooms) * learners)
    return list(sums.values())
