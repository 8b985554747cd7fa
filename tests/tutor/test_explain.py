import graspkit as gk
from tests.tutor.builders import course, practise


def test_explain_says_what_was_counted_and_what_is_missing(clock):
    ohm = {"id": "b", "name": "Ohm's law", "prerequisites": ["a"]}
    tutor = gk.Tutor(course("a", ohm), clock=clock)
    practise(tutor, "b", "01")
    practise(tutor, "b", "11", assistance="hint")
    explanation = tutor.explain("ada", "b")
    assert (explanation.basis, explanation.rule, explanation.blocked_by) == (None, "strict", ("a",))
    assert explanation.evidence.to_dict() == {
        "unaided_right": 1, "unaided_wrong": 1, "assisted": 2, "unknown": 0, "partly_right": 0,
    }  # fmt: skip
    # By hand: 0.212, 0.593, 0.330, 0.249; then right answers give 0.636 and 0.890.
    assert explanation.right_answers_needed == 2
    assert str(explanation) == (
        "Ohm's law is in progress. Answers so far: 1 right and 1 wrong without help, 2 with help "
        "or more than one try. Have them work on a first. "
        "Under the strict evidence rule (pL0 0.1, pT 0.2, pS 0.1, pG 0.25, pF 0), P(learned) is "
        "0.249 with 0 right in a row; mastery takes 0.85 and 2 in a row. Those parameters come "
        "from the course's policy. Predicted accuracy without help, on a typical problem, is "
        f"{tutor.predict('ada', 'b'):.3f}. Still missing: mastery of "
        "its prerequisite a; 2 right answers in a row without help. "
        "The estimate is checked against next answers only."
    )


def test_explain_owns_up_to_assisted_mastery(clock):
    tutor = gk.Tutor(course("a", policy={"evidence": "face_value"}), clock=clock)
    practise(tutor, "a", "111", assistance="answer")
    explanation = tutor.explain("ada", "a")
    assert (explanation.mastery_state, explanation.missing) == ("mastered", ())
    assert "the strict rule would not have granted it" in str(explanation)
