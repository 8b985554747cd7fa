"""Reads xAPI statements. Each hint and each try is a statement, and is joined to its answer."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from graspkit.analysis.logs.attempts import check_questions, take_out_help
from graspkit.analysis.logs.columns import STATED_LEVEL, UNKNOWN_FULL_MARKS, partial_score, passes
from graspkit.analysis.logs.concepts import Tags
from graspkit.analysis.logs.events import CourseIds
from graspkit.analysis.logs.log import KIND, Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.statements import Act, Subject, flatten
from graspkit.analysis.logs.tries import (
    NO_CONCEPT,
    NO_LEARNER,
    NO_OUTCOME,
    SKIPPED,
    Tries,
    highest_level,
    level,
)
from graspkit.core import Assistance, Course
from graspkit.tables import Cells, option
from graspkit.tables.cells import as_enum
from graspkit.tables.frames import frame_table
from graspkit.tables.records import Records
from graspkit.tables.table import ITEM_BREAK

# An answer after a wrong one is a retry, unless this much time or another problem came between
# them.
LONGEST_PAUSE = timedelta(hours=1)
# Two verbs this close together, with one result, report one submission.
_ONE_SUBMISSION = timedelta(minutes=1)
# Open edX counts tries in `attempt-id`. Other systems put a large database id there.
_MOST_ATTEMPTS = 99
_DURATION = r"^P(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$"
_SHOWN = (
    *("id", "learner", "act", "activity", "timestamp", "stored", "success", "score", "raw"),
    *("assistance", "attempt", "kind", "selector", "fast_forward", "profile", "arrived_at"),
)
_USED = (
    *("id", "learner", "subject", "act", "verb", "activity", "whole", "problem", "step", "tag"),
    *("success", "score", "raw", "max", "attempt", "registration", "opportunity", "meta"),
    *("difficulty", "guess", "at_given"),
)
_ACT: pl.Expr = pl.col("act")
_AT: pl.Expr = pl.col("at")
_IS_HELP = _ACT.eq(Act.HELP.value)
# Help that `to_xapi` wrote. The answers beside it state their own assistance.
_IS_TUTORS_HELP = _IS_HELP & pl.col("at_given").is_not_null()


def read_xapi(records: Records, options: Options, course: Course | None) -> Log:
    tries, parents = _load(records, options, course)
    _drop_what_is_no_evidence(tries, parents)
    _mark(tries, options.pass_score)
    check_questions(tries)
    # Record stores list the newest statement first, even among those with the same time.
    if tries.varies("stored") and tries.rows["stored"].is_sorted(descending=True):
        tries.rows = tries.rows.reverse()
    take_out_help(tries, _IS_TUTORS_HELP, attempt="opportunity", level="stated")
    tries.sort("at", "stored")
    _drop_second_verbs(tries)
    _attach_help(tries)
    tries.drop_blank(tag=NO_CONCEPT)
    _sum_tries(tries)
    return tries.to_log(LogFormat.XAPI, {})


def _load(records: Records, options: Options, course: Course | None) -> tuple[Tries, pl.DataFrame]:
    """Load the statements as tries. Also return a table of each `subject` and its `parent`s."""
    rows, subjects = flatten(records)
    tags = Tags(options)
    about = _about(subjects, options, course, tags)
    attempt = pl.coalesce("attempt", "defined_attempt").cast(pl.Float64, strict=False)
    small = attempt <= _MOST_ATTEMPTS
    rows = rows.with_columns(about.drop("parent")[rows["subject"]]).with_columns(
        timestamp=pl.coalesce("timestamp", "stored"),
        assistance=pl.coalesce("assistance", "defined_assistance"),
        attempt=pl.when(small & (small.mean() > 0.5)).then(attempt),
        score=_share(options.full_marks),
    )
    table = frame_table(rows.select(_SHOWN), records.name, records.spelling, rows["place"], "")
    cells = Cells(table, ["assistance", "kind"], ordinal=["timestamp", "stored"])
    cells.in_use = ~rows["act"].is_in([Act.OTHER.value, Act.VOID.value])
    columns = rows.select(_USED).to_dict() | {
        "at": cells.times("timestamp"),
        "stored": cells.times("stored"),
        "stated": cells.choice("assistance", STATED_LEVEL),
        "kind": cells.choice("kind", KIND),
        "duration": _seconds(rows["duration"]),
        "variant": as_enum(rows["variant"]),
        "profile": as_enum(rows["profile"]),
    }
    if rows["at_given"].count():  # only the tutor's own help needs these times
        columns["arrived_at"] = Cells(table, [], ordinal=["arrived_at"]).times("arrived_at")
    parents = about.select("parent").with_row_index("subject").explode("parent").drop_nulls()
    return Tries(cells, columns, tags), parents


def _about(
    subjects: Sequence[Subject], options: Options, course: Course | None, tags: Tags
) -> pl.DataFrame:
    """Each subject's problem, step and concepts. If it has no concept, its problem is used."""
    ids = CourseIds({subject.course for subject in subjects if subject.course}, course)
    lookup = options.concept_map
    problems, steps, concepts = [], [], []
    for subject in subjects:
        named: Sequence[str] = subject.concepts
        if subject.course:
            problem = subject.problem and ids.problem(subject.course, subject.problem)
            step, named = subject.step, ids.concepts(subject.course, named)
        else:
            problem, step = subject.whole or subject.activity, subject.whole and subject.activity
            named = named or ([problem] if problem else [])
        if lookup is not None:
            keys = (subject.activity, problem, *subject.parents)
            named = next((lookup[key] for key in keys if key and key in lookup), ())
        problems.append(problem)
        steps.append(step)
        concepts.append(named)

    def text(field: str) -> pl.Series:
        return pl.Series([getattr(subject, field) for subject in subjects], dtype=pl.String)

    activity = as_enum(text("activity"))
    parents = pl.Series([ITEM_BREAK.join(each.parents) for each in subjects], dtype=pl.String)
    return pl.DataFrame(
        {
            "act": text("act").cast(pl.Enum([act.value for act in Act])),
            "verb": as_enum(text("verb")),
            "activity": activity,
            "parent": parents.str.split(ITEM_BREAK).list.eval(
                pl.element().cast(activity.dtype, strict=False)
            ),
            "whole": text("whole").is_not_null(),
            "problem": as_enum(pl.Series(problems, dtype=pl.String)),
            "step": as_enum(pl.Series(steps, dtype=pl.String)),
            "tag": tags.of_lists(concepts),
            "defined_assistance": text("assistance"),
            "defined_attempt": text("attempt"),
        }
    )


