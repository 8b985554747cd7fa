"""DataShop's student-step and transaction exports, and the KDD Cup's variant of the first."""

import re
from collections.abc import Mapping

import attrs
import polars as pl

from graspkit.analysis.logs.draft import NO_CONCEPT, NO_LEARNER, NO_OUTCOME, Draft, level
from graspkit.analysis.logs.formats.columns import counts, ids, load, outcomes, timing
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.roles import Meaning, column_option
from graspkit.analysis.logs.tags import Tags
from graspkit.errors import DataError
from graspkit.events.assistance import Assistance
from graspkit.tables.cells import Cells
from graspkit.tables.table import Table, folded, is_zone, listed
from graspkit.tables.times import LOCAL_TIME, in_utc

_SHARED = {
    "learner": ("Anon Student Id",),
    "problem": ("Problem Name",),
    "step": ("Step Name",),
    "order": ("Row",),
}
_STEPS = _SHARED | {
    "correct": ("First Attempt", "Correct First Attempt"),
    "time": ("First Transaction Time", "Step Start Time", "Step End Time"),
    "hints": ("Hints",),
}
_TRANSACTIONS = _SHARED | {
    "correct": ("Outcome",),
    "time": ("Time",),
    "attempt": ("Attempt At Step",),
}
HEADERS = [name for roles in (_STEPS, _TRANSACTIONS) for names in roles.values() for name in names]

_RESULT = pl.Enum(["right", "wrong", "hint"])
_RESULTS = {
    **dict.fromkeys(("correct", "ok"), "right"),
    **dict.fromkeys(("incorrect", "error", "bug"), "wrong"),
    **dict.fromkeys(("hint", "initial_hint", "hint_level_change"), "hint"),
    **dict.fromkeys(("study", "unknown", "ungraded")),
}
# DataShop adds these two skill models to every data set.
_AUTOMATIC = ("kcsinglekc", "kcuniquestep")
# What pandas and polars add to a header that comes again.
_REPEAT = re.compile(r"(\.\d+|_duplicated_\d+)$")


def datashop_format(table: Table) -> LogFormat | None:
    own = table.all_named("Anon Student Id") or _skill_models(table)
    if own and table.all_named("Correct First Attempt"):
        return LogFormat.KDD_CUP
    if table.all_named("Anon Student Id") and table.all_named("First Attempt"):
        return LogFormat.DATASHOP_STEPS
    if all(map(table.all_named, ("Anon Student Id", "Outcome"))) and _skill_models(table):
        return LogFormat.DATASHOP_TRANSACTIONS
    return None


def read_steps(table: Table, meaning: Meaning) -> Log:
    tallies = _found(table, corrects="Corrects", incorrects="Incorrects")
    source = _Export(table, meaning, _STEPS, tallies)
    cells, roles, columns = source.cells, source.roles, source.columns
    kdd = folded(roles["correct"]) != "firstattempt"
    if kdd:
        columns["correct"] = outcomes(cells, roles["correct"], meaning)
    else:
        columns["first"] = cells.words(roles["correct"], _RESULTS, _RESULT)
        columns["correct"] = columns["first"] == "right"
    if "hints" in roles:
        tallies["hints"] = roles["hints"]
    columns |= {name: counts(cells, column) for name, column in tallies.items()}
    draft = source.draft()
    draft.drop_blank(learner=NO_LEARNER, correct=NO_OUTCOME, tag=NO_CONCEPT)
    if draft.having("sample"):
        draft.drop_repeats([*source.visit, *draft.having("step", "at"), "tag"])
    if draft.having("first", "hints", "corrects", "incorrects"):
        _read_help(draft)
    draft.sort(*draft.having("at", "rank", "order"))
    if draft.having("step") and draft.having("at", "view"):
        # Older exports give a step one row for each skill.
        key = [*source.visit, "correct", *draft.having("at"), "step"]
        draft.unite(key)
    return source.finish(draft, LogFormat.KDD_CUP if kdd else LogFormat.DATASHOP_STEPS)


def _read_help(draft: Draft) -> None:
    hints, corrects, incorrects = (
        pl.col(name).fill_null(0) if draft.having(name) else pl.lit(0)
        for name in ("hints", "corrects", "incorrects")
    )
    at_once = pl.col("correct")
    asked = pl.col("first") == "hint" if draft.having("first") else pl.lit(False)
    # The tallies also cover what came after a right first attempt, which does not count.
    draft.add(
        correct=at_once | (corrects > 0),
        assistance=pl.when(at_once)
        .then(level(Assistance.NONE))
        .when(asked | (hints > 0))
        .then(level(Assistance.HINT))
        .when((corrects > 0) | (incorrects > 1))
        .then(level(Assistance.RETRY))
        .otherwise(level(Assistance.NONE)),
        **{name: pl.col(name) * (~at_once).cast(pl.UInt16) for name in draft.having("hints")},
    )


