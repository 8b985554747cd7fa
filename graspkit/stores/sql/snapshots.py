"""A timeline as JSON, so that a store need not replay a long log.

This is a cache, good only for a fold with the same fingerprint, which covers this layout too.
"""

import json
from collections.abc import Sequence
from typing import Any

from graspkit.events.types import TaskKind
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import Begun, DiagnosticRun, ExamRun, Position, Programme, TestAnswer
from graspkit.mastery.machine import Record
from graspkit.mastery.timeline import WINDOW, Timeline
from graspkit.stores.sql.rows import to_event, to_row

_NO_PROGRAMME = Programme()


def dump_timeline(timeline: Timeline) -> str:
    state, entries = timeline.state, timeline.recent
    recent = [
        (
            at,
            [to_row(one, 0, 0, None) for one in tries],
            overwritten,
            _plain(before, state.programme),
        )
        for at, tries, overwritten, before in entries[-WINDOW:]
    ]
    horizon = entries[-WINDOW - 1][0] if len(entries) > WINDOW else timeline.horizon
    now = (state.count, list(state.records.items()), _plain(state.position(), _NO_PROGRAMME))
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
    state.move_to(_position(position, _NO_PROGRAMME))
    timeline.recent = [
        (
            at,
            tuple(map(to_event, tries)),
            [(concept, _record(fields)) for concept, fields in overwritten],
            _position(before, state.programme),
        )
        for at, tries, overwritten, before in recent
    ]
    return timeline


def _plain(position: Position, usual: Programme) -> tuple[object, ...]:
    """The programme seldom changes, so the usual one is left out."""
    seen, served, *middle, programme, ability = position
    fields = (*programme[:2], sorted(programme.passed), *programme[3:])
    # Python refuses to print a very long integer in decimal.
    return (hex(seen), hex(served), *middle, None if programme == usual else fields, ability)


def _position(fields: Sequence[Any], usual: Programme) -> Position:
    seen, served, last_task, last_problem, begun, focus, stuck, programme, ability = fields
    return (
        int(seen, 16),
        int(served, 16),
        last_task,
        last_problem,
        begun and Begun(begun[0], begun[1], TaskKind(begun[2])),
        tuple(focus),
        stuck,
        usual if programme is None else _programme(programme),
        tuple(ability),
    )


def _programme(fields: Sequence[Any]) -> Programme:
    diagnostic, exam, passed, *rest, strays = _tuples(fields)
    return Programme(
        diagnostic and DiagnosticRun(*diagnostic), exam and ExamRun(*exam), frozenset(passed), *rest
    )._replace(strays=tuple(map(TestAnswer._make, strays)))


def _record(fields: Sequence[Any]) -> Record:
    return Record._make(_tuples(fields))


def _tuples(items: Sequence[Any]) -> tuple[Any, ...]:
    return tuple([_tuples(item) if type(item) is list else item for item in items])
