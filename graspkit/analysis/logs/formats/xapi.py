"""xAPI statements. Help and tries come as statements of their own, and are tied to the answer."""

from collections.abc import Sequence
from datetime import timedelta

import attrs
import polars as pl

from graspkit.analysis.logs.draft import (
    NO_CONCEPT,
    NO_LEARNER,
    NO_OUTCOME,
    Draft,
    highest_level,
    level,
)
from graspkit.analysis.logs.formats.columns import counts, outcomes, stated_levels
from graspkit.analysis.logs.formats.naming import Naming
from graspkit.analysis.logs.formats.statements import Act, Row, Statements, flattened
from graspkit.analysis.logs.log import KIND, Log, LogFormat
from graspkit.analysis.logs.roles import Meaning
from graspkit.analysis.logs.tags import Tags
from graspkit.course.model import Course
from graspkit.events.assistance import Assistance
from graspkit.tables.cells import Cells, as_enum
from graspkit.tables.frames import frame_table
from graspkit.tables.table import Spelling

# After this long, or after another problem, an answer that follows a wrong one starts afresh.
LONGEST_PAUSE = timedelta(hours=1)
_SHOWN = ("id", "learner", "act", "activity", "timestamp", "result", "assistance", "attempt")
_ACT: pl.Expr = pl.col("act")
_AT: pl.Expr = pl.col("at")


def read_xapi(
    statements: Statements, spelling: Spelling, meaning: Meaning, course: Course | None
) -> Log:
    name, found = statements
    places, rows = [], []
    for place, row in flattened(found):
        places.append(place)
        rows.append(row)
    fields = [field for field in Row._fields if field not in ("parents", "concepts")]
    frame = pl.DataFrame(
        pl.Series(field, [getattr(row, field) for row in rows], dtype=pl.String) for field in fields
    )
    frame = _with_accounts_apart(frame)
    table = frame_table(frame, name, spelling, pl.Series(places, dtype=pl.String))
    cells = Cells(
        attrs.evolve(table, unit=""),
        ["result", "assistance", "attempt", "kind"],
        ordinal=["timestamp"],
    )
    tags = Tags(meaning)
    columns = {
        field: frame[field] for field in ("id", "act", "activity", "registration", "opportunity")
    }
    cells.in_use = ~frame["act"].is_in([Act.OTHER.value, Act.VOID.value])
    columns |= _subjects(rows, meaning, course, tags) | {
        "learner": as_enum(frame["learner"]),
        "at": cells.times("timestamp"),
        "correct": outcomes(cells, "result", meaning),
        "stated": stated_levels(cells, "assistance"),
        "attempt": counts(cells, "attempt"),
        "kind": cells.words("kind", {kind: kind for kind in KIND.categories}, KIND),
    }
    draft = Draft(name, columns, tags, cells.placer())
    _drop_what_is_no_evidence(draft)
    draft.sort("at")
    _attach_help(draft)
    draft.drop_blank(tag=NO_CONCEPT)
    _sum_tries(draft)
    return draft.finish(LogFormat.XAPI, {}, frame.select(_SHOWN).clone)


def _with_accounts_apart(frame: pl.DataFrame) -> pl.DataFrame:
    """An account is a name at a home page, so one name at two is two learners."""
    learner, home = pl.col("learner"), pl.col("home_page").str.strip_chars_end("/")
    shared = home.is_not_null() & (home.n_unique().over("learner") > 1)
    qualified = pl.when(shared).then(pl.format("{}#{}", home, learner)).otherwise(learner)
    return frame.with_columns(learner=qualified)


