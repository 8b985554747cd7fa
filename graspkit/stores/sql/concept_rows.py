"""The table of each learner's state on each concept.

A learner's rows come in two layers, so that two versions of a course can be served side by side.
Layer 0 is complete. Layer 1 holds only the rows that differ from it. A row with no facts says that
the learner has not met the concept. `builds` says which version each layer is valid for.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from math import inf
from typing import Any, NamedTuple

from graspkit.mastery import machine
from graspkit.mastery.machine import Basis, MasteryState
from graspkit.mastery.tracer import to_datetime
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.news import Claim
from graspkit.practice.stuck import StuckReason, stuck_reason, wider_reasons
from graspkit.stores.sql.connection import Connection, Row
from graspkit.stores.sql.queries import for_each, unplanned


class Facts(NamedTuple):
    """The columns of a row, besides its key."""

    course: str
    mastery_state: str
    p_learned: float
    consecutive_correct: int
    total_attempts: int
    basis: str | None
    earned: bool
    wheel_spinning: bool
    stuck_reason: str | None
    last_attempt_at: datetime | None
    review_due_at: datetime | None

    def claim(self) -> Claim:
        # `review_due_at` is the first moment at which a review is needed, and `due` is just before
        # it.
        due = self.review_due_at.timestamp() - 0.001 if self.review_due_at else inf
        basis = Basis(self.basis) if self.basis else None
        return Claim(MasteryState(self.mastery_state), due, basis, bool(self.earned))


#: Rows by concept id. None stands for a concept that the learner has not met.
Rows = dict[str, Facts | None]


class Layers(NamedTuple):
    """One learner's stored rows."""

    base: Rows
    overrides: Rows

    def shown(self, layer: int) -> dict[str, Facts]:
        """What a reader of this layer sees."""
        rows = self.base | self.overrides if layer else self.base
        return {concept: facts for concept, facts in rows.items() if facts}

    def claims(self, layer: int) -> dict[str, Claim]:
        return {concept: facts.claim() for concept, facts in sorted(self.shown(layer).items())}

    def edits(self, layer: int, wanted: Rows, *, keep_other: bool) -> "Layers":
        """The fewest rows to write so that `layer` shows the wanted rows.

        With `keep_other`, a change to layer 0 first copies the old row to layer 1, so that layer 1
        still shows what it showed before.
        """
        changed = differences(self.shown(layer), wanted)
        if layer:
            return Layers({}, changed)
        covered = changed.keys() - self.overrides.keys() if keep_other else ()
        return Layers(changed, {concept: self.base.get(concept) for concept in covered})


def differences(old: Mapping[str, Facts | None], new: Mapping[str, Facts | None]) -> Rows:
    """The new rows of the concepts on which two sets of rows differ."""
    return {c: new.get(c) for c in old.keys() | new.keys() if old.get(c) != new.get(c)}


def rows_of(fold: Fold, state: LearnerState, concepts: Iterable[int] | None = None) -> Rows:
    """The rows of these concepts, or of all that the learner has met."""
    wider = wider_reasons(fold, state)
    numbers = state.knowledge.records.keys() | wider if concepts is None else concepts
    return {fold.catalog.concepts[n].id: _facts(fold, state, n, wider) for n in numbers}


def load(connection: Connection, scope: str, learners: Collection[str]) -> dict[str, Layers]:
    sql = f"""SELECT learner, layer, concept, {", ".join(Facts._fields[:-2])},
        {{last_attempt_at}}, {{review_due_at}} FROM {{asked}} CROSS JOIN {{concept_rows}}
        WHERE learner = asked.key AND {unplanned("scope = :scope")}"""
    found, read = {learner: Layers({}, {}) for learner in learners}, time_reader(connection)
    for learner, layer, concept, *values, last_at, due_at in for_each(
        connection, sql, learners, scope=scope
    ):
        facts = Facts._make((*values, read(last_at), read(due_at)))
        found[learner][layer][concept] = facts if facts.mastery_state else None
    return found


def save(connection: Connection, scope: str, edits: Mapping[str, Layers]) -> None:
    def rows() -> Iterator[Row]:
        for learner, layers in edits.items():
            for layer, changed in enumerate(layers):
                for concept, facts in changed.items():
                    *values, last_at, due_at = facts or [None] * len(Facts._fields)
                    times: Any = last_at, due_at
                    yield (learner, scope, concept, layer, *values, *map(connection.time, times))

    key = "learner, scope, concept, layer"
    connection.upsert("{concept_rows}", key, ", ".join(Facts._fields), list(rows()))


def time_reader(connection: Connection) -> Callable[[Any], datetime | None]:
    """Reads what `{last_attempt_at}` and `{review_due_at}` give."""
    if connection.is_sqlite:
        return lambda text: None if text is None else datetime.fromisoformat(text)
    return lambda seconds: None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def _facts(
    fold: Fold, state: LearnerState, concept: int, wider: dict[int, StuckReason]
) -> Facts | None:
    if concept not in state.knowledge.records and concept not in wider:
        return None
    record, reason = state.knowledge.record(concept), stuck_reason(fold, state, concept, wider)
    basis = machine.basis(record)
    return Facts(
        fold.catalog.concepts[concept].course,
        machine.state_at(record, -inf).value,
        machine.p_learned(record),
        record.streak,
        record.attempts,
        basis and basis.value,
        machine.is_earned(record),
        reason is StuckReason.WHEEL_SPINNING,
        reason and reason.value,
        to_datetime(record.last_at),
        to_datetime(machine.review_due(record)),
    )
