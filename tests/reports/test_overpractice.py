"""Overpractice and Fast-Forwarding's saving, against a step-by-step walk and a real tutor."""

from collections import defaultdict
from datetime import timedelta

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from graspkit.analysis import audit
from tests.reports.simulated import replay, spelt
from tests.support import START

THRESHOLD = 0.7  # two right answers reach it
STEP = st.tuples(
    st.sets(st.sampled_from("abc"), min_size=1, max_size=2), st.integers(0, 4).map(bool)
)
LEARNER = st.lists(st.lists(STEP, min_size=1, max_size=5), min_size=1, max_size=6)


def log_of(learners):
    rows = [
        (f"pupil-{who}", f"problem-{problem}", f"step-{step}", "~~".join(concepts), right)
        for who, problems in enumerate(learners)
        for problem, steps in enumerate(problems)
        for step, (concepts, right) in enumerate(steps)
    ]
    frame = pl.DataFrame(rows, ["learner", "problem", "step", "skill", "correct"], orient="row")
    return frame.with_columns(
        timestamp=pl.Series([START + timedelta(seconds=n) for n in range(len(rows))])
    )


def walked(problems):
    """One learner's skipped steps, overpractice, and overpractice among the skipped steps."""
    answers, skips, skipped = defaultdict(list), defaultdict(list), 0

    def mastered(concept):
        return bool(answers[concept]) and replay(answers[concept])[1][-1] >= THRESHOLD

    for steps in problems:
        ended = False
        for place, (concepts, right) in enumerate(steps):
            ended |= place > 0 and all(mastered(c) for later, _ in steps[place:] for c in later)
            skipped += ended
            for concept in concepts:
                answers[concept].append(right)
                skips[concept].append(ended)
    over = saved = 0
    for concept, each in answers.items():
        after = replay(each)[1]
        for place in range(1, len(each)):
            if min(after[place - 1 :]) >= THRESHOLD:
                over, saved = over + 1, saved + skips[concept][place]
    return skipped, over, saved


@given(st.lists(LEARNER, min_size=1, max_size=3))
def test_counts_match_a_walk_through_each_problem(learners):
    skipped, over, saved = map(sum, zip(*map(walked, learners), strict=True))
    result = audit(log_of(learners), fit=False, threshold=THRESHOLD)
    assert result.overpractice.overpractice == over
    assert sum(each.overpractice for each in result.overpractice_by_concept.values()) == over
    if any(len(steps) > 1 for problems in learners for steps in problems):
        assert result.fast_forward.skipped == skipped
        assert result.overpractice.saved_by_fast_forward == saved
    else:
        assert result.fast_forward is None


def test_a_mastered_step_before_an_unmastered_one_is_not_skipped():
    a, b = ({"a"}, True), ({"b"}, True)
    result = audit(log_of([[[a, a], [a, a, b, a, ({"a"}, False)]]]), fit=False, threshold=THRESHOLD)
    assert (result.fast_forward.skipped, result.fast_forward.skipped_accuracy) == (2, 0.5)


def test_practice_that_ended_below_the_threshold_was_needed():
    result = audit(spelt("111111", "11111000", "1111000111111"), fit=False, threshold=0.95)
    assert result.overpractice.overpractice == 2 + 0 + 3
    assert result.fast_forward is None