def read_transactions(table: Table, meaning: Meaning) -> Log:
    more = _found(table, zone="Time Zone", id="Transaction Id")
    source = _Export(table, meaning, _TRANSACTIONS, more)
    cells, roles, columns = source.cells, source.roles, source.columns
    columns["result"] = cells.words(roles["correct"], _RESULTS, _RESULT)
    if "attempt" in roles:
        columns["attempt"] = counts(cells, roles["attempt"])
    if "id" in more and "sample" in columns:
        columns["id"] = cells.ids(more["id"])
    draft = source.draft()
    draft.drop_blank(learner=NO_LEARNER, result=NO_OUTCOME)
    if draft.having("id"):
        draft.drop_repeats(["learner", "id"], among=pl.col("id").is_not_null())
    hint = pl.col("result") == "hint"
    draft.add(
        correct=pl.col("result") == "right",
        assistance=pl.when(hint).then(level(Assistance.HINT)).otherwise(level(Assistance.NONE)),
        hints=hint.cast(pl.UInt16),
    )
    step = [*source.visit, *draft.having("step")]
    draft.sort(*draft.having("at", "rank", "order"))
    if draft.having("attempt"):
        # Problem View is often blank, but the count starts again with each view.
        draft.add(turn=(pl.col("attempt") == 1).fill_null(False).cum_sum().over(step))
        draft.sum_tries([*step, "turn"])
    elif draft.having("step"):
        draft.sum_tries(step)
    draft.drop_blank(tag=NO_CONCEPT)
    return source.finish(draft, LogFormat.DATASHOP_TRANSACTIONS)


class _Export:
    """What both exports have: ids, times, a skill model, and the visit to a problem."""

    def __init__(
        self,
        table: Table,
        meaning: Meaning,
        names: Mapping[str, tuple[str, ...]],
        more: Mapping[str, str],
    ) -> None:
        others = {role: name for role, name in meaning.columns.items() if role != "concept"}
        self.roles = roles = attrs.evolve(meaning, columns=others).assign(table, names)
        skills = _with_repeats(table, _skill_columns(table, meaning, roles))
        roles["concept"] = skills[0]
        context = _found(table, view="Problem View", unit="Problem Hierarchy")
        context |= {
            f"level {number}": column
            for number, column in enumerate(table.columns)
            if re.match(r"(?i)level ?\(", column)
        }
        sample = table.find("Sample", "Sample Name")
        wanted = [*skills, *context.values(), *more.values(), *filter(None, [sample])]
        self.cells = cells = load(table, roles, wanted)
        self._tags = Tags(meaning)
        self.columns = ids(cells, roles) | {name: cells.ids(c) for name, c in context.items()}
        self.visit = ["learner", *context, *(["problem"] if "problem" in roles else [])]
        # A transaction's skills stand in several columns of one name.
        tags = [self._tags.read(cells, column, _unless_blank) for column in skills]
        several = pl.select(pl.concat_list(tags)).to_series() if len(tags) > 1 else None
        self.columns["tag"] = tags[0] if several is None else self._tags.united(several)
        cells.in_use = self.columns["learner"].is_not_null()
        if sample and len(cells.names(sample)) > 1:  # samples may overlap
            self.columns["sample"] = cells.ids(sample)
        if "time" in roles:
            self.columns |= timing(cells, _when(cells, roles["time"], more.get("zone")))
        if "order" in roles:
            self.columns["order"] = cells.when(roles["order"])

    def draft(self) -> Draft:
        return Draft(self.cells.table.name, self.columns, self._tags, self.cells.placer())

    def finish(self, draft: Draft, format: LogFormat) -> Log:
        if draft.having("step") and draft.having("view") and not draft.rows["view"].has_nulls():
            draft.add(sitting=pl.col("row").min().over(self.visit))
        return draft.finish(format, self.roles, self.cells.table.frame)


def _unless_blank(skill: str) -> list[str]:
    return [] if skill in (".", "NA") else [skill]


def _found(table: Table, **names: str) -> dict[str, str]:
    return {key: column for key, name in names.items() if (column := table.find(name))}


def _skill_models(table: Table) -> list[str]:
    models = (_REPEAT.sub("", name) for name in table.header if re.match(r"(?i)kc[ _]*[(（]", name))
    return list(dict.fromkeys(models)) or table.all_named("KC Default")


def _skill_columns(table: Table, meaning: Meaning, roles: Mapping[str, str]) -> list[str]:
    if chosen := meaning.columns.get("concept"):
        return table.all_named(chosen) or table.all_named(f"KC {chosen}") or [table.require(chosen)]
    if meaning.concept_map is not None and "problem" in roles:
        return [roles["problem"]]
    if default := table.all_named("KC Default"):
        return default
    models = _skill_models(table)
    authored = [name for name in models if folded(name) not in _AUTOMATIC]
    if len(authored) == 1:
        return table.all_named(authored[0])
    found = f"these skill models: {listed(models)}" if models else "no KC column"
    raise DataError(
        f"{table.name} has {found}. Name the concepts' column, as in "
        f"{column_option('concept', (authored or models or ['NAME'])[0])}."
    )


def _with_repeats(table: Table, columns: list[str]) -> list[str]:
    return [name for name in table.columns if name in columns or _REPEAT.sub("", name) in columns]


def _when(cells: Cells, column: str, zone_column: str | None) -> pl.Series:
    """A transaction's time is in the zone beside it, unless the caller names one."""
    when = cells.when(column)
    if zone_column is None or when.dtype != LOCAL_TIME or cells.table.spelling.time_zone:
        return when
    zones = cells.ids(zone_column)
    placed = in_utc(when, None)
    for zone in filter(is_zone, zones.drop_nulls().unique()):
        placed = in_utc(when, zone).zip_with(zones.eq_missing(zone), placed)
    return placed