def _share(full_marks: float | None) -> pl.Expr:
    """The score from 0 to 1. `scaled` may be as low as -1."""
    low, high = pl.col("min").fill_null(0), pl.coalesce("max", pl.lit(full_marks, pl.Float64))
    of_range = pl.when(high != low).then((pl.col("raw") - low) / (high - low))
    return pl.coalesce("scaled", of_range).clip(0, 1)


def _seconds(durations: pl.Series) -> pl.Series:
    parts = durations.str.extract_groups(_DURATION).struct.unnest()
    each = (
        pl.nth(n).cast(pl.Float64, strict=False) * s for n, s in enumerate((86400, 3600, 60, 1))
    )
    given = pl.any_horizontal(pl.all().is_not_null())
    return parts.select(pl.when(given).then(pl.sum_horizontal(each))).to_series()


def _drop_what_is_no_evidence(tries: Tries, parents: pl.DataFrame) -> None:
    voided = tries.rows.filter(_ACT.eq(Act.VOID.value))["activity"].cast(pl.String)
    if len(voided):
        named = pl.col("id").str.to_lowercase().is_in(voided.str.to_lowercase().implode())
        tries.drop(named, "voided")
    tries.drop(pl.col("stated") == Assistance.SYSTEM.value, SKIPPED)
    # Open edX calls 0 points out of 0 a success.
    is_grade = _ACT.eq(Act.GRADE.value)
    no_result = pl.all_horizontal(pl.col("success", "score", "raw").is_null())
    ungraded = is_grade & (no_result | pl.col("max").eq_missing(0))
    other = _ACT.is_in([Act.OTHER.value, Act.VOID.value])
    tries.drop(other | ungraded, "neither an answer nor help")
    tries.drop_blank(learner=NO_LEARNER, activity="its object has no id")
    out_of_nothing = pl.col("max").eq_missing(0) & pl.all_horizontal(
        pl.col("success", "score").is_null()
    )
    tries.drop(~_IS_HELP & (no_result | out_of_nothing), NO_OUTCOME)
    if tries.rows["id"].n_unique() < tries.rows.height:
        tries.add(identity=pl.coalesce("id", pl.when(_AT.is_not_null()).then(pl.lit(""))))
        tries.drop_repeats(["learner", "verb", "activity", "at", "success", "score", "identity"])
    if tries.holds(is_grade).any():
        answered = _ACT.eq(Act.ANSWER.value).any().over("learner", "problem")
        tries.drop(is_grade & answered, "a grade for an answer that is there too")
    if parents.height:
        answers = tries.rows.filter(~_IS_HELP & pl.col("opportunity").is_null())
        wholes = answers.join(parents, on="subject").select("learner", activity="parent")
        totals = answers.join(wholes, on=["learner", "activity"], how="semi")["row"]
        tries.drop(
            pl.col("row").is_in(totals.implode()), "the total of questions that are read one by one"
        )
    if tries.holds(_IS_HELP).any():
        of_a_problem = pl.col("whole") | (~_IS_HELP).any().over("problem")
        tries.drop(
            _IS_HELP & ~of_a_problem & ~_IS_TUTORS_HELP, "a question that is about no problem"
        )


