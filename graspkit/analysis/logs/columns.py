"""Names a table's columns by their roles, and loads them as tries."""

from collections.abc import Callable, Iterable
from typing import Any

import polars as pl

from graspkit.analysis.logs.concepts import Tags
from graspkit.analysis.logs.log import LEVEL
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.tries import MAX_COUNT, Tries
from graspkit.core import Assistance
from graspkit.errors import DataError
from graspkit.tables import Cells, Table, column_option, option
from graspkit.tables.cells import as_enum
from graspkit.tables.numbers import TRUTH
from graspkit.tables.roles import Roles, UsualHeaders, find_roles, missing_columns


def _with_ids(nouns: str) -> list[str]:
    return [noun + end for noun in nouns.split() for end in ("_id", "", "_name")]


def _names(text: str) -> list[str]:
    return text.split()


_FIRST_TRY = _names(
    "correct_first_attempt first_attempt_correct first_correct correct_first_try first_try_correct"
)
# Case, spaces and punctuation do not count.
NAMES: UsualHeaders = {
    "learner": [*_with_ids("learner user student anon_student pupil"), "uid"],
    "concept": _with_ids("concept skill kc knowledge_component")
    + _names("concepts concept_ids skills skill_ids kcs kc_default sequence_id"),
    "correct": _names("correct is_correct answered_correctly")
    + _FIRST_TRY
    + _names("correctness success outcome score"),
    "problem": [*_with_ids("problem item question exercise"), "qid"],
    "step": _with_ids("step"),
    "time": _names(
        "at timestamp datetime time_stamp start_time answered_at submitted_at event_time "
        "attempted_at occurred_at started_at completed_at event_timestamp timestamp_utc "
        "timestamp_ms created_at time_done ts date time end_time"
    ),
    "order": _names("order_id problem_log_id order log_id"),
    "assistance": _names("assistance assistance_level"),
    "hints": _names(
        "hints hint_count hints_used num_hints n_hints count_hints hint_used used_hint hint"
    ),
    "answer_shown": _names("answer_shown bottom_hint"),
    "attempts": _names("attempts attempt_count num_attempts n_attempts count_attempts tries"),
    "retries": _names("retries retry_count num_retries wrong_attempts incorrect_attempts"),
    "first_try": _FIRST_TRY,
    "attempt": _names("attempt attempt_number attempt_no try"),
    "opportunity": _names("opportunity opportunity_id"),
    "profile": ["profile"],
}
# Assistance as a column names it. The codes are those of `LEVEL`, with `system` after them.
STATED_LEVEL = pl.Enum([*LEVEL.categories, Assistance.SYSTEM.value])
# The end of the message about points that cannot be compared with a pass score that is a share.
UNKNOWN_FULL_MARKS = (
    "is in points, and nothing says what they are out of. State the full marks in the file, or "
    f"give them, as in {option('full_marks', 10)}."
)
_REQUIRED = ("learner", "concept", "correct")
_ORDINAL = ("time", "order")
HELP_COUNTS = ("hints", "answer_shown", "attempts", "retries", "first_try")
_COUNTS = (*HELP_COUNTS, "attempt", "corrects", "incorrects", "original")


def name_columns(table: Table, names: UsualHeaders, options: Options) -> Roles:
    """Find the column of each role, and refuse a table that lacks one of those that a log needs."""
    roles = find_roles(table, names, options.columns)
    if (
        options.concept_map is not None
        and "problem" in roles
        and not options.columns.get("concept")
    ):
        roles["concept"] = roles["problem"]
    missing = [role for role in _REQUIRED if role in names and role not in roles]
    if "learner" in missing and "learner" in options.columns:
        missing.remove("learner")
    if missing:
        raise missing_columns(table, missing, _advice(table, missing[0], roles))
    return {role: roles[role] for role in names if role in roles}


def _advice(table: Table, missing: str, roles: Roles) -> str:
    if not roles and not {"0", "1"}.isdisjoint(table.header):
        return "If that is its first answer, add a line above it that names the columns"
    if missing == "concept" and "problem" in roles:
        return (
            "Give a table of each problem's concepts with --concept-map, or take each problem "
            f"for a concept with {column_option('concept', roles['problem'])}"
        )
    advice = (
        "A log has a row for each answer, with its learner, concept and outcome. Name the "
        f"{missing} column, as in {column_option(missing, 'NAME')}"
    )
    if missing == "learner":
        return f"{advice}. If all rows are one learner's, give {column_option('learner', None)}"
    if "correct" not in roles:
        return f"{advice}. If each column is an item, give --log-format gradebook"
    return advice


