"""Refuses a plain table that could be read in two ways, and names the options that decide."""

from collections.abc import Iterator

import polars as pl

from graspkit.analysis.logs.columns import counts
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.tries import Tries
from graspkit.core import Assistance
from graspkit.errors import DataError
from graspkit.tables import Cells, Roles, Table, column_option, folded, option
from graspkit.tables.marks import words
from graspkit.tables.table import ITEM_BREAK, as_text

# For each role, words in a header that suggest it, and the least count that would matter.
_HELP_WORDS = {
    "answer_shown": ({"solution", "bottom", "revealed", "shown"}, 1),
    "hints": ({"hint", "hints", "hinted", "help", "helped", "assisted", "scaffold", "aided"}, 1),
    "retries": ({"retry", "retries", "retried"}, 1),
    "attempts": ({"attempt", "attempts", "try", "tries"}, 2),
}
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "at", "on", "when", "ts", "epoch", "unix"}
# With these, a column is about something else: `attempt_id`, `max_attempts`, `hint_time`.
_OTHER_WORDS = _TIME_WORDS | {"id", "max", "allowed", "available", "ms", "duration", "prior"}
_MOMENT_WORDS = _TIME_WORDS | {
    *("t", "logged", "created", "started", "finished", "ended", "submitted", "answered"),
}
_DATE = (
    r"^\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-.]\d\d?[-.]\d{4}|\d\d?/\d\d?/\d{2,4})\b"
    r"|\d:\d\d.*\d{4}|\d{4}.*\d:\d\d"
)
_UNIX_TIME = r"^\s*[1-3]\d{9}(\d{3}){0,3}(\.\d+)?\s*$"
# A learner who takes help usually ends with the right answer. If fewer than this share of helped
# answers are right, `correct` is probably the outcome of the first try.
_FEWEST_HELPED, _LEAST_SHARE_RIGHT = 5, 0.05


def _unused(table: Table, roles: Roles) -> list[str]:
    return [column for column in table.columns if column not in roles.values()]


def refuse_unused_help(table: Table, roles: Roles, options: Options) -> None:
    """Refuse a table if an unused column seems to count hints or tries.

    The message asks whether to use it. Nothing is asked if another column has that role.
    """
    settled = {*roles, *options.columns}
    if settled & {"attempt", "attempts", "retries"}:
        settled |= {"attempts", "retries"}
    for column in _unused(table, roles):
        found = set(words(column))
        role = next((role for role, (usual, _) in _HELP_WORDS.items() if found & usual), None)
        if role is None or role in settled or found & _OTHER_WORDS:
            continue
        try:
            most = counts(Cells(table, [column]), column).top_k(1)[0] or 0
        except (DataError, IndexError):
            continue  # it holds no counts
        if most >= _HELP_WORDS[role][1] and (role != "answer_shown" or most == 1):
            which = f" If it is which try a row is, give {column_option('attempt', column)}."
            raise DataError(
                f"{table.name}: the column {column!r} may show that an answer had help. To use "
                f"it, give {column_option(role, column)}.{which if role == 'attempts' else ''} "
                f"To ignore it, give {column_option(role, None)}."
            )


def unused_time(table: Table, roles: Roles, options: Options) -> str | None:
    """Find a column of times that has an unusual name.

    If sorting by it would change the order of the rows, the caller is asked whether to use it.
    """
    if "time" in roles or "time" in options.columns or not _unused(table, roles):
        return None
    found = None
    for column in _holding_times(table.sample(), _unused(table, roles)):
        cells = Cells(table, [roles.get("learner", column)], ordinal=[column])
        learner = cells.ids(roles["learner"]) if "learner" in roles else 0
        try:
            gaps = pl.DataFrame({"learner": learner, "time": cells.when(column).to_physical()})
            gaps = gaps.drop_nulls().select(pl.col("time").diff().over("learner")).drop_nulls()
        except DataError:
            gaps = pl.DataFrame({"time": [-1]})
        if (gaps["time"] < 0).any():
            raise DataError(
                f"{table.name}: the column {column!r} may say when each answer came. To sort by "
                f"it, give {column_option('time', column)}. To keep the order of the file, give "
                f"{column_option('time', None)}."
            )
        if (gaps["time"] > 0).any():  # a date of birth does not
            found = found or column
    return found


def _holding_times(sample: pl.DataFrame, columns: list[str]) -> Iterator[str]:
    for column in columns:
        named = _MOMENT_WORDS.intersection(words(column))
        text = as_text(sample[column]).drop_nulls()
        dates = text.str.contains(f"{_DATE}|{_UNIX_TIME}" if named else _DATE)
        if 2 * (dates & (text.str.len_bytes() < 70)).sum() > len(text):
            yield column


def refuse_durations(tries: Tries, roles: Roles, options: Options) -> None:
    column = roles.get("time", "")
    unclear = (
        tries.having("numeric_time") and folded(column) == "time" and "time" not in options.columns
    )
    if unclear and not tries.in_order("numeric_time"):
        raise DataError(
            f"{tries.table.name}: the numbers in the column {column!r} may say when each answer "
            f"came, or how long it took. Sort by them with {column_option('time', column)}, or "
            f"ignore them with {column_option('time', None)}."
        )


def refuse_unstated_first_try(tries: Tries, roles: Roles) -> None:
    """Ask which try `correct` describes, if answers that had help are almost never right."""
    if "assistance" in roles or not tries.having("hints", "attempts", "answer_shown"):
        return
    helped = tries.holds(pl.col("assistance") >= Assistance.RETRY.value)
    outcomes = tries.rows["correct"].filter(helped)
    if len(outcomes) >= _FEWEST_HELPED and outcomes.sum() < _LEAST_SHARE_RIGHT * len(outcomes):
        raise DataError(
            f"{tries.table.name}: {outcomes.sum():,} of the {len(outcomes):,} answers with a hint "
            f"or a second try are right, so {roles['correct']!r} may be the outcome of the first "
            f"try. If so, give {option('correct_means', 'first-try')}. If it is how each ended, "
            f"give {option('correct_means', 'last-try')}."
        )


def refuse_sequences(table: Table) -> None:
    """Explain the fault if each row of an unreadable table holds a learner's whole history."""
    texts = [as_text(column).fill_null("") for column in table.sample()]
    items = [text.str.replace_all(r"""[\[\]"' ]""", "").str.split(",") for text in texts]
    items = [cells.list.join(ITEM_BREAK).str.split(ITEM_BREAK) for cells in items]
    for column, cells in zip(table.columns, items, strict=True):
        lengths = cells.list.len()
        outcomes = cells.explode().str.contains(r"(?i)^(-?1|0|true|false)$").all()
        alike = sum((other.list.len() == lengths).all() for other in items)
        if outcomes and (lengths > 1).any() and alike > 1:
            raise DataError(
                f"{table.name}: the column {column!r} holds a list of outcomes in each row. A log "
                "needs a row for each answer, with its learner, concept and outcome: explode the "
                "lists first."
            ) from None
