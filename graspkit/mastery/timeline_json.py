"""A timeline as JSON, so that a store need not replay a long log.

This is a cache, good only for a fold with the same fingerprint, which covers this layout too.
"""

import json
from collections.abc import Sequence
from typing import Any

from graspkit.mastery.event_json import event_from_json
from graspkit.mastery.events import TaskKind
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import Begun, DiagnosticRun, ExamRun, Position, Programme, TestAnswer
from graspkit.mastery.machine import Record
from graspkit.mastery.timeline import WINDOW, Timeline


def dump_timeline(timeline: Timeline) -> str:
    state = timeline.state
    recent = [
        (at, [event.to_json() for event in tries], overwritten, _plain(position))
        for at, tries, overwritten, position in timeline.recent[-WINDOW:]
    ]
    horizon = timeline.recent[-WINDOW - 1][0] if len(timeline.recent) > WINDOW else timeline.horizon
    now = (state.count, list(state.records.items()), _plain(state.position()))
    return json.dumps((*now, horizon, timeline.latest, recent), separators=(",", ":"))


def load_timeline(fold: Fold, learner: str, text: str) -> Timeline:
    count, records, position, horizon, latest, recent = json.loads(text)
    timeline = Timeline(fold, fold.start(learner))
    timeline.horizon, timeline.latest = horizon, latest
    state = timeline.state
    state.count = count
    for concept, fields in records:
        state.put(concept, state.record(concept), _record(fields))
    state.overwritten = []
    state.move_to(_position(position))
    timeline.recent.extend(
        (
            at,
            tuple(map(event_from_json, tries)),
            [(concept, _record(fields)) for concept, fields in overwritten],
            _position(before),
        )
        for at, tries, overwritten, before in recent
    )
    return timeline


def _plain(position: Position) -> tuple[object, ...]:
    seen, served, *middle, programme, ability = position
    # Python refuses to print a very long integer in decimal.
    passed = sorted(programme.passed)
    return (hex(seen), hex(served), *middle, (*programme[:2], passed, *programme[3:]), ability)


def _position(fields: Sequence[Any]) -> Position:
    seen, served, last_task, last_problem, begun, focus, stuck, programme, ability = _tuples(fields)
    diagnostic, exam, passed, *rest, strays = programme
    return (
        int(seen, 16),
        int(served, 16),
        last_task,
        last_problem,
        begun and Begun(begun[0], begun[1], TaskKind(begun[2])),
        focus,
        stuck,
        Programme(
            diagnostic and DiagnosticRun(*diagnostic),
            exam and ExamRun(*exam),
            frozenset(passed),
            *rest,
        )._replace(strays=tuple(map(TestAnswer._make, strays))),
        ability,
    )


def _record(fields: Sequence[Any]) -> Record:
    return Record._make(_tuples(fields))


def _tuples(items: Sequence[Any]) -> tuple[Any, ...]:
    return tuple([_tuples(item) if type(item) is list else item for item in items])
