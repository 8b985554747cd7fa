"""DataShop's student-step and transaction exports, and the KDD Cup's variant of the first."""

import re
from collections.abc import Callable

import attrs
import polars as pl

from graspkit.analysis.logs.answer_rows import join_answer_rows
from graspkit.analysis.logs.columns import NAMES, load_cells, load_tries, name_columns
from graspkit.analysis.logs.concepts import Tags
from graspkit.analysis.logs.leaks import refuse_leaks
from graspkit.analysis.logs.log import CorrectMeans, Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.tries import NO_CONCEPT, NO_LEARNER, NO_OUTCOME, Tries, level
from graspkit.core import Assistance
from graspkit.errors import DataError
from graspkit.tables import Cells, Roles, Table, column_option, folded, listed
from graspkit.tables.roles import UsualHeaders
from graspkit.tables.table import is_zone
from graspkit.tables.times import LOCAL_TIME, in_utc

_SHARED = {
    "learner": ("Anon Student Id",),
    "unit": ("Problem Hierarchy",),
    "problem": ("Problem Name",),
    "view": ("Problem View",),
    "step": ("Step Name",),
    "order": ("Row",),
    "sample": ("Sample", "Sample Name"),
}
_STEPS = _SHARED | {
    "correct": ("First Attempt", "Correct First Attempt"),
    "time": ("First Transaction Time", "Step Start Time", "Step End Time"),
    "hints": ("Hints",),
    "corrects": ("Corrects",),
    "incorrects": ("Incorrects",),
}
_TRANSACTIONS = _SHARED | {
    "correct": ("Outcome",),
    "time": ("Time",),
    "zone": ("Time Zone",),
    "attempt": ("Attempt At Step",),
    "id": ("Transaction Id",),
}
HEADERS = [name for roles in (_STEPS, _TRANSACTIONS) for names in roles.values() for name in names]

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
    untagged = not any(map(table.all_named, NAMES["concept"]))
    transactions = _skill_models(table) or (untagged and table.all_named("Attempt At Step"))
    if all(map(table.all_named, ("Anon Student Id", "Outcome"))) and transactions:
        return LogFormat.DATASHOP_TRANSACTIONS
    return None


def read_steps(table: Table, options: Options) -> Log:
    tries, roles = _load(table, _STEPS, options)
    tries.correct_means = CorrectMeans.FIRST_TRY
    tries.drop_blank(learner=NO_LEARNER, correct=NO_OUTCOME, tag=NO_CONCEPT)
    if tries.varies("sample"):  # samples may overlap
        tries.drop_repeats([*_visit(tries), *tries.having("step", "at"), "tag"])
    if tries.having("result", "hints", "corrects", "incorrects"):
        _read_help(tries)
    tries.sort("at", "numeric_time", "order")
    # Older exports give a step one row for each skill.
    if tries.having("step") and tries.having("at", "view"):
        tries.join_concepts([*_visit(tries), "correct", *tries.having("at"), "step"])
    elif not options.separate_rows:
        join_answer_rows(tries, roles, chosen=False)
        refuse_leaks(tries)
    format = LogFormat.DATASHOP_STEPS if tries.having("result") else LogFormat.KDD_CUP
    return _to_log(tries, format, roles)


def _read_help(tries: Tries) -> None:
    hints, corrects, incorrects = (
        tries.counts(name).fill_null(0) for name in ("hints", "corrects", "incorrects")
    )
    at_once = pl.col("correct")
    asked = pl.col("result") == "hint" if tries.having("result") else pl.lit(False)
    # DataShop also counts the hints and misses that came after a right first attempt. Those are
    # ignored.
    tries.add(
        correct=at_once | (corrects > 0),
        assistance=pl.when(at_once)
        .then(level(Assistance.NONE))
        .when(asked | (hints > 0))
        .then(level(Assistance.HINT))
        .when((corrects > 0) | (incorrects > 1))
        .then(level(Assistance.RETRY))
        .otherwise(level(Assistance.NONE)),
        **{name: pl.col(name) * (~at_once).cast(pl.UInt16) for name in tries.having("hints")},
    )


