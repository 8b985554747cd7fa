"""What a log's columns can be, their usual names, and the options that say what a file does not."""

from collections.abc import Mapping, Sequence
from math import isfinite

import attrs

from graspkit.errors import DataError, InputError, suggestion
from graspkit.tables.table import Table, listed


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _with_ids(nouns: str) -> tuple[str, ...]:
    return tuple(noun + end for noun in nouns.split() for end in ("_id", "", "_name"))


# For each role, the best name first. Case, spaces and punctuation do not count.
NAMES: Mapping[str, tuple[str, ...]] = {
    "learner": (*_with_ids("learner user student anon_student pupil"), "uid"),
    "concept": (
        *_with_ids("concept skill kc knowledge_component"),
        *_names("concepts concept_ids skills skill_ids kcs kc_default sequence_id"),
    ),
    "correct": _names(
        "correct is_correct answered_correctly correct_first_attempt first_attempt_correct "
        "correctness success outcome score"
    ),
    "problem": (*_with_ids("problem item question exercise"), "qid"),
    "step": _with_ids("step"),
    "time": _names(
        "at timestamp datetime time_stamp start_time answered_at submitted_at event_time "
        "attempted_at occurred_at started_at completed_at event_timestamp timestamp_utc "
        "timestamp_ms created_at ts date time end_time"
    ),
    "order": _names("order_id problem_log_id order log_id"),
    "assistance": _names("assistance assistance_level"),
    "hints": _names("hints hint_count hints_used num_hints n_hints hint_used used_hint hint"),
    "attempts": _names("attempts attempt_count num_attempts n_attempts tries"),
    "attempt": _names("attempt attempt_number attempt_no try"),
    "opportunity": _names("opportunity opportunity_id"),
}
REQUIRED = ("learner", "concept", "correct")
# A table with all of these holds graspkit's own events.
EVENT_FIELDS = ("type", "id", "learner", "course", "at", "concepts", "correct", "assistance")


def column_option(role: str, column: str) -> str:
    word = f"{role}={column}"
    typed = word if word.replace("=", "").isidentifier() else f'"{word}"'
    return f"--column {typed} (columns={{{role!r}: {column or None!r}}} in Python)"


@attrs.frozen(kw_only=True)
class Meaning:
    """What a log may leave open about what its cells mean."""

    columns: Mapping[str, str | None] = attrs.field(factory=dict)
    pass_score: float | None = None
    concept_separator: str | None = None
    concept_map: Mapping[str, Sequence[str]] | None = None

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.columns, Mapping):
            raise InputError("columns maps roles to column names, as in {'learner': 'Pupil'}.")
        for role, column in self.columns.items():
            if role not in NAMES:
                raise InputError(
                    f"{role!r} is no role of a column. The roles are {', '.join(NAMES)}."
                    + suggestion(str(role), NAMES)
                )
            if not isinstance(column, str | None):
                raise InputError(f"The column for {role!r} must be a name, not {column!r}.")
        score = self.pass_score
        if score is not None and not (isinstance(score, int | float) and isfinite(score)):
            raise InputError(f"pass_score must be a number, not {score!r}.")
        if not isinstance(self.concept_separator, str | None) or self.concept_separator == "":
            raise InputError("concept_separator must be text, such as ';'.")

    def assign(self, table: Table, names: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """The column for each role that has one: the caller's choice, or else one of `names`."""
        chosen = {role: table.require(name) for role, name in self.columns.items() if name}
        if unused := [role for role in chosen if role not in names]:
            raise InputError(f"This kind of log has no use for a column as {listed(unused)}.")
        roles = dict(chosen)
        for role, usual in names.items():
            found = filter(None, map(table.find, () if role in self.columns else usual))
            if column := next((c for c in found if c not in chosen.values()), None):
                roles[role] = column
        if self.concept_map is not None and "problem" in roles and "concept" not in chosen:
            roles["concept"] = roles["problem"]
        if missing := [role for role in REQUIRED if role not in roles and role in names]:
            raise DataError(
                f"{table.name} has no column for {' or '.join(missing)}. Its columns are "
                f"{listed(table.columns)}. Name one, as in {column_option(missing[0], 'NAME')}."
            )
        return {role: roles[role] for role in names if role in roles}
