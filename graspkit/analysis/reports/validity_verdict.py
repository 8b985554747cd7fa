"""A validity study's findings in plain words, and its notes on what was left out.

Neither names a learner, as both go into the report.
"""

from collections.abc import Iterator

from graspkit.analysis.reports.comparison import ENOUGH_LEARNERS
from graspkit.analysis.reports.statistics import FEWEST_LEARNERS, Estimate
from graspkit.analysis.reports.validity_result import Comparison, Matching, ValidityStudy
from graspkit.analysis.reports.wording import counted, figure, ranged

# The correlations from which a link is called moderate, and strong.
MODERATE, STRONG = 0.3, 0.6
_TREATED = {
    "drop": "they were left out",
    "mean": "their scores were averaged",
    "first": "their first score was used",
    "last": "their last score was used",
}


def verdict(study: ValidityStudy) -> Iterator[str]:
    """The answer in one sentence, then what supports it."""
    overall = study.overall
    if overall.too_little_data:
        yield (
            f"Too little data to tell: {counted(overall.learners, 'learner')} had both practice "
            f"and a score, and a verdict needs {ENOUGH_LEARNERS}."
        )
        if overall.learners >= FEWEST_LEARNERS:
            yield "The figures are rough: read their intervals, not their values."
    elif study.internal:
        yield from _mastered(study)
        yield from _over_prediction(overall)
        yield from _correlation(overall, "checks")
    else:
        yield from _correlation(overall, "test")
        yield from _by_skill(study)
        yield from _mastered(study)
        yield from _over_prediction(overall)
    yield _delay(overall)
    if study.internal:
        yield (
            "This evidence is internal: the tutor's own checks, on its own problems, of skills it "
            "had called mastered. It is no outside test."
        )


def _correlation(overall: Comparison, test: str) -> Iterator[str]:
    found = overall.correlation
    if found is None:
        yield "No correlation can be given: the scores or the estimates are the same for everyone."
        return
    gap = overall.over_prediction
    promise = " They promise more than learners showed." if gap and gap.is_above(0) else ""
    yield f"{_strength(found).format(test)}.{promise}"
    detail = (
        f"Across {counted(overall.learners, 'learner')}, the correlation is "
        f"{ranged(found, 'correlation')}, where 0 means no link and 1 a perfect one."
    )
    if averaged := overall.mean_prediction_correlation:
        detail += (
            " Averaging the model's predictions over all of practice gives "
            f"{ranged(averaged, 'correlation')}."
        )
    yield detail


def _by_skill(study: ValidityStudy) -> Iterator[str]:
    """One overall figure can hide skills that differ from it."""
    enough = (each for each in study.concepts.values() if not each.too_little_data)
    found = [each.correlation for each in enough if each.correlation]
    if len(found) > 1:
        low, high = (figure(end(r.value for r in found), "correlation") for end in (min, max))
        yield (
            f"Skill by skill, the correlation runs from {low} to {high}. It is clearly above 0 "
            f"for {sum(r.is_above(0) for r in found)} of {len(found)} skills."
        )


def _strength(found: Estimate) -> str:
    if found.is_below(0):
        return "Higher mastery estimates go with worse scores on the {}"
    if not found.is_above(0):
        if found.is_below(MODERATE):
            return "Mastery estimates predict the {} weakly at best"
        return "These data do not show that mastery estimates predict the {}"
    if found.value < MODERATE:
        return "Mastery estimates predict the {} only weakly"
    if found.value < STRONG:
        return "Mastery estimates predict the {} moderately well"
    return "Mastery estimates predict the {} well"


def _mastered(study: ValidityStudy) -> Iterator[str]:
    mastered, others = study.overall.mastered.score, study.overall.not_mastered.score
    kind = "share" if study.scale_known else "score"
    if mastered is None:
        yield 'Too few learners were called "mastered" to show how they scored.'
    elif study.internal:
        yield f'Learners passed {ranged(mastered, kind)} of later checks on "mastered" skills.'
    else:
        where = "on a skill" if study.concepts else "on every skill they practised"
        against = f", against {figure(others, kind)} for the others" if others else ""
        yield f'Learners called "mastered" {where} scored {ranged(mastered, kind)}{against}.'


def _over_prediction(overall: Comparison) -> Iterator[str]:
    gap = overall.over_prediction
    if gap is None:
        yield "Full marks were not stated, so this cannot show whether the model promised too much."
        return
    if gap.is_above(0):
        finding = "The model promised more than learners showed: it"
    elif gap.is_below(0):
        finding = "Learners did better than the model expected: it"
    else:
        finding = "There is no clear over-prediction: the model"
    yield (
        f"{finding} expected a score of {figure(overall.expected_score, 'share')}, and the "
        f"real one was {figure(overall.score, 'share')}."
    )


def _delay(overall: Comparison) -> str:
    if overall.delay_days is None:
        return "The time from practice to test is unknown, so this does not show that skills last."
    days = overall.delay_days.median
    if days < 1:
        return "The test typically came within a day of practice, so it does not show what lasts."
    return f"The test typically came {counted(round(days), 'day')} after the last practice."


def matching_notes(matching: Matching) -> Iterator[str]:
    if matching.conflicting and matching.conflicts:
        yield (
            f"The test has conflicting scores for {counted(len(matching.conflicting), 'learner')}: "
            f"{_TREATED[matching.conflicts]}."
        )
    left_out = (
        (len(matching.only_in_test), "learner", None, "in the test but not in the log"),
        (len(matching.only_in_log), "learner", None, "in the log with no score"),
        (len(matching.unmatched_names), "skill or column", "skills or columns", "not in the log"),
        (len(matching.untested_concepts), "skill", None, "of the log with no score"),
        (matching.blank_scores, "blank score", None, "in the test"),
        (matching.repeated_scores, "exact repeat", None, "of a score"),
        (matching.unpractised_scores, "score", None, "with no earlier practice"),
        (matching.opportunities_after_test, "opportunity", "opportunities", "from after the test"),
    )
    for count, noun, plural, which in left_out:
        if count:
            yield f"Left out: {counted(count, noun, plural)} {which}."
    in_log = set(map(_as_retyped, matching.only_in_log))
    if alike := sum(_as_retyped(learner) in in_log for learner in matching.only_in_test):
        yield (
            f"Only letter case or leading zeros keep {counted(alike, 'id')} in the test from "
            "matching the log. If the learners are the same, mend the ids."
        )


def _as_retyped(learner: str) -> str:
    """An id without what a spreadsheet or a typist tends to change."""
    return learner.casefold().lstrip("0")