def read_transactions(table: Table, options: Options) -> Log:
    tries, roles = _load(table, _TRANSACTIONS, options)
    tries.drop_blank(learner=NO_LEARNER, correct=NO_OUTCOME)
    if tries.having("id") and tries.varies("sample"):
        tries.drop_repeats(["learner", "id"])
    hint = pl.col("result") == "hint"
    tries.add(
        assistance=pl.when(hint).then(level(Assistance.HINT)).otherwise(level(Assistance.NONE)),
        hints=hint.cast(pl.UInt16),
    )
    step = [*_visit(tries), *tries.having("step")]
    tries.sort("at", "numeric_time", "order")
    if tries.having("attempt"):
        # Problem View is often blank, but the count starts again with each view.
        tries.order_ties(step)
        tries.sum_numbered(step)
    elif tries.having("step"):
        tries.sum_tries(step)
    tries.drop_blank(tag=NO_CONCEPT)
    if not options.separate_rows:
        refuse_leaks(tries)
    return _to_log(tries, LogFormat.DATASHOP_TRANSACTIONS, roles)


def _load(table: Table, names: UsualHeaders, options: Options) -> tuple[Tries, Roles]:
    others = {role: name for role, name in options.columns.items() if role != "concept"}
    roles = name_columns(table, names, attrs.evolve(options, columns=others, concept_map=None))
    chosen = _skill_columns(table, options, roles)
    skills = [name for name in table.columns if name in chosen or _REPEAT.sub("", name) in chosen]
    levels = [column for column in table.columns if re.match(r"(?i)level ?\(", column)]
    roles |= {f"level {n}": column for n, column in enumerate(levels, 1)} | {"concept": skills[0]}
    cells = load_cells(table, roles, skills)

    def concepts(tags: Tags) -> pl.Series:
        """Gather a transaction's skills, which are in several columns with the same name."""
        each = [tags.read(cells, column, _unless_blank) for column in skills]
        return tags.united(pl.select(pl.concat_list(each)).to_series()) if each[1:] else each[0]

    own: dict[str, Callable[[], pl.Series]] = {"time": lambda: _when(cells, roles)}
    # The KDD Cup has 1 and 0, and DataShop's own exports have words.
    in_words = names is _TRANSACTIONS or folded(roles["correct"]) == "firstattempt"
    if in_words:
        results = pl.Enum(["right", "wrong", "hint"])
        own["correct"] = lambda: cells.words(roles["correct"], _RESULTS, results)
    tries = load_tries(cells, roles, options, concepts, **own)
    if in_words:
        tries.add(result=pl.col("correct"), correct=pl.col("correct") == "right")
    return tries, roles


def _visit(tries: Tries) -> list[str]:
    """The columns that tell one visit to a problem from another."""
    levels = [name for name in tries.rows.columns if name.startswith("level ")]
    return ["learner", *levels, *tries.having("view", "unit", "problem")]


def _to_log(tries: Tries, format: LogFormat, roles: Roles) -> Log:
    if tries.having("step") and tries.having("view") and not tries.rows["view"].has_nulls():
        tries.add(sitting=pl.col("row").min().over(_visit(tries)))
    return tries.to_log(format, roles)


def _unless_blank(skill: str) -> list[str]:
    return [] if skill in (".", "NA") else [skill]


def _skill_models(table: Table) -> list[str]:
    models = (_REPEAT.sub("", name) for name in table.header if re.match(r"(?i)kc[ _]*[(（]", name))
    return list(dict.fromkeys(models)) or table.all_named("KC Default")


def _skill_columns(table: Table, options: Options, roles: Roles) -> list[str]:
    if chosen := options.columns.get("concept"):
        return table.all_named(chosen) or table.all_named(f"KC {chosen}") or [table.require(chosen)]
    if options.concept_map is not None and "problem" in roles:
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
        f"{column_option('concept', (authored or models or [roles.get('step', 'NAME')])[0])}."
    )


def _when(cells: Cells, roles: Roles) -> pl.Series:
    """Read each time in the zone that its row gives, unless the caller named a zone."""
    when = cells.when(roles["time"])
    if "zone" not in roles or when.dtype != LOCAL_TIME or cells.table.spelling.time_zone:
        return when
    zones = cells.ids(roles["zone"])
    placed = in_utc(when, None)
    for zone in filter(is_zone, zones.drop_nulls().unique()):
        placed = in_utc(when, zone).zip_with(zones.eq_missing(zone), placed)
    return placed