def load_cells(table: Table, roles: Roles, more: Iterable[str] = ()) -> Cells:
    coded = [column for role, column in roles.items() if role not in _ORDINAL]
    return Cells(table, [*coded, *more], ordinal=[roles[r] for r in _ORDINAL if r in roles])


def load_tries(
    cells: Cells,
    roles: Roles,
    options: Options,
    concepts: Callable[[Tags], pl.Series] | None = None,
    **own: Callable[[], pl.Series],
) -> Tries:
    """Read the column of each role into a table of tries.

    A format can supply its `own` reading of the concepts, or of any role. A role that is not an
    outcome, a time, a count or a level of help is read as an id.
    """
    tags = Tags(options)
    tag = concepts(tags) if concepts else tags.read(cells, roles["concept"])
    if "learner" in roles:
        learner = cells.ids(roles["learner"])
    else:
        learner = as_enum(pl.repeat("learner", len(cells), eager=True))
    columns = {"learner": learner, "tag": tag}
    cells.in_use = learner.is_not_null() & tag.is_not_null()
    for role in (role for role in roles if role not in ("learner", "concept")):
        try:
            values = own[role]() if role in own else _read(cells, role, roles[role], options)
        except DataError as error:
            if role in _REQUIRED:
                raise
            raise DataError(f"{error} To ignore it, give {column_option(role, None)}.") from None
        if role == "time":
            columns |= (
                {"numeric_time": values}
                if values.dtype.is_numeric()
                else {"at": cells.zoned(values)}
            )
        else:
            columns["stated" if role == "assistance" else role] = values
    return Tries(cells, columns, tags)


def _read(cells: Cells, role: str, column: str, options: Options) -> pl.Series:
    if role == "correct":
        return _outcomes(cells, column, options)
    if role == "assistance":
        return cells.choice(column, STATED_LEVEL)
    if role in _ORDINAL:
        return cells.when(column)
    return counts(cells, column) if role in _COUNTS else cells.ids(column)


def _outcomes(cells: Cells, column: str, options: Options) -> pl.Series:
    scores, pass_score = cells.distinct_numbers(column, TRUTH), options.pass_score
    if options.full_marks:
        cells.refuse_values(column, scores > options.full_marks, "is above full marks.")
        check_is_share(pass_score)
        scores = scores / options.full_marks
    if pass_score is not None:
        if 0 < pass_score < 1:
            cells.refuse_values(column, scores > 1, UNKNOWN_FULL_MARKS)
        return cells.spread(column, passes(scores, pass_score))
    if (scores == 0).any():
        scores = scores.replace(-1, None)  # pyBKT's mark for no answer
    cells.refuse_values(column, ~scores.is_in([0.0, 1.0]), partial_score(scores))
    return cells.spread(column, scores == 1)


def check_is_share(pass_score: float | None) -> None:
    """Where full marks are known, scores are shares, and so the pass score must be one too."""
    if pass_score is not None and pass_score > 1:
        raise DataError(
            f"The pass score is {pass_score:g}, but scores are read as shares of their full marks. "
            f"Give a share, as in {option('pass_score', 0.8)}."
        )


def passes(score: Any, pass_score: float) -> Any:
    """Whether scores reach the pass score, allowing for exports that hold 0.7999999999999999."""
    return score >= pass_score - 1e-9


def partial_score(scores: pl.Series) -> str:
    """The end of the message about a score that is neither 0 nor 1."""
    top = max([1.0, *scores.drop_nulls().top_k(1)])
    return (
        "is a partial score, or one on another scale than 0 and 1. Name the lowest score that "
        f"counts as right, as in {option('pass_score', int(top) if top % 1 == 0 else top)}."
    )


def counts(cells: Cells, column: str) -> pl.Series:
    numbers = cells.distinct_numbers(column, TRUTH)
    cells.refuse_values(column, (numbers < 0) | (numbers % 1 != 0), "is not a count.")
    return cells.spread(column, numbers.clip(0, MAX_COUNT).cast(pl.UInt16))