def _mark(tries: Tries, pass_score: float | None) -> None:
    """Mark each answer as right or wrong by its `success`, or else by its score."""
    by_score = ~_IS_HELP & pl.col("success").is_null()
    score = pl.coalesce("score", pl.col("raw").clip(0))
    if pass_score is None:
        partial = by_score & ~score.is_in([0.0, 1.0])
        if len(scores := tries.rows.filter(partial).select(score).to_series()):
            tries.refuse(partial, f"has '{scores[0]:g}', which {partial_score(scores)}")
    elif pass_score > 1:  # so it is in points
        score = pl.col("raw")
        why = f"has a score without points. Name a share, as in {option('pass_score', 0.8)}."
        tries.refuse(by_score & score.is_null(), why)
    else:
        tries.refuse(by_score & (score > 1), f"has a score that {UNKNOWN_FULL_MARKS}")
    right = passes(score, 1 if pass_score is None else pass_score)
    tries.add(correct=pl.coalesce("success", right))


def _drop_second_verbs(tries: Tries) -> None:
    """Keep one statement of a submission that was sent with two verbs.

    An example is `answered` followed by `evaluated`.
    """
    if tries.rows.filter(~_IS_HELP)["verb"].n_unique() < 2:
        return
    verb, activity = pl.col("verb"), ("learner", "activity", "act")
    leading = verb == verb.first()
    at, correct = (pl.when(leading).then(name).forward_fill() for name in ("at", "correct"))
    again = ~leading & (pl.col("correct") == correct) & (_AT - at <= _ONE_SUBMISSION)
    tries.drop(again.over(activity), "the same submission under another verb")


def _attach_help(tries: Tries) -> None:
    """Add help to the learner's next answer to that problem, and to every part of that answer."""
    problem, stated = ("learner", "problem"), pl.col("stated").to_physical()
    # If a source never reports help, we cannot conclude that its answers had none.
    reports_help = tries.holds(_IS_HELP).any()
    if reports_help:
        same_submission = (_AT.shift() == _AT) & (pl.col("step") != pl.col("step").shift())
        starts = ~_IS_HELP.shift() & (_IS_HELP | ~same_submission.fill_null(False))
        tries.add(round=starts.fill_null(True).cum_sum().over(problem))
        round = (*problem, "round")
        tries.drop(_IS_HELP.all().over(round), "help that no answer followed")
        hint = _IS_HELP & (pl.col("stated") == Assistance.HINT.value)
        tries.add(
            help=pl.when(_IS_HELP).then(stated).max().over(round),
            hints=hint.sum().over(round).cast(pl.UInt16),
        )
        tries.rows = tries.rows.filter(~_IS_HELP)
    retry = pl.when(pl.col("attempt") > 1).then(level(Assistance.RETRY))
    highest = highest_level(stated, retry, *map(pl.col, tries.having("help")))
    silent = level(Assistance.NONE if reports_help else Assistance.UNKNOWN)
    tries.add(assistance=highest.fill_null(silent))


def _sum_tries(tries: Tries) -> None:
    tries.sum_attempts(["learner", "opportunity"])
    if not tries.rows["opportunity"].has_nulls():
        return
    tries.add(visit=pl.col("problem").rle_id())
    activity, attempt = ("learner", "activity", "registration"), pl.col("attempt")
    soon = (pl.col("visit").diff() == 0) & (_AT.diff() <= LONGEST_PAUSE).fill_null(True)
    unnumbered = soon & ~pl.col("correct").shift()
    continues = (attempt > attempt.shift()).fill_null(unnumbered).fill_null(False)
    turn = (~continues).cum_sum().over(activity)
    tries.add(turn=pl.when(pl.col("opportunity").is_null()).then(turn))
    tries.sum_tries([*activity, "turn"])
