"""ASSISTments' exports: a row for each problem and skill, where `correct` is the first attempt."""

import re
from collections.abc import Callable

import polars as pl

from graspkit.analysis.logs.draft import NO_CONCEPT, NO_LEARNER, NO_OUTCOME, Draft, level
from graspkit.analysis.logs.formats.columns import counts, ids, load, outcomes, timing
from graspkit.analysis.logs.formats.uniting import unite_by_agreement, unite_by_order_id
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.roles import Meaning
from graspkit.analysis.logs.tags import Tags
from graspkit.events.assistance import Assistance
from graspkit.tables.cells import Cells
from graspkit.tables.numbers import MISSING
from graspkit.tables.table import Table

_NAMES = {
    "learner": ("user_id",),
    "concept": ("skill_id", "skill_name", "skill"),
    "correct": ("correct",),
    "problem": ("problem_id",),
    "time": ("start_time",),
    "order": ("order_id", "problem_log_id"),
    "hints": ("hint_count",),
    "attempts": ("attempt_count",),
}
_OWN = ("order_id", "problem_log_id", "assistment_id", "bottom_hint", "ms_first_response")


def is_assistments(table: Table) -> bool:
    needed = (("user_id",), ("hint_count",), ("attempt_count",), _OWN)
    return all(any(map(table.all_named, names)) for names in needed)


def read_assistments(table: Table, meaning: Meaning) -> Log:
    roles = meaning.assign(table, _NAMES)
    draft = _draft(table, roles, meaning)
    draft.drop_blank(learner=NO_LEARNER, tag=NO_CONCEPT, correct=NO_OUTCOME)
    hints, attempts, bottom = (
        pl.col(name) if draft.having(name) else pl.lit(None, pl.UInt16)
        for name in ("hints", "attempts", "bottom")
    )
    # Completion is not recorded, but a learner who takes help goes on until the answer is right.
    draft.add(
        correct=pl.col("correct") | ((hints > 0) | (attempts > 1)).fill_null(False),
        assistance=pl.when((hints > 0) & (bottom > 0))
        .then(level(Assistance.ANSWER))
        .when(hints > 0)
        .then(level(Assistance.HINT))
        .when(attempts > 1)
        .then(level(Assistance.RETRY))
        .when(hints.is_null() & attempts.is_null())
        .then(level(Assistance.UNKNOWN))
        .otherwise(level(Assistance.NONE)),
    )
    draft.sort(*draft.having("at", "rank", "order"))
    if draft.having("order"):
        unite_by_order_id(draft)
    else:
        unite_by_agreement(draft)
    return draft.finish(LogFormat.ASSISTMENTS, roles, table.frame)


def _draft(table: Table, roles: dict[str, str], meaning: Meaning) -> Draft:
    by_id = "concept" not in meaning.columns and roles["concept"] == table.find("skill_id")
    named = table.find("skill_name", "skill") if by_id else None
    bottom = table.find("bottom_hint")
    cells = load(table, roles, filter(None, (named, bottom)))
    tags = Tags(meaning)
    rename = _skill_names(cells, roles["concept"], named) if by_id else _unless_missing
    columns = ids(cells, roles) | {"tag": tags.read(cells, roles["concept"], rename)}
    cells.in_use = columns["learner"].is_not_null() & columns["tag"].is_not_null()
    columns["correct"] = outcomes(cells, roles["correct"], meaning)
    if "time" in roles:
        columns |= timing(cells, cells.when(roles["time"]))
    if "order" in roles:
        columns["order"] = cells.when(roles["order"])
    counted = {"hints": roles.get("hints"), "attempts": roles.get("attempts"), "bottom": bottom}
    columns |= {name: counts(cells, column) for name, column in counted.items() if column}
    return Draft(table.name, columns, tags, cells.placer())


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
