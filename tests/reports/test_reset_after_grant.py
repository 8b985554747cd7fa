"""A teacher's grant excuses a learner from the policy's accuracy, but only until a reset."""

import graspkit as gk
from graspkit.analysis import audit
from tests.support import START

COURSE = "{course: {id: c}, policy: {mastery: {accuracy: 0.97}}, concepts: [{id: a}]}"


def test_after_a_reset_the_accuracy_is_needed_again():
    tutor = gk.Tutor(gk.parse_course(COURSE), clock=lambda: START)
    tutor.record("ada", concept="a", correct=False, assistance="none")
    tutor.set_mastery("ada", "a", by="teacher")
    tutor.reset("ada", "a", by="teacher")
    for _ in range(6):
        tutor.record("ada", concept="a", correct=True, assistance="none")
    state = tutor.state("ada", "a")
    assert (state.mastery_state, state.p_learned > 0.99) == ("in_progress", True)
    assert audit(tutor).badges.standing == 0