def _subjects(
    rows: Sequence[Row], meaning: Meaning, course: Course | None, tags: Tags
) -> dict[str, pl.Series]:
    """Each statement's problem, step and concepts. Without any, its problem is its concept."""
    naming = Naming({row.course for row in rows if row.course}, course)
    lookup = meaning.concept_map
    problems, steps, concepts = [], [], []
    for row in rows:
        named: Sequence[str] = row.concepts
        if row.course:
            problem, step = row.problem and naming.problem(row.course, row.problem), row.step
            named = naming.concepts(row.course, named)
        else:
            problem, step = row.whole or row.activity, row.whole and row.activity
            named = named or ([problem] if problem else [])
        if lookup is not None:
            keys = (row.activity, problem, *row.parents)
            named = next((lookup[key] for key in keys if key and key in lookup), ())
        problems.append(problem)
        steps.append(step)
        concepts.append(named)
    return {
        "problem": as_enum(pl.Series(problems, dtype=pl.String)),
        "step": as_enum(pl.Series(steps, dtype=pl.String)),
        "tag": tags.of_lists(concepts),
    }


def _drop_what_is_no_evidence(draft: Draft) -> None:
    voided = draft.rows.filter(_ACT.eq(Act.VOID.value))["activity"].str.to_lowercase()
    draft.drop(pl.col("id").str.to_lowercase().is_in(voided.implode()), "voided")
    draft.drop(pl.col("stated") == Assistance.SYSTEM.value, "a skipped step")
    draft.drop(_ACT.is_in([Act.OTHER.value, Act.VOID.value]), "neither an answer nor help")
    draft.drop_blank(learner=NO_LEARNER, activity="its object has no id")
    draft.drop((_ACT.ne(Act.HELP.value)) & pl.col("correct").is_null(), NO_OUTCOME)
    same = ["id", "learner", "act", "activity", "at", "correct"]
    draft.drop_repeats(same, among=pl.col("id").is_not_null() | _AT.is_not_null())
    answered = _ACT.eq(Act.ANSWER.value).any().over("learner", "problem")
    draft.drop((_ACT.eq(Act.GRADE.value)) & answered, "a grade for an answer that is there too")
    is_part = pl.col("step").is_not_null() & (_ACT.ne(Act.HELP.value))
    has_parts = is_part.any().over("learner", "problem", "at") & pl.col("opportunity").is_null()
    total = has_parts & ~is_part & (_ACT.ne(Act.HELP.value))
    draft.drop(total, "the total of questions that are read one by one")


def _attach_help(draft: Draft) -> None:
    """Help counts for the learner's next answer to that problem, with all of its parts."""
    is_help, problem = _ACT.eq(Act.HELP.value), ("learner", "problem")
    stated = pl.col("stated").to_physical()
    # Unless a source reports help at all, its silence does not show that there was none.
    reports_help = draft.test(is_help).any()
    if reports_help:
        same_submission = (_AT.shift() == _AT) & (pl.col("step") != pl.col("step").shift())
        starts = (~is_help.shift() & (is_help | ~same_submission.fill_null(False))).fill_null(True)
        draft.add(round=starts.cum_sum().over(problem))
        round = (*problem, "round")
        draft.drop(is_help.all().over(round), "help that no answer followed")
        hint = is_help & (pl.col("stated") == Assistance.HINT.value)
        draft.add(
            help=stated.filter(is_help).max().over(round),
            hints=hint.sum().over(round).cast(pl.UInt16),
        )
        draft.rows = draft.rows.filter(~is_help)
    retry = pl.when(pl.col("attempt") > 1).then(level(Assistance.RETRY))
    highest = highest_level(stated, retry, *map(pl.col, draft.having("help")))
    silent = level(Assistance.NONE if reports_help else Assistance.UNKNOWN)
    draft.add(assistance=highest.fill_null(silent))


def _sum_tries(draft: Draft) -> None:
    activity = ("learner", "activity", "registration")
    draft.add(visit=pl.col("problem").rle_id())
    attempt = pl.col("attempt")
    soon = (pl.col("visit") == pl.col("visit").shift()) & (
        _AT - _AT.shift() <= LONGEST_PAUSE
    ).fill_null(True)
    unnumbered = soon & ~pl.col("correct").shift()
    continues = (attempt > attempt.shift()).fill_null(unnumbered).fill_null(False)
    draft.add(turn=(~continues).cum_sum().over(activity))
    own = pl.concat_str("turn", "registration", "activity", separator=" ", ignore_nulls=True)
    draft.add(key=pl.col("opportunity").fill_null(own))
    draft.sum_tries(["learner", "key"])
