"""ASSISTments' exports: a row for each problem and skill, where `correct` is the first attempt."""

import re
from collections.abc import Callable

import polars as pl

from graspkit.analysis.logs.columns import NAMES, load_cells, load_tries, name_columns
from graspkit.analysis.logs.leaks import refuse_leaks
from graspkit.analysis.logs.log import CorrectMeans, Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.plain import read_rows
from graspkit.analysis.logs.tries import highest_level, level
from graspkit.core import Assistance
from graspkit.tables import Cells, Table
from graspkit.tables.numbers import MISSING

_NAMES = {
    "learner": ("user_id",),
    "concept": ("skill_id", "skill_name", "skill", *NAMES["concept"]),
    "correct": ("correct",),
    "problem": ("problem_id",),
    "time": ("start_time", "timestamp"),
    "order": ("order_id", "problem_log_id"),
    "hints": ("hint_count",),
    "answer_shown": ("bottom_hint",),
    "attempts": ("attempt_count",),
    "original": ("original",),
    "answer_type": ("answer_type", "problem_type"),
}
_OWN = ("order_id", "problem_log_id", "assistment_id", "bottom_hint", "ms_first_response")


def is_assistments(table: Table) -> bool:
    def has(*names: str) -> bool:
        return all(map(table.all_named, names))

    counted = has("hint_count", "attempt_count") and any(map(has, _OWN))
    return has("user_id", "correct") and (counted or (has("original") and any(map(has, _OWN))))


def read_assistments(table: Table, options: Options) -> Log:
    roles = name_columns(table, _NAMES, options)
    by_id = "concept" not in options.columns and roles["concept"] == table.find("skill_id")
    named = table.find("skill_name", "skill") if by_id else None
    cells = load_cells(table, roles, [named] if named else [])
    rename = _skill_names(cells, roles["concept"], named) if by_id else _unless_missing
    tries = load_tries(
        cells, roles, options, lambda tags: tags.read(cells, roles["concept"], rename)
    )
    if tries.having("answer_type"):
        unmarked = pl.col("answer_type").cast(pl.String) == "open_response"
        tries.drop(unmarked, "an open response, which is always marked right")
    read_rows(tries, roles, options, CorrectMeans.FIRST_TRY)
    # A scaffold is a step of the help for a problem that the learner has just missed.
    scaffold = pl.when(tries.counts("original") == 0).then(level(Assistance.EXAMPLE))
    tries.add(assistance=highest_level(pl.col("assistance"), scaffold))
    if not options.separate_rows:
        refuse_leaks(tries)
    return tries.to_log(LogFormat.ASSISTMENTS, roles)


def _unless_missing(skill: str) -> list[str]:
    return [] if skill.lower() in MISSING else [skill]


def _skill_names(cells: Cells, numbered: str, named: str | None) -> Callable[[str], list[str]]:
    """A skill goes by its name, or by its number where the file gives none."""
    names: dict[str, str] = {}
    if named:
        pairs = pl.DataFrame({"id": cells.ids(numbered), "name": cells.ids(named)})
        for skill, name in pairs.drop_nulls().unique().sort("name", descending=True).iter_rows():
            if _unless_missing(name):
                names[skill.removesuffix(".0")] = name

    def rename(skill: str) -> list[str]:
        # The corrected export joins an answer's skills, as in 1_13.
        if re.fullmatch(r"\d+(\.0|(_\d+)*)", skill):
            return [names.get(part, part) for part in skill.removesuffix(".0").split("_")]
        return [names.get(part, part) for part in _unless_missing(skill)]

    return rename
